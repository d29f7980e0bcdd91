import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import chemclass as cc
from chemclass.errors import InputError

X, Y = load_wine(return_X_y=True)
CV = cc.VenetianBlinds(4)
GRID = {"row_treatment": ["none", "snv", "log10+msc"], "scaling": ["cent", "auto"]}


def error_rate(model, X=X, y=Y):
    return cc.cross_validate(model, X, y, CV).class_param.strict().er


@pytest.mark.parametrize("model", [cc.PLSDA(), cc.SIMCA(), cc.UNEQ(target=1)])
def test_it_finds_what_a_plain_loop_finds(model):
    search = cc.Search(model, GRID, cv=CV, max_components=4).fit(X, Y)
    every = ParameterGrid(GRID | {"n_components": [1, 2, 3, 4]})
    least = min(error_rate(clone(model).set_params(**settings)) for settings in every)
    assert error_rate(clone(model).set_params(**search.best_params_)) == pytest.approx(least)
    assert search.selection_.error_rate.min() == pytest.approx(least)
    assert_allclose(search.responses(X), search.selection_.model.fit(X, Y).responses(X))


def test_the_grid_can_fix_the_tuned_parameter():
    search = cc.Search(cc.PLSDA(), {"scaling": ["cent", "auto"], "n_components": [1]}).fit(X, Y)
    assert [settings["n_components"] for settings in search.selection_.candidates] == [1, 1]


def test_treatments_are_compared_at_their_own_best_counts():
    selection = cc.select_parameter(cc.PLSDA(), X, Y, "row_treatment", ["none", "snv"], cv=CV)
    own = [cc.select_components(cc.PLSDA(row_treatment=r), X, Y, CV) for r in selection.values]
    assert_allclose(selection.error_rate, [each.error_rate.min() for each in own])


@pytest.mark.parametrize("one_se", [False, True])
def test_double_validation_judges_the_whole_search(one_se):
    choosing = {"max_components": 4, "one_se": one_se}
    found = cc.double_cross_validate(cc.PLSDA(), X, Y, CV, grid=GRID, inner_cv=CV, **choosing)
    search = cc.Search(cc.PLSDA(), GRID, cv=CV, **choosing)
    for fold, (train, test) in enumerate(CV.split(X)):
        assert found.chosen_params[fold] == search.fit(X[train], Y[train]).best_params_
        assert_allclose(found.responses[np.isin(found.rows, test)], search.responses(X[test]))
    assert_allclose(cc.double_cross_validate(search, X, Y, CV).responses, found.responses)
    test = cc.permutation_test(
        cc.PLSDA(), X, Y, CV, grid=GRID, inner_cv=CV, n_permutations=2, **choosing
    )
    assert test.observed["error_rate"] == pytest.approx(found.class_param.strict().er)


def test_one_standard_error_takes_a_simpler_model():
    model = cc.PLSDA(scaling="pareto", assignment="max")
    best, simple = (cc.select_components(model, X, Y, CV, one_se=s) for s in (False, True))
    rates = best.class_params[best.chosen].sensitivity
    error = np.sqrt((rates * (1 - rates) / np.bincount(Y)).sum()) / 3
    within = best.error_rate <= best.error_rate.min() + error
    assert best.best > simple.best == best.values[within.argmax()]


def test_it_looks_past_the_default_range():
    # Each variable is so much smaller than the last that a component takes up only one.
    rng = np.random.default_rng(0)
    y, values = np.arange(400) % 2, rng.normal(size=(400, 30))
    values[:, 15:] += y[:, None]
    values *= 1.8 ** -np.arange(30.0)
    model = cc.PLSDA(scaling="cent")
    assert cc.select_components(model, values, y, max_components=20).best == 20
    assert cc.select_components(model, values, y).best > 20
    assert cc.double_cross_validate(model, values, y, n_repeats=1).chosen.max() > 20


