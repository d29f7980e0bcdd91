import numpy as np
import pytest
from matplotlib.figure import Figure
from recorded import close, results, table
from sklearn.cross_decomposition import PLSRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import chemclass as cc
from chemclass.validation.r2_q2 import r2_q2
from chemclass.validation.shuffling import Shuffler

X, y = table("two")
BLINDS = cc.VenetianBlinds(7)


def plain_r2y_q2(labels, count):
    def responses(train):
        return PLSRegression(count).fit(X[train], labels[train]).predict(X)

    held_out, fold = np.empty(len(X)), np.arange(len(X)) % 7
    for k in range(7):
        held_out[fold == k] = responses(fold != k)[fold == k]
    return [1 - np.mean((r - labels) ** 2) / labels.var() for r in (responses(fold >= 0), held_out)]


@pytest.mark.parametrize(
    "model",
    [
        cc.PLSDA(3),
        cc.OPLSDA(2),
        cc.SparsePLSDA(3, None),
        make_pipeline(StandardScaler(), cc.OPLSDA(2)),
    ],
    ids=repr,
)
def test_each_component_equals_a_refit_of_scikit_learn(model):
    found = r2_q2(model, X, y, BLINDS)
    close(
        np.transpose([found.r2y, found.q2]), [plain_r2y_q2(1.0 * (y == "B"), a) for a in (1, 2, 3)]
    )


@pytest.mark.parametrize("entry", [name for name in results("ropls") if "three" not in name])
def test_r2_is_that_of_ropls(entry):
    known, scaling = results("ropls")[entry], "pareto" if "pareto" in entry else "auto"
    model = cc.PLSDA(known["n_predictive"], scaling)
    model = cc.OPLSDA(known["n_orthogonal"], scaling) if entry.startswith("opls") else model
    found = r2_q2(model, X, y, BLINDS).to_frame()
    close(found["r2x"], np.cumsum(known["R2X_steps"]))
    close(found["r2y"], np.cumsum(known["R2Y_steps"]))


def test_the_q2_of_ropls_differs_only_by_scaling_before_the_split():
    known = results("ropls")["oplsda_standard_2"]
    scaled, centred = ((X - X.mean()) / X.std()).to_numpy(), (y == "B") - np.mean(y == "B")
    press = 0
    for train, test in BLINDS.split(X):
        # Mirrored rows have mean 0, so the model does not centre the fold again.
        mirrored = (np.concatenate([part[train], -part[train]]) for part in (scaled, centred))
        errors = PLSRegression(3, scale=False).fit(*mirrored).predict(scaled[test]) - centred[test]
        press += errors @ errors
    close(1 - press / (centred @ centred), known["Q2"])
    assert 0.01 < known["Q2"] - r2_q2(cc.OPLSDA(2), X, y, BLINDS).q2[-1] < 0.04


@pytest.mark.parametrize("model", [cc.OPLSDA(1), make_pipeline(StandardScaler(), cc.PLSDA(2))])
def test_each_permutation_equals_a_refit_and_the_lines_fit_them(model, monkeypatch):
    drawn, draw = [], Shuffler.draw
    monkeypatch.setattr(Shuffler, "draw", lambda *args: drawn.append(draw(*args)) or drawn[-1])
    found = r2_q2(model, X, y, BLINDS, n_permutations=3)
    labels = np.vstack(drawn).astype(float)
    close(found.correlations, np.abs(np.corrcoef(y == "B", labels)[0, 1:]))
    close(
        np.transpose([found.permuted_r2y, found.permuted_q2]),
        [plain_r2y_q2(row, 2) for row in labels],
    )
    # Far more weight on the model's own point forces a plain fit through it.
    x, q2 = np.append(found.correlations, 1), np.append(found.permuted_q2, found.q2[-1])
    close(found.intercepts["q2"], np.polyfit(x, q2, 1, w=[1, 1, 1, 1e5])[1], 1e-7)
    close(found.plot(Figure()).lines[4].get_data(), [found.correlations, found.permuted_q2])
    assert "Of 3 permutations" in repr(found) and "0 reached its Q²" in repr(found)


def test_a_search_gives_its_best_model_and_says_that_it_flatters():
    search = cc.Search(cc.PLSDA(), max_components=3)
    found = r2_q2(search, X, y)
    assert "flatters" in repr(found) and "best_estimator_" not in vars(search)
    fixed = r2_q2(search.fit(X, y).best_estimator_, X, y)
    close(found.q2, fixed.q2)
    assert "flatters" not in repr(fixed)


def test_what_cannot_be_given():
    assert np.isnan(r2_q2(cc.PLSDA(33), X, y).q2[-1])
    with pytest.raises(TypeError, match="not KNN"):
        r2_q2(cc.KNN(), X, y)
    with pytest.raises(ValueError, match="no permutations"):
        r2_q2(cc.PLSDA(), X, y).plot(Figure())
