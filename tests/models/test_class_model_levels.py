"""A class model rejects the stated share of new genuine samples, and few more."""

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_wine

import chemclass as cc
from chemclass.algebra.limits import held_out_limit


def genuine(seed, n_samples, width, n_replicates=1):
    """Give training rows with their groups, and 100 new samples."""
    rng = np.random.default_rng(seed)
    samples = rng.normal(size=(n_samples + 100, 3)) @ rng.normal(size=(3, width))
    samples += rng.normal(size=samples.shape)
    groups = np.arange(n_samples).repeat(n_replicates)
    rows = np.vstack([samples[groups], samples[n_samples:]])
    rows += 0.2 * rng.normal(size=rows.shape)
    return rows[:-100], groups, rows[-100:]


def rejected(model, *shape):
    sets = (genuine(seed, *shape) for seed in range(16))
    return np.mean([model.fit(X, None, groups).accepted(new)[:, 1] for X, groups, new in sets])


@pytest.mark.parametrize("method", [cc.SIMCA, cc.UNEQ])
@pytest.mark.parametrize("shape", [(30, 200), (10, 50), (12, 60, 3), (100, 10)], ids=str)
def test_alpha_holds_however_few_the_samples(method, shape):
    # One training set's share has a standard deviation of up to 0.06, so this mean's is 0.015.
    assert 0.01 < rejected(method(5), *shape) < 0.09


def test_the_published_limits_are_the_way_back():
    assert rejected(cc.SIMCA(5, limits="training"), 30, 200) > 0.5
    X = genuine(0, 30, 10)[0]
    limit = 3 * 29 / 27 * stats.f.ppf(0.9, 3, 27) * 31 / 30
    model = cc.UNEQ(3, alpha=0.1, limits="training").fit(X)
    assert -model.thresholds_[0] == pytest.approx(limit / model.diagnostics(X).t2_limit)


def test_the_limit_is_the_quantile_of_distances_from_refitted_models():
    X = genuine(0, 19, 30)[0]
    t2 = [cc.UNEQ(2).fit(np.delete(X, i, 0)).diagnostics(X[i]).t2[0] for i in range(19)]
    model = cc.UNEQ(2, alpha=0.1).fit(X)
    assert -model.thresholds_[0] * model.diagnostics(X).t2_limit == pytest.approx(sorted(t2)[17])


def test_the_limit_counts_samples_and_reaches_beyond_the_largest_distance():
    distances = np.random.default_rng(0).chisquare(6, size=(3000, 12))
    for alpha, margin in ((0.2, 0.01), (0.05, 0.01), (0.01, 0.01)):
        exceeded = stats.chi2.sf(held_out_limit(distances, alpha, 12), 6).mean()
        assert exceeded == pytest.approx(alpha, abs=margin)
    assert (held_out_limit(distances.repeat(3, axis=1), 0.05, 12) > distances.max(axis=1)).all()


def test_new_samples_get_a_q_limit_of_their_own():
    sets = [genuine(seed, 30, 200) for seed in range(5)]
    assert np.mean([cc.SIMCA(5).fit(X).diagnostics(new).beyond_q for X, _, new in sets]) < 0.1


def test_replicates_of_one_sample_give_no_limit():
    with pytest.raises(ValueError, match="too few of them differ, replicates aside"):
        cc.SIMCA(1).fit(genuine(0, 6, 9)[0], groups=[1] * 6)
    with pytest.raises(ValueError, match="limits='cv' is unknown"):
        cc.SIMCA(limits="cv").fit(genuine(0, 6, 9)[0])


def test_genuine_samples_alone_choose_the_most_components_that_hold_alpha():
    X, y = genuine(0, 40, 60)[0], ["genuine"] * 40
    assert cc.select_components(cc.SIMCA(), X, y, cv=2, max_components=6).best == 6
    published = cc.select_components(cc.SIMCA(limits="training"), genuine(0, 200, 30)[0], y * 5)
    holds = published.error_rate <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / 200)
    assert 1 < published.best == np.flatnonzero(holds)[-1] + 1 < 20


@pytest.mark.parametrize("method", [cc.SIMCA, cc.UNEQ])
def test_the_nearest_of_the_accepting_classes_wins(method, tmp_path):
    X, y = load_wine(return_X_y=True)
    model = method(3, assignment="nearest").fit(X[::2], y[::2])
    passes, found = method(3, alpha=0.05).fit(X[::2], y[::2]).accepted(X), model.accepted(X)
    assert passes.sum(axis=1).max() > 1
    assert (found.sum(axis=1) == passes.any(axis=1)).all() and (found <= passes).all()
    sole = method(3).fit(X[::2], y[::2])
    assert (model.assign(X) == y)[1::2].sum() > (sole.assign(X) == y)[1::2].sum()
    assert (model.decision_function(X).argmax(axis=1) == model.predict(X)).all()
    cc.save_model(model, tmp_path / "model")
    assert cc.load_model(tmp_path / "model").assign(X).tolist() == model.assign(X).tolist()
    counts = cc.select_components(model, X, y, cv=2, max_components=4).conf_mats[2]
    assert (counts == cc.cross_validate(model, X, y, cv=2).class_param.conf_mat).all()


def test_one_class_alone_prints_only_what_it_can_tell():
    X, _, new = genuine(0, 40, 10)
    model = cc.SIMCA(target="pure").fit(X)
    members, strangers = (
        cc.evaluate(model, new + d, [y] * 100) for d, y in ((0, "pure"), (99, "cut"))
    )
    accepted = model.accepted(new)[:, 0].sum()
    assert (
        f"Assigned to pure: {accepted} of 100, a sensitivity of {accepted / 100:.3f} (95%"
        in repr(members)
    )
    assert "Rejected 100 of 100, a specificity of 1.000 (95% interval 0.963 to" in repr(strangers)
    assert "NaN" not in repr(members) + repr(strangers)


def test_adulterated_purees_are_rejected(real_data):
    train, test = (np.loadtxt(real_data / f"spectra/Strawberry_{s}.tsv") for s in ("TRAIN", "TEST"))
    pure = train[train[:, 0] == 1]
    search = cc.Search(cc.SIMCA(), cv=2).fit(pure[:, 1:], pure[:, 0])
    measures = cc.evaluate(search, test[:, 1:], test[:, 0]).class_param
    # One component, which makes the fewest errors on pure purees, rejects 55% of the others.
    assert measures.sensitivity[0] > 0.9 and measures.specificity[0] > 0.7
