"""A preferred value stays unless another is better by more than one standard error."""

import numpy as np
import plain
import pytest
from sklearn.model_selection import PredefinedSplit

import chemclass as cc
from chemclass.validation import inner_loop

GRID = {"assignment": cc.Prefer("bayes", over="lda")}


def by_hand(X, y, cv, most=3):
    """Give the rule and the count, and whether "lda" had the lower error at all."""
    best = {}
    for rule in ("bayes", "lda"):
        rows = []
        for count in range(1, most + 1):
            right = cc.cross_validate(cc.PLSDA(count, assignment=rule), X, y, cv).assigned == y
            rates = np.bincount(y, right) / np.bincount(y)
            error = np.sqrt((rates * (1 - rates) / np.bincount(y)).sum()) / len(rates)
            rows.append((round(1 - rates.mean(), 12), count, error))
        best[rule] = min(rows)
    rule = "lda" if best["lda"][0] + best["lda"][2] < best["bayes"][0] - 1e-10 else "bayes"
    return {"assignment": rule, "n_components": best[rule][1]}, best["lda"][0] < best["bayes"][0]


def test_a_search_follows_the_rule_and_says_so():
    outcomes = set()
    for seed in range(10):
        X, y = plain.labelled_noise(60, 6, 2 + seed % 2, seed, signal=0.6)
        search = cc.Search(cc.PLSDA(), GRID, cv=4, max_components=3).fit(X, y)
        expected, lower = by_hand(X, y, 4)
        assert search.best_params_ == expected
        assert search.selection_.values == (1, 2, 3)
        assert f"Chose assignment {expected['assignment']}:" in str(search.selection_)
        outcomes.add((expected["assignment"], lower))
    assert outcomes == {("lda", True), ("bayes", True), ("bayes", False)}


def test_each_outer_training_set_chooses_its_own_rule():
    X, y = plain.labelled_noise(64, 6, 3, seed=5, signal=1.5)
    numbers = np.arange(64) % 4
    arguments = {"cv": PredefinedSplit(numbers), "grid": GRID, "max_components": 3}
    found = cc.double_cross_validate(cc.PLSDA(), X, y, **arguments)
    for fold, chosen in enumerate(found.chosen_params):
        train = numbers != fold
        assert chosen == by_hand(X[train], y[train], PredefinedSplit(numbers[train]))[0]
        model = cc.PLSDA(**chosen).fit(X[train], y[train])
        assert (found.assigned[~train] == model.assign(X[~train])).all()
    assert {chosen["assignment"] for chosen in found.chosen_params} == {"bayes", "lda"}
    assert found.chosen.tolist() == [[each["n_components"] for each in found.chosen_params]]
    assert "bayes unless lda is better" in found.method


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (["none"], {}),
        (["log10", "msc", "none"], {"max_components": 3, "one_se": True}),
        (["none"], {"max_components": 3, "inner_cv": 2}),
        (["none"], {"max_components": 3, "criterion": "q2"}),
    ],
)
def test_rules_that_share_a_run_choose_as_if_apart(rows, options, monkeypatch):
    X, y = plain.spectra(45, 40, 3, seed=1, noise=1.5)
    grid = {"assignment": cc.Prefer("bayes", over=["lda", "max"]), "row_treatment": rows}
    shared = cc.double_cross_validate(cc.PLSDA(), X, y, 4, grid=grid, n_repeats=2, **options)
    monkeypatch.setattr(inner_loop, "merged", lambda lines: {line: [line] for line in lines})
    apart = cc.double_cross_validate(cc.PLSDA(), X, y, 4, grid=grid, n_repeats=2, **options)
    assert shared.chosen_params == apart.chosen_params
    assert (shared.accepted == apart.accepted).all()


def test_each_permutation_chooses_again():
    class Refitted(cc.PLSDA):
        """A subclass is fitted fold by fold, and permutation by permutation."""

    X, y = plain.labelled_noise(36, 5, 3, seed=0)
    arguments = {"cv": cc.VenetianBlinds(3), "n_permutations": 1, "max_components": 2}
    fast, slow = (
        cc.permutation_test(m, X, y, grid=GRID, **arguments) for m in (cc.PLSDA(), Refitted())
    )
    assert fast.null["nmc"] == slow.null["nmc"]
    arguments["n_permutations"] = 40
    chosen, bayes = (cc.permutation_test(cc.PLSDA(), X, y, grid=g, **arguments) for g in (GRID, {}))
    assert chosen.null["error_rate"].mean() < bayes.null["error_rate"].mean() - 0.03


@pytest.mark.parametrize(
    ("grid", "expected"),
    [
        ({"n_components": cc.Prefer(3, over=[1, 2])}, {"n_components": 3}),
        ({"n_components": cc.Prefer(1, over=[3])}, {"n_components": 3}),
        ({"n_components": [3], "scaling": cc.Prefer("cent", "auto")}, {"scaling": "cent"}),
        (
            {"n_components": [3], "row_treatment": cc.Prefer("log10", "none")},
            {"row_treatment": "none"},
        ),
    ],
)
def test_any_parameter_can_have_a_preference_and_be_saved(grid, expected, tmp_path):
    X, y = plain.labelled_noise(60, 20, 4, seed=0, signal=3)
    cc.save_model(cc.Search(cc.PLSDA(), grid).fit(X, y), tmp_path / "m.chemclass")
    search = cc.load_model(tmp_path / "m.chemclass")
    assert search.grid == grid
    assert search.best_params_.items() >= expected.items()
