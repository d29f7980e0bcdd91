"""Test sets. The recorded picks are from prospectr 0.2.9 on R 4.2.2, and count from 1."""

import numpy as np
import pandas as pd
import pytest
import recorded
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score

import chemclass as cc
from chemclass.algebra import spreading
from chemclass.study.data import Files
from chemclass.study.holdout import with_test_set
from chemclass.validation.holdout import SPLITS, Duplex, KennardStone, hold_out

RECORDED = recorded.results("prospectr")


def table(name):
    X, y = recorded.table(name)
    return X.to_numpy(), y


@pytest.mark.parametrize("name", RECORDED)
@pytest.mark.parametrize(
    ("key", "options"),
    [
        ("euclid", {}),
        ("euclid_autoscaled", {"scaling": "auto"}),
        ("mahal_3pc", {"n_components": 3}),
    ],
)
def test_kennard_stone_trains_on_prospectrs_picks(name, key, options):
    X, _ = table(name)
    picks = np.array(RECORDED[name][f"kennard_stone_{key}"]) - 1
    for count in range(2, 26):
        [(train, _)] = KennardStone(1 - count / len(X), **options).split(X)
        assert train.tolist() == sorted(picks[:count])


@pytest.mark.parametrize("name", RECORDED)
@pytest.mark.parametrize("budget", [25_000_000, 1000])
def test_duplex_grows_as_in_prospectr(name, budget, monkeypatch):
    monkeypatch.setattr(spreading, "_BUDGET", budget)
    X, _ = table(name)
    theirs = [[i - 1 for i in RECORDED[name]["duplex_euclid"][s]] for s in ("model", "test")]
    assert spreading.spread_sets(X, [12, 12])[0][:2] == theirs[0][:2]
    # prospectr's first test pair is not the farthest one, so the growth starts from its own.
    starts = [picks[:2] for picks in theirs]
    assert spreading.grown_sets(X - X.mean(axis=0), starts, [12, 12]) == theirs


def plain_duplex(X, count):
    def far(i, j):
        return np.linalg.norm(X[i] - X[j])

    free, sets = set(range(len(X))), []
    for _ in range(2):
        sets.append(set(max(((i, j) for i in free for j in free), key=lambda pair: far(*pair))))
        free -= sets[-1]
    while len(sets[1]) < count:
        for members in sets:
            members.add(max(free, key=lambda i: min(far(i, j) for j in members)))
            free -= members
    return sorted(sets[1])


def test_duplex_is_snees_within_each_class():
    X, y = table("three")
    [(_, test)] = Duplex(0.3).split(X + 1e7, y)
    for label in "ABC":
        own = np.flatnonzero(y == label)
        expected = own[plain_duplex(X[own], int(0.3 * len(own) + 0.5))]
        assert test[y[test] == label].tolist() == expected.tolist()


@pytest.mark.parametrize("splitter", [KennardStone(), Duplex()])
def test_replicates_count_as_their_mean(splitter):
    X, y = table("two")
    noise = 100 * np.random.default_rng(0).normal(size=X.shape)
    [(_, alone)] = splitter.split(X, y)
    [(_, test)] = splitter.split(np.vstack([X + noise, X - noise]), [*y, *y], [*range(40)] * 2)
    assert test.tolist() == [*alone, *alone + 40]


@given(
    st.lists(st.integers(1, 12), min_size=1, max_size=4),
    st.floats(0.01, 0.99),
    st.sampled_from(SPLITS),
    st.booleans(),
)
def test_each_class_gives_its_share_of_whole_samples(sizes, share, split, copies):
    sizes, rng = np.array([5, *sizes]), np.random.default_rng(1)
    sample = rng.permutation(np.arange(sizes.sum()).repeat(rng.integers(1, 4, sizes.sum())))
    y = np.arange(len(sizes)).repeat(sizes)[sample]
    X = rng.normal(size=(len(y), 6))[sample if copies else np.s_[:]]
    train, test = hold_out(X, y, None if copies else sample, test_size=share, split=split)
    assert sorted([*train, *test]) == list(range(len(y)))
    assert not set(sample[train]) & set(sample[test])
    for label, size in enumerate(sizes):
        expected = max(0, min(max(1, int(share * size + 0.5)), size - 2))
        assert len(set(sample[test][y[test] == label])) == expected


@pytest.mark.parametrize("split", SPLITS)
def test_pairs_stay_together_and_gaps_are_taken(split):
    X = np.random.default_rng(0).normal(size=(40, 5))
    X[3, 1] = X[:, 4] = np.nan
    _, test = hold_out(X, [0, 1] * 20, np.arange(40) // 2, split=split)
    assert np.bincount(np.bincount(test // 2, minlength=20)).tolist() == [15, 0, 5]
    assert np.isnan(X[3, 1])


def test_copies_may_part_if_nothing_is_to_be_grouped(tmp_path):
    frame = pd.read_csv(recorded.FOLDER / "two.csv")
    pd.concat([frame, frame]).to_csv(tmp_path / "t.csv", index=False)
    read = Files(str(tmp_path / "t.csv"), "class").read()
    kept, parted = (with_test_set(read, 0.25, groups=groups) for groups in (None, "none"))
    assert not set(kept.train.X[:, 0]) & set(kept.test.X[:, 0])
    assert set(parted.train.X[:, 0]) & set(parted.test.X[:, 0])


def test_the_seed_decides_a_random_split():
    X, y = table("two")
    first, again, other = (hold_out(X, y, random_state=s)[1].tolist() for s in (1, 1, 2))
    assert first == again != other


def test_the_splitters_serve_as_cv():
    X, y = load_wine(return_X_y=True)
    train, test = hold_out(X, y, split="duplex")
    model = cc.PLSDA(1, assignment="max")
    found = cc.cross_validate(model, X, y, cv=Duplex())
    predicted = model.fit(X[train], y[train]).predict(X[test])
    assert found.assigned.tolist() == predicted.tolist()
    assert cross_val_score(model, X, y, cv=Duplex()) == [np.mean(predicted == y[test])]


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"test_size": 25}, "test_size=25 must be a number above 0 and below 1"),
        ({"split": "ks"}, "split='ks' is unknown"),
        ({"y": [0, 0, 1, 1]}, "holds out nothing"),
    ],
)
def test_refusals(options, text):
    with pytest.raises(ValueError, match=text):
        hold_out(np.eye(4), **options)


@pytest.mark.parametrize("groups", [None, "sample"])
def test_a_studys_lines_repeat_its_split(tmp_path, groups):
    frame = pd.read_csv(recorded.FOLDER / "three.csv")
    frame.loc[:1, "class"] = "rare"
    if groups:
        frame["sample"] = frame["class"] + (frame.groupby("class").cumcount() // 2).astype(str)
    frame.to_csv(tmp_path / "t.csv", index=False)
    read = Files(str(tmp_path / "t.csv"), "class", groups=groups).read()
    data, made = with_test_set(read, 0.3, "kennard-stone"), {"cc": cc}
    exec(data.setup, made)
    for part, ending in ((data.train, ""), (data.test, "_test")):
        pd.testing.assert_frame_equal(part.table, made["X" + ending])
        np.testing.assert_array_equal(part.y, made["y" + ending])
        np.testing.assert_array_equal(part.groups, made["groups" + ending])
    assert "optimistic. It has none of class rare" in data.notes[-1]
    with pytest.raises(ValueError, match="there is one already"):
        with_test_set(data, 0.3)
