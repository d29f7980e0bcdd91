"""Which rows are grouped unasked, and which are left alone."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from chemclass.replicates import copy_codes, find_replicates, neighbour_check

SAMPLE, TURN = np.divmod(np.arange(48), 2)
CODES = SAMPLE % 2


def measured(samples=SAMPLE, noise=0.3, width=30, seed=0):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(samples.max() + 1, width))[samples]
    return rows + noise * rng.normal(size=rows.shape)


def found(X, names=None, codes=CODES, groups=None):
    groups = find_replicates(X if names is None else pd.DataFrame(X, names), groups, codes).groups
    return None if groups is None else groups.tolist()


@given(
    st.lists(
        st.lists(st.sampled_from([0.0, -0.0, 1.0, np.nan]), min_size=6, max_size=6), min_size=1
    )
)
def test_copies_are_the_rows_that_read_alike(rows):
    texts = [repr([value + 0.0 for value in row]) for row in rows]
    expected = [texts.index(text) for text in texts]
    codes = copy_codes(np.array(rows))
    assert expected == (list(range(len(rows))) if codes is None else codes.tolist())


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        csr_array,
        lambda X: X.reshape(48, 5, 6),
        lambda X: pd.DataFrame(X).assign(site="north"),
        lambda X: [str(row) for row in X],
    ],
)
def test_copies_are_found_in_whatever_a_model_takes(form):
    X = measured(noise=0)
    # A single column cannot tell copies from coincidence.
    assert found(form(X)) == (None if np.ndim(form(X)) == 1 else SAMPLE.tolist())
    assert found(form(measured())) is None


def test_rows_of_a_few_yes_or_no_variables_agree_by_chance():
    rng = np.random.default_rng(0)
    assert found(rng.integers(2, size=(48, 4))) is None
    assert found(rng.integers(2, size=(24, 60))[SAMPLE]) == SAMPLE.tolist()


def test_copies_join_the_given_groups_and_none_turns_all_off():
    X = measured()
    X[47] = X[0]
    assert found(X, groups=SAMPLE) == (SAMPLE % 23).tolist()
    assert found(X, groups="none") is None
    with pytest.raises(ValueError, match="groups='batch' must give each row's group"):
        found(X, groups="batch")


@pytest.mark.parametrize(
    "name",
    [
        lambda s, t: f"W{s}_{'ab'[t]}",
        lambda s, t: f"oil{s:02}-{t + 1}",
        lambda s, t: f"{s}{'AB'[t]}",
        lambda s, t: f"S{s} rep{t}.spc",
        lambda s, t: f"rep{t}_S{s}",
        lambda s, t: f"S{s}" + ".1" * t,
        lambda s, t: f"S{s}_{'ab'[t]}_Crete",
        lambda s, t: f"{2 * s + t:03}_W{s}_{'ab'[t]}",
        lambda s, t: f"{chr(0x3B1 + s)}{chr(65 + s)} ({t})",
        lambda s, t: (f"W{s}", t),
    ],
)
def test_names_group_only_where_the_rows_bear_them_out(name):
    names = pd.Index(map(name, SAMPLE.tolist(), TURN.tolist()))
    assert found(measured(noise=1), names) == SAMPLE.tolist()
    assert found(measured(np.arange(48)), names) is None


def test_replicates_are_found_in_any_order_and_beneath_scatter_and_gaps():
    rng = np.random.default_rng(0)
    X = measured() * rng.uniform(0.5, 2, (48, 1)) + 30 * rng.normal(size=(48, 1))
    X[rng.random(X.shape) < 0.05] = np.nan
    order = rng.permutation(48)
    groups = found(
        X[order],
        [f"W{s}_{t}" for s, t in zip(SAMPLE[order], TURN[order], strict=True)],
        CODES[order],
    )
    assert groups == pd.factorize(SAMPLE[order])[0].tolist()


def test_nested_replicates_are_grouped_as_far_as_they_are_alike():
    names, codes = (
        [f"W{s // 2}_{'ab'[s % 2]}_{t}" for s, t in zip(SAMPLE, TURN, strict=True)],
        SAMPLE // 2 % 2,
    )
    assert found(measured(), names, codes) == SAMPLE.tolist()
    assert found(measured() + measured(SAMPLE // 2, seed=1), names, codes) == (SAMPLE // 2).tolist()


@pytest.mark.parametrize("kinds_per_class", [1, 2, 3])
def test_numbered_members_of_a_kind_are_no_replicates(kinds_per_class):
    kinds = np.arange(48) % (2 * kinds_per_class)
    meats = ["Chicken", "Pork", "Turkey", "Beef", "Duck", "Lamb"]
    names = [f"{meats[kind]}_{row // (2 * kinds_per_class)}" for row, kind in enumerate(kinds)]
    assert found(measured(kinds), names, kinds % 2) is None


def test_classes_that_a_class_model_merges_are_no_replicates():
    kinds = np.arange(48) // 6
    names = [f"M{kind}_{row}" for row, kind in enumerate(kinds)]
    assert found(measured(kinds), names, (kinds > 0).astype(int)) is None


def test_one_class_may_be_numbered_through_while_another_has_replicates():
    samples = np.r_[np.arange(24), 24 + SAMPLE[:24]]
    names = [
        f"Chicken_{s}" if s < 24 else f"Pork_{s}_{t}" for s, t in zip(samples, TURN, strict=True)
    ]
    assert found(measured(samples), names, SAMPLE // 12) == samples.tolist()


def test_the_rows_of_a_batch_are_grouped_only_if_far_closer_than_others():
    batch = np.arange(48) // 8
    names = [f"B{b}_{row}" for row, b in enumerate(batch)]
    assert found(measured(batch, noise=1.2, width=64), names, batch % 2) is None
    assert found(measured(batch, noise=0.3), names, batch % 2) == batch.tolist()


def test_a_days_drift_does_not_take_the_place_of_the_samples():
    sample, day = np.divmod(np.arange(48), 4)
    names = [f"S{s}_{d}" for s, d in zip(sample, day, strict=True)]
    X = measured(sample, 0.1) + 0.95 * measured(day, 0, seed=1)
    assert found(X, names, sample % 2) == sample.tolist()


def test_unrelated_rows_are_seldom_grouped():
    names = [f"W{s}_{t}" for s, t in zip(SAMPLE[:16], TURN, strict=False)]
    tables = (measured(np.arange(16), seed=seed) for seed in range(100))
    assert sum(found(X, names, CODES[:16]) is not None for X in tables) <= 5


def test_an_id_keeps_its_rows_together_whatever_their_class():
    X, ids = measured(np.arange(48)), [f"P{s}" for s in SAMPLE]
    assert (
        found(X, ids, TURN) == found(X, pd.Index(SAMPLE, name="subject"), TURN) == SAMPLE.tolist()
    )
    assert (
        found(measured(), [f"P{s}_{'ab'[t]}" for s, t in zip(SAMPLE, TURN, strict=True)], TURN)
        == SAMPLE.tolist()
    )
    # A reader groups by id and class, which the id then widens; wider groups are left as given.
    assert found(X, ids, TURN, np.arange(48)) == SAMPLE.tolist()
    assert found(X, ids, TURN, np.arange(48) % 5) == (np.arange(48) % 5).tolist()


@pytest.mark.parametrize(
    "index", [np.arange(48) % 24, np.array(["ill", "well"])[CODES], [None] * 48]
)
def test_an_index_of_row_numbers_or_classes_names_no_samples(index):
    assert found(measured(np.arange(48)), index) is None


@pytest.mark.parametrize(("n_rows", "n_replicates"), [(48, 2), (150, 3), (3001, 2)])
def test_near_copies_without_names_are_pointed_out(n_rows, n_replicates):
    rows = np.arange(n_rows)
    samples, codes = rows // n_replicates, 2 * rows // n_rows
    (note,) = neighbour_check(measured(samples), codes, rows)()
    assert "near-copies" in note and "groups=" in note
    assert not neighbour_check(measured(samples), codes, samples)()
    assert not neighbour_check(measured(rows), codes, rows)()


def test_the_olive_oils_duplicates_are_found_by_name(real_data):
    table = pd.read_csv(real_data / "FTIR_Spectra_olive_oils.csv", header=None, index_col=0).T
    X, codes = table.iloc[:, 3:].to_numpy(float), pd.factorize(table.iloc[:, 2])[0]
    oil, turn = np.divmod(np.arange(120), 2)
    assert (
        found(X, [f"oil{o:02}-{t}" for o, t in zip(oil, turn, strict=True)], codes) == oil.tolist()
    )
    assert found(X, [f"{c}_{row}" for row, c in enumerate(table.iloc[:, 2])], codes) is None
