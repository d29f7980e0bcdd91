"""Every recorded case: its script run unchanged, the parity check, and the native PLS-DA."""

import json
import re
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import chemclass as cc
from chemclass import toolbox as tb
from chemclass.measures import sweep_auc

FOLDER = Path(__file__).parent / "cases"
AWKWARD = FOLDER.with_name("awkward")
NAMES = sorted(path.stem for path in FOLDER.glob("*.mat"))
INPUTS = ("Xtrain", "class_train", "Xtest", "class_test")
NOT_RESULTS = (*INPUTS, "script", "origin", "train_rows", "initial_W")
MEASURES = json.loads((FOLDER / "measures.json").read_text())


@cache
def recorded(name):
    return tb.load(FOLDER / f"{name}.mat")


def assert_wholly_checked(result):
    assert result.passed, result
    assert [field for field in result.fields if field.verdict == "not checked"] == []


def run_script(case):
    names = {}
    exec("from chemclass.toolbox import *", names)
    names |= {name: case[name] for name in INPUTS}
    script = case.script
    if "twister" in script:
        # The stored draws stand in for Octave's generator, and MATLAB's lists need commas.
        script = re.sub(r"randn?\('twister',1\);", "", script)
        script = re.sub(r"\[[\d ]+\]", lambda found: found[0].replace(" ", ","), script)
        names["plsdacv"] = partial(tb.plsdacv, train_rows=case.get("train_rows"))
        names["backpropagationfit"] = partial(
            tb.backpropagationfit, initial_W=case.get("initial_W")
        )
    exec(script, names)
    if "auc" in case:
        model = names["model"]
        is_plsda = model.type == "plsda"
        names["auc"] = (
            tb.plsdaroc(model, 0).auc
            if is_plsda
            else sweep_auc(model.settings.sn, model.settings.sp)
        )
    return names


def test_all_cases_are_here():
    assert len(NAMES) >= 49
    assert MEASURES


@pytest.mark.parametrize("name", NAMES)
def test_the_script_gives_the_recorded_results(name):
    case = recorded(name)
    theirs = {key: value for key, value in case.items() if key not in NOT_RESULTS}
    ours = run_script(case)
    assert_wholly_checked(tb.compare({key: ours[key] for key in theirs}, theirs))


@pytest.mark.parametrize("name", NAMES)
def test_parity_needs_neither_the_script_nor_the_names(name):
    values = [value for key, value in recorded(name).items() if key != "script"]
    result = tb.parity({f"v{i}": value for i, value in enumerate(reversed(values))})
    assert_wholly_checked(result)
    assert len(result.sources) == len(recorded(name).keys() - {*NOT_RESULTS, "auc", "settings"})


# The structs of each file in which rounding decides something, and those that cannot be checked.
ROUNDED = {
    "knn_tie": {"model"},
    "knn_ties_cv": {"model", "cv", "res"},
    "plsda_identical_class": {"model"},
    "plsda_identical_class_max": {"model", "cv"},
    "plsda_sweep_ties": {"model"},
    "potsmootsel_duplicate": {"res"},
    "simca_fold_past_rank": {"cv"},
}
UNCHECKED = {"measures_without_source": {"cm2.conf_mat", "cm3.conf_mat"}}


@pytest.mark.parametrize("path", sorted(AWKWARD.glob("*.mat")), ids=lambda path: path.stem)
def test_awkward_data_and_older_versions_pass(path):
    result = tb.parity(path)
    verdicts = result.to_frame().verdict
    assert result.passed, result
    rounded = {field.split(".")[0] for field in verdicts.index[verdicts == "decided by rounding"]}
    # Another processor may happen to break a tie as the toolbox did.
    assert rounded <= ROUNDED.get(path.stem, set()) | ({"cv"} if "fold" in path.stem else set())
    unchecked = set(verdicts.index[verdicts == "not checked"])
    if path.stem.startswith("version"):
        assert {field for field in unchecked if "." not in field} <= {"res"}
    else:
        assert unchecked == UNCHECKED.get(path.stem, set())


@pytest.mark.parametrize(
    "name", ["class_gap", "da_linear", "da_pcalda", "da_pcaqda", "da_qda", "simca_num_comp"]
)
def test_an_awkward_script_gives_the_recorded_structs(name):
    case = tb.load(AWKWARD / f"{name}.mat")
    names = {routine: getattr(tb, routine) for routine in tb.__all__}
    names |= {name: case[name] for name in case.keys() & {"X", "y", "Xt"}}
    exec(re.sub(r"[Xy]=\[.*?\]; ", "", case.script), names)
    theirs = {key: case[key] for key in case.keys() & {"model", "pred", "cv", "res"}}
    assert_wholly_checked(tb.compare({key: names[key] for key in theirs}, theirs))


@pytest.mark.parametrize("case", MEASURES, ids=lambda case: case["name"])
def test_recorded_measures(case):
    ours = tb.calc_class_param(case["class_calc"], case["class"])
    assert_wholly_checked(tb.compare(ours, case["class_param"]))


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith("plsda")])
def test_native_plsda_gives_the_recorded_responses_and_assignments(name):
    case = recorded(name)
    model, settings = case.model, case.model.settings
    native = cc.PLSDA(
        np.size(model.Q) // len(settings.thr),
        settings.get("pret_type") or settings.preprocess_columns,
        settings.get("preprocess_rows", "none"),
        settings.assign_method,
    )
    X, y = case.Xtrain, settings["class"].astype(int)
    splitter = {"vene": cc.VenetianBlinds, "cont": cc.ContiguousBlocks}[case.cv.settings.cv_type]
    cv = cc.cross_validate(native, X, y, cv=splitter(int(case.cv.settings.cv_groups)))
    native.fit(X, y)
    for responses, assigned, struct, field in (
        (native.responses(X), native.assign(X), model, "class_calc"),
        (native.responses(case.Xtest), native.assign(case.Xtest), case.pred, "class_pred"),
        (cv.responses, cv.assigned, case.cv, "class_pred"),
    ):
        tb.assert_same(responses, struct.yc)
        # Where the toolbox's densities underflow, the native assignments differ on purpose.
        if "overfit" not in name:
            assert_array_equal([label or 0 for label in assigned], struct[field])
