from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from recordings import recorded, without_column
from sklearn.datasets import load_wine

from chemclass import toolbox as tb
from chemclass.io.matfile import Undecoded

X, Y = load_wine(return_X_y=True)
Y = Y + 1
DATA = ("Xtrain", "class_train")


def named(result, verdict):
    return [field.field for field in result.fields if field.verdict == verdict]


def leaves(holder, key, path):
    value = holder[key]
    if isinstance(value, dict):
        for name in value:
            yield from leaves(value, name, f"{path}.{name}")
    elif np.asarray(value).dtype == object:
        for index in range(min(len(value), 2)):
            yield from leaves(value, index, f"{path}{{{index + 1}}}")
    elif np.size(value) and not isinstance(value, str):
        yield holder, key, path


def nudged(value, rng):
    """Change one number by 1 if all are whole, or else by 1e-4 of the largest."""
    changed = np.array(value)
    step = 1e-4 * np.abs(np.nan_to_num(changed)).max() or 1
    # The last rows of a sweep are left to rounding.
    place = tuple(rng.integers(min(size, 99)) for size in changed.shape)
    changed[place] = np.nan_to_num(
        changed[place] + (1 if (changed.real % 1 == 0).all() else step), nan=1
    )
    return changed[()]


@pytest.mark.parametrize(
    ("name", "struct", "beside"),
    [
        ("plsda_tall_auto_bayes", "model", ()),
        ("plsda_tall_auto_bayes", "cv", DATA),
        ("plsda_tall_auto_bayes", "res", DATA),
        ("plsda_tall_auto_bayes", "pred", ("model", "Xtest")),
        ("plsda_named_auto_bayes", "test_param", ("model", "pred", "class_test")),
        ("drawn_plsda_boot", "cv", (*DATA, "train_rows")),
        ("pca_auto", "projected", ("Xtest",)),
        ("knn_euclidean", "model", ()),
        ("knn_euclidean", "pred", ("model", "Xtest")),
        ("knn_euclidean", "res", DATA),
        ("simca_named", "model", ()),
        ("simca_named", "cv", DATA),
        ("uneq_named", "pred", ("model", "Xtest")),
        ("pot_pcs", "model", ()),
        ("pot_raw", "cv", ("model",)),
        ("pot_raw", "pred", ("model", "Xtest")),
        ("drawn_backprop_max", "model", ("initial_W",)),
    ],
)
@pytest.mark.slow
def test_one_changed_number_fails(name, struct, beside):
    workspace, rng = recorded(name, struct, *beside), np.random.default_rng(0)
    assert tb.parity(workspace).passed
    missed = []
    for holder, key, path in leaves(workspace, struct, struct):
        original = holder[key]
        holder[key] = nudged(original, rng)
        if not tb.parity(workspace).differences:
            missed.append(path)
        holder[key] = original
    # Known differences, and inputs whose change leaves every result as it is.
    allowed = ("cv.rmsec", "eigmat", "Tmat", "doplot", "cv.settings.smoot")
    if "target_class" in workspace[struct].get("settings", ()):
        allowed += ("settings.class",)  # One class of the rest has become another.
    assert [path for path in missed if not path.endswith(allowed)] == []


def test_the_samples_that_changed_class_are_listed():
    workspace = recorded("plsda_tall_auto_bayes", "model")
    workspace.model.class_calc[[4, 9]] += 1
    result = tb.parity(workspace)
    assert result.to_frame().loc["model.class_calc", "samples"] == (5, 10)
    assert "model.class_calc: the class differs for samples 5, 10." in repr(result)
    assert not result


def test_a_cv_takes_its_rule_from_the_option_a_model_or_a_trial():
    alone = recorded("plsda_main_cent_max", "cv", *DATA)
    assert "rule 'max' found by trying each rule" in tb.parity(alone).sources[0]
    assert tb.parity(alone, assign="max").passed
    assert tb.parity(alone, assign="bayes").differences
    with_model = tb.parity(recorded("plsda_main_cent_max", "cv", "model"))
    assert "rule 'max' as in model" in with_model.sources[0]


def test_data_may_be_named_or_given():
    workspace = recorded("plsda_tall_auto_bayes", "cv", *DATA)
    workspace.other = workspace.Xtrain[::-1]
    assert tb.parity(workspace, x="Xtrain", y="class_train").passed
    assert tb.parity(workspace, x="other").differences
    assert tb.parity({"cv": workspace.cv}, x=workspace.Xtrain, y=list(workspace.class_train)).passed
    with pytest.raises(ValueError, match="x='Z' is not in the workspace"):
        tb.parity(workspace, x="Z")


