"""A network of logistic layers, whose only bias is a last input of ones."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit

from chemclass.algebra.arrays import Floats

#: From the inputs and the weighted sums of the layers, what multiplies each layer's error.
StepFactors = Callable[[list[Floats], list[Floats]], list[Floats]]


def network_outputs(X: Floats, weights: Sequence[Floats]) -> Floats:
    """Give rows × outputs."""
    return _forward(_with_ones(X), weights)[0][-1]


def train_network(
    X: Floats,
    targets: Floats,
    start: Sequence[Floats],
    learning_rate: float,
    momentum: float,
    n_epochs: int,
    factors: StepFactors,
) -> tuple[list[Floats], Floats]:
    """Descend on half the summed squared error; give the weights, and each epoch's error / n.

    An epoch first takes the step of the one before, so the last step is never taken.
    """
    X, errors = _with_ones(X), np.empty(n_epochs)
    weights, steps = list(start), [np.zeros_like(W) for W in start]
    for epoch in range(n_epochs):
        weights = [W + step for W, step in zip(weights, steps, strict=True)]
        signals, sums = _forward(X, weights)
        blame = targets - signals[-1]
        errors[epoch] = np.vdot(blame, blame) / len(X)
        for layer, factor in reversed(list(enumerate(factors(signals[:-1], sums)))):
            blame *= signals[layer + 1] * (1 - signals[layer + 1])
            steps[layer] = learning_rate * (factor.T @ blame) + momentum * steps[layer]
            if layer:
                blame = blame @ weights[layer].T
    return weights, errors


def _with_ones(X: Floats) -> Floats:
    return np.column_stack([X, np.ones(len(X))])


def _forward(X: Floats, weights: Sequence[Floats]) -> tuple[list[Floats], list[Floats]]:
    signals, sums = [X], list[Floats]()
    for W in weights:
        sums.append(signals[-1] @ W)
        signals.append(expit(sums[-1]))
    return signals, sums
