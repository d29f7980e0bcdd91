import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import KFold, RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import chemclass as cc
from chemclass.report.methods import references
from chemclass.study.script import Script

SETUP = """import numpy as np
from sklearn.datasets import load_wine
X, y = load_wine(return_X_y=True)
X, y, X_test, y_test = X[::2], y[::2], X[1::2], y[1::2]
groups, groups_test = np.arange(89) // 2, np.arange(89) // 3"""
DATA = {}
exec(SETUP, DATA)
X, y = DATA["X"], DATA["y"]
EXTRA = {name: DATA[name] for name in ("groups", "X_test", "y_test", "groups_test")}


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (cc.PLSDA(), {"select": True, "max_components": 3, "n_permutations": 5, **EXTRA}),
        (cc.PLSDA(3, "cent", ["log10", "snv"]), {"cv": np.int64(4), "random_state": 7}),
        (cc.PLSDA(), {"cv": cc.MonteCarlo(6, 0.7, random_state=3)}),
        (cc.PLSDA(), {"cv": RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=1)}),
        (cc.PLSDA(), {"cv": list(cc.VenetianBlinds(2).split(X))}),
        (
            make_pipeline(
                FunctionTransformer(np.log),
                StandardScaler(with_mean=False),
                LinearDiscriminantAnalysis(priors=np.array([0.2, 0.3, 0.5])),
            ),
            {"cv": KFold(3, shuffle=True, random_state=2)},
        ),
    ],
)
def test_the_lines_run_and_repeat_the_result(model, options, capsys):
    analysis = cc.analyse(model, X, y, **options)
    script, names = Script(analysis.arguments, SETUP), {}
    exec(script.text, names)
    assert capsys.readouterr().out == f"{analysis}\n"
    assert_array_equal(names["analysis"].validation.responses, analysis.validation.responses)
    assert not script.own and not script.unseeded
    assert "._" not in script.text and script.text.count("import numpy") == 1


def test_what_cannot_be_written_is_left_to_the_reader():
    model = make_pipeline(StandardScaler(), FunctionTransformer(lambda X: X), cc.PLSDA())
    given = {"model": model, "X": X, "y": y, "cv": list(cc.VenetianBlinds(40).split(X))[:20]}
    analysis = cc.analyse(**given)
    script = Script(analysis.arguments)
    assert script.own == list(given) and "sklearn" not in script.text
    exec(script.text, given)
    assert repr(given["analysis"]) == repr(analysis)


def test_later_changes_to_the_model_do_not_reach_the_lines():
    model = cc.PLSDA(3)
    analysis = cc.analyse(model, X, y)
    model.set_params(n_components=5)
    assert "cc.PLSDA(n_components=3)" in Script(analysis.arguments).text


@pytest.mark.parametrize("options", [{"random_state": None}, {"cv": KFold(shuffle=True)}])
def test_a_missing_seed_is_noticed(options):
    assert Script(cc.analyse(cc.PLSDA(), X, y, **options).arguments).unseeded


def test_a_model_gives_its_own_references():
    class Cited(cc.KNN):
        references = ("First, A title.",)

    analysis = cc.analyse(make_pipeline(PCA(2), Cited()), *load_wine(return_X_y=True))
    assert references(analysis)[0] == "First, A title."
