"""The parity check excuses what rounding decides, and nothing else."""

import numpy as np
import plain_toolbox as plain
import pytest
from recordings import recorded
from sklearn.datasets import load_wine

from chemclass import toolbox as tb

X, Y = load_wine(return_X_y=True)
X, Y = X[::3], Y[::3] + 1


def fields(result, verdict):
    return {field.field: field for field in result.fields if field.verdict == verdict}


@pytest.mark.parametrize("kind", ["integer", "binary", "copies", "identical", "offset", "constant"])
@pytest.mark.parametrize("method", [plain.plsda, plain.knn, plain.simca, plain.pf, plain.da])
def test_a_program_that_rounds_otherwise_passes(method, kind):
    for seed in range(1, 9):
        try:
            workspace = plain.workspace(method, kind, seed)
        except np.linalg.LinAlgError:  # A singular covariance stops MATLAB too.
            continue
        result = tb.parity(workspace)
        assert result.passed, result
        assert not fields(result, "not checked").keys() & workspace.keys()
        return
    pytest.fail("No problem was solved.")


def test_a_tie_is_named_with_its_samples_and_its_cause():
    # The middle sample is as far from the first as from the last.
    model = tb.knnfit([0.0, 1.0, 2.0], [1, 1, 2], 1, "cityblock", "none")
    model.neighbors[1], model.class_calc[1] = 3, 2
    model.class_param = tb.calc_class_param(model.class_calc, [1, 1, 2])
    result = tb.parity({"m": model})
    assert result.passed
    assert "decided by rounding, as distances are equal (sample 2)" in repr(result)
    assert fields(result, "decided by rounding")["m.class_calc"].samples == (2,)
    model.class_param.ner += 0.01
    assert list(fields(tb.parity({"m": model}), "DIFFERS")) == ["m.class_param.ner"]


@pytest.mark.parametrize(
    ("name", "struct", "field", "row"),
    [
        ("knn_tie", "model", "class_calc", 1),
        ("knn_ties_cv", "cv", "class_pred", 0),
        ("plsda_identical_class_max", "cv", "class_pred", 5),
        ("simca_fold_past_rank", "cv", "class_pred", 30),
    ],
)
@pytest.mark.slow
def test_a_changed_class_beside_a_tie_fails_even_with_matching_measures(name, struct, field, row):
    workspace = recorded(name)
    assigned, truth = workspace[struct][field], workspace.y
    if target := workspace[struct].settings.get("target_class"):
        assigned[row] = 1 - assigned[row]
        measures = tb.calc_class_param_classmodelling(assigned, 1 * (truth == target))
    else:
        assigned[row] = assigned[row] % truth.max() + 1
        measures = tb.calc_class_param(assigned, truth)
    workspace[struct].class_param = measures
    assert fields(tb.parity(workspace), "DIFFERS")[f"{struct}.{field}"].samples == (row + 1,)


@pytest.mark.parametrize(
    ("name", "path", "place"),
    [
        ("knn_tie", "model.D", (0, 1)),
        ("knn_ties_cv", "res.er", 0),
        ("plsda_identical_class_max", "model.settings.thr", 0),
        ("plsda_identical_class_max", "model.prob", (2, 0)),
        ("plsda_sweep_ties", "model.settings.sn", (30, 0)),
        ("potsmootsel_duplicate", "res.er", 11),
        ("da_pcalda", "model.L", (0, 0)),
        ("da_pcalda", "model.settings.prob", 0),
        ("da_pcalda", "pred.S", (0, 0)),
        ("da_pcalda", "pred.modelpca.Tpred", (0, 0)),
        ("da_selection", "res.er", 2),
        ("version_31", "cv.rmsec", 0),
    ],
)
@pytest.mark.slow
def test_a_changed_number_in_an_awkward_case_fails(name, path, place):
    value = workspace = recorded(name)
    for part in path.split("."):
        value = value[part]
    value[place] += 1e-4
    assert path in fields(tb.parity(workspace), "DIFFERS")


def test_the_recorded_count_of_components_is_checked():
    workspace = recorded("simca_num_comp")
    workspace.model.settings.num_comp = 2
    assert list(fields(tb.parity(workspace), "DIFFERS")) == ["model.settings.num_comp"]