def test_data_are_found_in_a_table():
    table = pd.DataFrame(X).assign(kind=np.array(["a", "b", "c"], object)[Y - 1])
    assert tb.parity({"t": table, "cv": tb.plsdacv(X, table.kind, 2, "auto", "vene", 3, "max")})


@pytest.mark.parametrize(
    ("name", "variables", "reason"),
    [
        ("plsda_tall_auto_bayes", ("cv", "Xtest", "class_test"), "no data of its size"),
        ("plsda_tall_auto_bayes", ("pred", "Xtest"), "no model and samples"),
        ("drawn_plsda_rand", ("cv", *DATA), "folds are random"),
        ("pot_raw", ("cv", *DATA), "does not record perc"),
        ("pot_raw", DATA, "no variable that is a struct"),
    ],
)
def test_nothing_checked_is_no_pass(name, variables, reason):
    result = tb.parity(recorded(name, *variables))
    assert not result.passed
    assert not result.differences
    assert reason in repr(result)


def test_an_unchecked_struct_still_fails_if_it_contradicts_itself():
    workspace = recorded("drawn_plsda_rand", "cv")
    workspace.cv.class_param.ner -= 0.01
    assert named(tb.parity(workspace), "DIFFERS") == ["cv.class_param.ner"]


def test_a_bare_class_param_is_checked_against_its_own_counts():
    workspace = recorded("knn_euclidean", "test_param")
    result = tb.parity(workspace)
    assert result.passed
    assert "from its own conf_mat only" in result.sources[0]
    assert named(result, "not checked") == ["test_param.conf_mat"]
    workspace.test_param.precision[0] += 1e-5
    assert named(tb.parity(workspace), "DIFFERS") == ["test_param.precision"]


def test_a_class_models_test_measures_are_counted_again():
    workspace = recorded("simca_main", "pred", "class_test")
    workspace.p = tb.calc_class_param_classmodelling(
        workspace.pred.class_pred, 1 * (workspace.class_test == 2)
    )
    assert tb.parity(workspace).sources == ("p: counted from pred.class_pred and class_test.",)


def test_structs_are_found_inside_structs_and_cells_among_other_data_sets(tmp_path):
    first, second = recorded("plsda_constant_auto_bayes"), recorded("knn_cityblock")
    first.model.cv = first.pop("cv")
    first.model.labels.variable_labels = list("abcdefg")
    first.model.added_in_version_7 = 1.0
    tb.save(tmp_path / "all.mat", study={"runs": [first, second]}, more=recorded("uneq_named"))
    result = tb.parity(tmp_path / "all.mat")
    assert result.passed
    assert len(result.sources) == 13
    assert "study.runs{1}.model.cv.yc" in named(result, "agrees")
    assert named(result, "not checked") == [
        "study.runs{1}.model.labels.variable_labels",
        "study.runs{1}.model.added_in_version_7",
    ]
    first.model.cv.yc[0, 0] += 1e-3
    assert named(tb.parity(first), "DIFFERS") == ["model.cv.yc"]


@pytest.mark.parametrize(("name", "field"), [("model", "qlim"), ("mx", "thr"), ("pc", "tlim")])
def test_version_3_models(name, field):
    workspace = recorded("version_31", name, "X")
    assert tb.parity(workspace).passed
    workspace[name].set[field] *= 1.001
    assert named(tb.parity(workspace), "DIFFERS") == [f"{name}.set.{field}"]


def test_the_old_max_rule_is_the_largest_response_in_validation_too():
    cv = tb.plsdacv(X, Y, 1, "auto", "vene", 3, "largest")
    assert (cv.class_pred == cv.yc.argmax(axis=1) + 1).all()
    assert "version 5.0 and before" in tb.parity({"X": X, "y": Y, "cv": cv}).sources[0]


def test_what_cannot_be_reproduced_is_listed_with_its_reason():
    old = recorded("simca_named", "model").model
    del old.settings["target_class"]
    network = tb.backpropagationsettings([2], 0.01)
    network.iter = 3
    workspace = {
        "old": old,
        "svm": tb.svmfit(X[:99], Y[:99], "linear", 1, [], "auto"),
        "tree": tb.cartfit(X, Y),
        "tree_cv": tb.cartcv(X, Y, "vene", 2),
        "net_cv": tb.backpropagationcv(X, Y, network, "vene", 2),
    }
    result = tb.parity(workspace)
    assert named(result, "not checked") == list(workspace)
    for reason in ("5.3 or before", "an SVM", "prunes a tree", "random weights"):
        assert reason in repr(result)


