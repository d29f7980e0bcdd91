import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from sklearn.datasets import load_iris

from chemclass import Backpropagation, cross_validate

X, y = load_iris(return_X_y=True)


def flat_weights(n_epochs):
    model = Backpropagation((4, 2), momentum=0.3, n_epochs=n_epochs).fit(X, y)
    return np.concatenate([W.ravel() for W in model.weights_])


def half_squared_error(flat):
    signal = np.column_stack([(X - X.mean(axis=0)) / X.std(axis=0, ddof=1), np.ones(len(X))])
    for W in np.split(flat, [20, 28]):
        signal = 1 / (1 + np.exp(-signal @ W.reshape(signal.shape[1], -1)))
    return np.square(np.eye(3)[y] - signal).sum() / 2


def test_steps_follow_the_true_gradient_with_momentum():
    start, first, second = map(flat_weights, (1, 2, 3))
    gradients = [approx_fprime(flat, half_squared_error, 1e-7) for flat in (start, first)]
    # Forward differences are good to about 1e-5.
    assert_allclose(first - start, -0.01 * gradients[0], atol=1e-6)
    assert_allclose(second - first, -0.01 * gradients[1] + 0.3 * (first - start), atol=1e-6)


def test_the_seed_fixes_the_result():
    one, same, other = (
        Backpropagation(n_epochs=5, random_state=seed).fit(X, y).responses(X) for seed in (1, 1, 2)
    )
    assert_array_equal(one, same)
    assert abs(one - other).max() > 0.01


@pytest.mark.parametrize("assignment", ["thr", "max"])
def test_the_defaults_learn_iris(assignment):
    result = cross_validate(Backpropagation(assignment=assignment), X, y, cv=3)
    assert result.class_param.ner > 0.9


def test_the_default_weights_do_not_saturate_on_many_variables():
    rng, classes = np.random.default_rng(0), np.arange(160) % 4
    rows = rng.normal(size=(160, 300)) + rng.normal(0, 0.4, (4, 300))[classes]
    model = Backpropagation(n_epochs=200).fit(rows[:80], classes[:80])
    assert model.weights_[0].shape == (301, 8)
    assert model.score(rows[80:], classes[80:]) > 0.9


def test_the_default_rate_does_not_saturate_on_many_samples():
    model = Backpropagation(n_epochs=100).fit(np.tile(X, (130, 1)), np.tile(y, 130))
    assert model.score(X, y) > 0.9


@pytest.mark.parametrize(
    "setting", [{"hidden_neurons": ()}, {"hidden_neurons": (3, 0)}, {"momentum": 1}]
)
def test_impossible_settings_are_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        Backpropagation(**setting).fit(X, y)