def test_a_normality_table_is_recognised_and_checked():
    workspace = recorded("damultinormality")
    np.testing.assert_allclose(tb.damultinormality(workspace.X, 0), workspace.mn)
    workspace.mn[[0, 1], 0] = workspace.mn[[1, 0], 0]
    assert list(fields(tb.parity(workspace), "DIFFERS")) == ["mn.by_row"]


def test_a_validation_of_other_data_is_not_checked_unless_those_are_named():
    cv = tb.plsdacv(np.log(X), Y, 2, "auto", "vene", 3, "max")
    workspace = {"X": X, "y": Y, "cv": cv}
    result = tb.parity(workspace)
    assert not result.differences
    assert "could only be guessed" in fields(result, "not checked")["cv"].note
    assert tb.parity(workspace, x="X").differences
    cv.class_pred[0] = 3
    assert "cv.class_pred" in fields(tb.parity(workspace), "DIFFERS")


def test_only_the_surplus_components_of_a_model_are_excused():
    y = np.array([1, 2, 2] * 5)
    model = plain.fit(
        plain.plsda,
        X[:15, [0, 1, 1]] * [1, 1, 0.7],
        y,
        {"num_comp": 3, "pret_type": "cent", "assign_method": "bayes"},
    )
    result = tb.parity({"m": model})
    assert result.passed
    assert "more components" in fields(result, "decided by rounding")["m.Thot"].note
    model.T[0, 0] += 0.01
    assert "m.T" in fields(tb.parity({"m": model}), "DIFFERS")


def test_a_constant_column_excuses_a_model_only_if_its_stored_sd_is_a_rounding_error():
    model = tb.plsdafit(np.insert(X, 0, 0.3, axis=1), Y, 2, "auto", "bayes")
    model.yc += 0.3
    assert tb.parity({"m": model}).differences
    model.settings.px.s[0] = 3e-16
    assert (
        "constant in training"
        in fields(tb.parity({"m": model}), "decided by rounding")["m.yc"].note
    )


@pytest.mark.parametrize(("value", "verdict"), [(0.3, "agrees"), (0.4, "decided by rounding")])
def test_a_constant_column_excuses_knn_only_where_new_samples_depart_from_it(value, verdict):
    train, new = np.insert(X, 0, 0.3, axis=1), np.insert(X[::7] * 1.01, 0, value, axis=1)
    settings = {"K": 3, "dist_type": "cityblock", "pret_type": "auto"}
    assigned, found, _ = plain.knn(train, Y, new, **settings)
    model = plain.fit(plain.knn, train, Y, settings)
    result = tb.parity({"m": model, "Xtest": new, "pred": tb.Struct(found, class_pred=assigned)})
    assert result.passed
    assert "pred.D" in fields(result, verdict)


@pytest.mark.parametrize("treatment", [["auto"], ["none", "auto"]])
def test_a_constant_column_does_not_excuse_an_autoscaled_knn_model(treatment):
    model = tb.knnfit(np.insert(X, 0, 0.3, axis=1), Y, 3, "euclidean", *treatment)
    model.settings.param.s[0], model.class_calc[0] = 3e-16, 2
    model.class_param = tb.calc_class_param(model.class_calc, Y)
    assert "m.class_calc" in fields(tb.parity({"m": model}), "DIFFERS")


def test_what_chemclass_refuses_but_the_toolbox_runs_is_not_checked():
    cv = tb.plsdacv(X, Y, 2, "auto", "vene", 2, "max")
    cv.settings.cv_type = "cont"
    assert "without a whole class" in repr(tb.parity({"X": X, "y": Y, "cv": cv}))
    wide = np.random.default_rng(0).normal(size=(12, 600))
    settings = {"target_class": 1, "smoot": 0.1, "perc": 95, "pret_type": "auto"}
    with np.errstate(all="ignore"):
        result = tb.parity({"m": plain.fit(plain.pf, wide, np.array([1, 2] * 6), settings)})
    assert "overflow" in fields(result, "not checked")["m"].note