def test_a_network_without_its_starting_weights_is_checked_from_its_final_ones():
    workspace = recorded("drawn_backprop_thr", "model")
    result = tb.parity(workspace)
    assert result.passed
    assert {"model.W{1}", "model.settings.error"} <= set(named(result, "not checked"))
    workspace.model.W[2][0, 0] += 0.01
    assert "model.output_pred" in named(tb.parity(workspace), "DIFFERS")


def test_discriminant_analysis_with_other_signs():
    model = tb.dafit(X, Y, 1, "linear", 3, "auto")
    cv = tb.dacv(X, Y, "vene", 3, 1, "linear", 3, "auto")
    res = tb.dacompsel(X, Y, "vene", 3, 1, "linear", "auto", 4)
    workspace = tb.Struct(model=model, cv=cv, res=res, new=X[:9], pred=tb.dapred(X[:9], model))
    for field in ("L", "Lstd", "S"):
        model[field] = model[field] * [1, -1]
    result = tb.parity(workspace)
    assert result.passed
    assert len(result.sources) == 4


def test_a_component_has_one_sign_for_all_fields():
    ours = recorded("simca_named", "model", "pred")
    theirs = deepcopy(ours)
    pca = theirs.model.modelpca
    flips = [(pca, "L"), (pca, "T"), (pca, "Tpred"), (theirs.model, "T"), (theirs.pred, "T")]
    for struct, field in flips:
        assert tb.compare(ours, theirs).passed == (field == "L")
        struct[field][:, 1] *= -1
    tb.assert_same(ours, theirs)


@pytest.mark.parametrize(
    ("n_rows", "component", "is_free"), [(40, 1, True), (40, 0, False), (41, 1, False)]
)
def test_pls_signs_are_free_only_after_the_first_for_two_equal_classes(n_rows, component, is_free):
    ours = tb.plsdafit(X[39:][:n_rows], Y[39:][:n_rows], 2, "auto", "bayes")
    theirs = deepcopy(ours)
    for field in "TPUQW":
        theirs[field][:, component] *= -1
    assert tb.compare(ours, theirs).passed == is_free


def test_only_an_underflowing_threshold_may_move_two_steps():
    for name, is_free in (("plsda_overfit_cent_bayes", True), ("plsda_main_auto_bayes", False)):
        ours = recorded(name).model.settings
        step = (ours.mc - ours.mnc) / 1000
        assert tb.compare(ours, ours | {"thr": ours.thr + 2 * step}).passed == is_free
        assert not tb.compare(ours, ours | {"thr": ours.thr + 3 * step})


def test_the_end_of_a_sweep_must_be_one_that_rounding_gives():
    ours = recorded("plsda_named_auto_bayes").model.settings
    for field, place in (("sn", (99, 0)), ("sp", (99, 0)), ("sp", (100, 0)), ("thr_val", (0, 100))):
        theirs = deepcopy(ours)
        theirs[field][place] = 0.5
        assert named(tb.compare(ours, theirs), "DIFFERS") == [field]


def test_tolerances():
    assert tb.compare([1.0, 100], [1 + 9e-6, 100])
    assert not tb.compare([1.0, 100], [1 + 11e-6, 100])
    assert not tb.compare([1.0, 2], [1.0, np.nan])
    assert not tb.compare({"P": [1e-30, 1]}, {"P": [2e-30, 1]})
    assert tb.compare({"Qres": [0, 1e-20]}, {"Qres": [9e-10, 0]})
    assert not tb.compare({"a": 1}, {"a": {"b": 1}})
    with pytest.raises(AssertionError, match="the size is 2 here and 3 there"):
        tb.assert_same([1, 2], [1, 2, 3])
    with pytest.raises(AssertionError, match="NOTHING CHECKED"):
        tb.assert_same({"a": 1}, {"b": 1})


