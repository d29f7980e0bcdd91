import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from recorded import close, results, sacurine, table
from sklearn.utils.estimator_checks import parametrize_with_checks

import chemclass as cc
from chemclass.errors import InputError, UnsuitableError
from chemclass.models.oplsda import OPLSDA

X, y = table("two")


@parametrize_with_checks([OPLSDA()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("entry", [name for name in results("ropls") if name.startswith("opls")])
def test_the_numbers_of_ropls(entry):
    known, new = results("ropls")[entry], table("two_new")[0]
    scaling = "pareto" if "pareto" in entry else "auto"
    model = OPLSDA(known["n_orthogonal"], scaling, assignment="argmax").fit(X, y)
    for name in ("scores", "loadings", "weights"):
        close(getattr(model, f"x_{name}_")[:, 0], known[name])
        close(getattr(model, f"ortho_{name}_"), known[f"ortho_{name}"])
    close(model.transform(X), np.hstack([known["scores"], known["ortho_scores"]]))
    close(model.y_scores_[:, 0], known["y_scores"])
    close(model.y_loadings_[1, 0] / known["y_scale"][0], known["y_loadings"])
    close(model.vip_, known["vip"])
    close(model.ortho_vip_, known["ortho_vip"])
    close(model.explained_x_variance_, known["R2X_steps"])
    close([model.r2x_, model.r2y_], [known["R2X"], known["R2Y"]])
    for rows, name in ((X, "fitted_response"), (new, "new_response")):
        close((model.responses(rows) + model.response_shift_)[:, 1], known[name])
    assert model.assign(new).tolist() == known["new_class"]


def test_sacurine_has_the_published_r2(real_data):
    model = OPLSDA(2).fit(*sacurine(real_data))
    assert (round(model.r2x_, 3), round(model.r2y_, 3)) == (0.275, 0.730)


@given(st.integers(0, 10**6), st.sampled_from([(9, 200), (60, 7)]), st.integers(0, 6))
def test_it_is_pls_da_with_one_more_component(seed, shape, count):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=shape) * rng.lognormal(size=shape[1]), np.arange(shape[0]) % 2
    model, pls = OPLSDA(count, "pareto").fit(X, y), cc.PLSDA(count + 1, "pareto").fit(X, y)
    new = rng.normal(size=(4, shape[1]))
    close(model.responses(new), pls.responses(new))
    close(model.diagnostics(new).q, pls.diagnostics(new).q)
    close((y - y.mean()) @ model.ortho_scores_, np.zeros(count), 1e-7)
    assert model.predictive_scores_[y == 1].mean() > 0


def test_a_search_chooses_the_orthogonal_count_as_pls_da_would():
    ours = cc.Search(OPLSDA(), {"n_orthogonal": range(5)}).fit(X, y).selection_
    theirs = cc.select_components(cc.PLSDA(), X, y, max_components=5)
    assert (ours.conf_mats == theirs.conf_mats).all() and ours.best == theirs.best - 1


def test_errors_speak_of_this_method():
    for call in (OPLSDA().fit, lambda *data: cc.cross_validate(OPLSDA(), *data)):
        with pytest.raises(UnsuitableError, match=r"have 3\. Use PLS-DA"):
            call(*table("three"))
    with pytest.raises(UnsuitableError, match="n_orthogonal=39 is too many for 40 samples"):
        OPLSDA(39).fit(X, y)
    with pytest.raises(UnsuitableError, match="n_orthogonal=35 is too many for the smallest"):
        cc.cross_validate(OPLSDA(35), X, y)
    with pytest.raises(InputError, match="n_orthogonal=-1"):
        OPLSDA(-1).fit(X, y)
    with pytest.raises(InputError, match="does not centre"):
        OPLSDA(scaling="none").fit(X, y)


def test_a_saved_model_draws_the_same_s_plot(tmp_path):
    model = OPLSDA(2, "pareto", "log10").fit(X, y)
    cc.save_model(model, tmp_path / "model")
    loaded = cc.load_model(tmp_path / "model")
    ax = loaded.plot_s(Figure(), top=1)
    scaled, t = model.preprocessing_.apply(X.to_numpy()), model.predictive_scores_
    expected = np.cov(t, scaled.T)[0, 1:], np.corrcoef(t, scaled.T)[0, 1:]
    close(ax.lines[-1].get_data(), expected)
    strength = expected[0] * abs(expected[1])
    ends = [
        "Higher in A",
        X.columns[strength.argmin()],
        "Higher in B",
        X.columns[strength.argmax()],
    ]
    assert [text.get_text() for text in ax.texts] == ends
    close(loaded.ortho_vip_, model.ortho_vip_)
    close(loaded.responses(X), model.responses(X))