def test_it_does_not_look_further_on_noise():
    rng, y = np.random.default_rng(0), np.arange(90) % 3
    counts = [cc.select_parameter(cc.KNN(), rng.normal(size=(90, 5)), y).values for _ in range(40)]
    assert np.mean([len(values) > 10 for values in counts]) < 0.06


def test_an_unsuitable_candidate_is_listed_and_the_rest_go_on():
    grid = {"row_treatment": ["log10", "savgol:15:2", "snv"]}
    selection = cc.Search(cc.PLSDA(), grid).fit(X - 1, Y).selection_
    assert selection.best_params["row_treatment"] == "snv"
    assert [note.split(":")[0] for note in selection.notes] == [
        "Left out row_treatment log10",
        "Left out row_treatment savgol",
    ]


class Faulty(cc.PLSDA):
    def _learn(self, X, codes, groups):
        if self.n_components == 3:
            raise ValueError("a fault")
        super()._learn(X, codes, groups)


def test_a_fault_does_not_quietly_end_the_candidates():
    with pytest.raises(ValueError, match="a fault"):
        cc.select_components(Faulty(), X, Y)


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        (lambda: cc.select_components(cc.KNN(), X, Y, max_components=3), "max_components"),
        (lambda: cc.Search(cc.PLSDA(), {"colour": [1]}).fit(X, Y), "grid"),
        (lambda: cc.Search(cc.PLSDA(), {"scaling": []}).fit(X, Y), "grid"),
        (lambda: cc.Search(cc.PLSDA(), "scaling").fit(X, Y), "grid"),
        (lambda: cc.Search(cc.PLSDA(), {"row_treatment": ["snv", "x"]}).fit(X, Y), "row_treatment"),
    ],
)
def test_a_wrong_search_is_refused(call, argument):
    with pytest.raises(InputError) as caught:
        call()
    assert caught.value.said.arguments[0].name == argument


def test_a_search_over_a_pipeline_is_saved_whole(tmp_path):
    pipeline = make_pipeline(cc.steps.SavitzkyGolay(3, 1), cc.PLSDA())
    grid = {"savitzkygolay": ["passthrough", cc.steps.SNV()], "plsda__scaling": ["cent", "auto"]}
    search = cc.Search(pipeline, grid, cv=CV).fit(X, Y)
    cc.save_model(search, tmp_path / "search")
    loaded = cc.load_model(tmp_path / "search")
    assert str(loaded.selection_) == str(search.selection_)
    assert cc.prediction_table(loaded, X).equals(cc.prediction_table(search, X))
    assert_array_equal(loaded.vip_, search.best_estimator_[-1].vip_)


@pytest.mark.slow
def test_an_analysis_takes_a_grid_or_a_search(tmp_path):
    given = cc.analyse(cc.PLSDA(), X, Y, grid=GRID, max_components=3)
    search = cc.analyse(cc.Search(cc.PLSDA(), GRID, max_components=3), X, Y)
    assert str(given) == str(search) and given.validation.kind == "double cross-validation"
    assert given.model.get_params().items() >= given.selection.best_params.items()
    search.report(tmp_path / "report.html")
    assert "cc.Search(" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_multiprocessing_backend_changes_nothing():
    with parallel_config(backend="multiprocessing"):
        spread = cc.double_cross_validate(cc.KNN(), X, Y, n_repeats=2, n_jobs=2)
    assert_array_equal(
        spread.responses, cc.double_cross_validate(cc.KNN(), X, Y, n_repeats=2).responses
    )


@parametrize_with_checks([cc.Search(cc.KNN(), {"n_neighbors": [1, 2]}, cv=2)])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_a_pipeline_that_ends_in_a_search_can_be_analysed():
    pipeline = make_pipeline(cc.steps.SNV(), cc.Search(cc.PLSDA(), max_components=2))
    assert cc.analyse(pipeline, X, Y).r2_q2 is None
    with pytest.raises(TypeError, match="fixed components"):
        cc.r2_q2(pipeline, X, Y)