def test_dropped_columns_are_a_known_difference():
    wide = np.insert(X, 3, 2.0, axis=1)
    model = without_column(tb.plsdafit(wide, Y, 2, "scal", "bayes"), 3)
    pca = without_column(tb.pca_model(wide, 2, "scal"), 3)
    pca.settings.update(Efull=pca.settings.Efull[:-1], ran=13)
    pred = without_column(tb.plsdapred(wide[:5], model), 3)
    workspace = {"model": model, "pca": pca, "pred": pred, "new": wide[:5]}
    result = tb.parity(workspace)
    assert result.passed
    assert {"model.P", "pca.L", "pca.settings.ran", "pred.Qcont"} <= set(
        named(result, "known difference")
    )
    model.b[5, 0] += 1e-3
    assert named(tb.parity(workspace), "DIFFERS") == ["model.b"]


def test_rounding_in_a_mean_or_a_constant_columns_sd_is_named():
    centred = np.insert(X - X.mean(axis=0), 0, 0.0, axis=1)
    model = tb.pca_model(centred, 2, "auto")
    model.settings.param.s[0] = 3e-16
    model.settings.param.a[1:] *= -1
    known = named(tb.parity({"m": model}), "known difference")
    assert known == ["m.settings.param.a", "m.settings.param.s"]


def test_noise_past_the_rank_is_a_known_difference():
    rows = np.arange(0, 178, 15)
    res = tb.plsdacompsel(X[rows], Y[rows], "auto", "vene", 2, "max")
    assert np.isnan(res.er[-1])
    res.er[-1] = 0.4
    workspace = {"X": X[rows], "y": Y[rows], "res": res}
    assert named(tb.parity(workspace), "known difference") == ["res.er"]
    res.er[0] += 0.01
    assert named(tb.parity(workspace), "DIFFERS") == ["res.er"]


@pytest.mark.parametrize("odd", [None, "text", np.empty(0), tb.Struct(a=1.0)], ids=repr)
@pytest.mark.slow
def test_a_missing_or_odd_field_gives_a_verdict_and_no_error(odd):
    workspace = recorded("plsda_constant_rang_max", "model", "pred", "Xtest")
    for struct in (workspace.model, workspace.model.settings, workspace.pred):
        for name, original in list(struct.items()):
            del struct[name]
            struct.update({} if odd is None else {name: odd})
            assert "Fields that agree" in repr(tb.parity(workspace))
            struct[name] = original


def test_each_struct_of_a_loop_is_first_tried_on_the_data_beside_it(monkeypatch):
    monkeypatch.setattr("chemclass.parity.recompute.MOST_ATTEMPTS", 1)
    runs = []
    for start, rule in enumerate(("bayes", "max", "bayes")):
        data, new = (X[start::4], Y[start::4]), X[start::60]
        model = tb.plsdafit(*data, 2, "auto", rule)
        cv = tb.plsdacv(*data, 2, "auto", "vene", 3, rule)
        runs.append({"model": model, "cv": cv, "new": new, "pred": tb.plsdapred(new, model)})
    result = tb.parity({"runs": runs})
    assert result.passed
    assert len(result.sources) == 9


@pytest.mark.parametrize("name", ["plsda_tall_auto_bayes", "knn_euclidean", "uneq_main"])
def test_names_attached_after_the_fit_are_no_difference(name):
    workspace = recorded(name, "model", "cv")
    workspace.model.labels.class_labels = np.array(["oak", "ash", "elm"], dtype=object)
    workspace.model.cv = workspace.pop("cv")
    result = tb.parity(workspace)
    assert result.passed, result
    assert "model.labels.class_labels" in named(result, "not checked")


@pytest.mark.parametrize(("qlim", "passes"), [(np.nan, True), (3e-31, True), (1e-3, False)])
def test_a_q_limit_without_residuals_is_left_to_rounding(qlim, passes):
    model = tb.pca_model(np.insert(X[:, :3], 1, 2.0, axis=1), 3, "auto")
    model.settings.qlim = qlim
    assert tb.parity({"model": model}).passed == passes


@pytest.mark.parametrize(("error", "passes"), [(2e-16, True), (1e-11, False)])
def test_the_curves_of_an_exact_fit_are_left_to_rounding(error, passes):
    wide = np.random.default_rng(0).normal(size=(24, 1000))
    model = tb.plsdafit(wide, [1, 2, 2] * 8, 12, "auto", "bayes")
    model.settings.sc = model.settings.sc + error
    assert tb.parity({"model": model}).passed == passes


def test_a_struct_that_cannot_be_decoded_is_listed():
    result = tb.parity({"model": Undecoded("struct"), "f": Undecoded("function")})
    assert (named(result, "not checked"), result.passed) == (["model"], False)
