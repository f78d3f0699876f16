"""A softmax over each question's candidates with an L2 penalty, fitted by Newton's method.

The loss is convex, so its one minimum does not depend on a seed or on where the search starts.
"""

import math
from dataclasses import dataclass
from operator import sub

from benchkit.fit import linear
from benchkit.fit.linear import Vector
from benchkit.report import BenchError

MAX_STEPS = 100
# Far below the two decimals to which weights are printed.
SMALLEST_STEP = 1e-4


@dataclass(frozen=True)
class Example:
    """One question. Each list has an entry for each candidate."""

    features: list[list[float]]
    # What the signals that are not fitted add to its sum.
    offsets: list[float]
    # The right candidates share 1 equally, and the others have 0.
    shares: list[float]

    def log_probabilities(self, weights: Vector) -> list[float]:
        sums = [
            linear.dot(row, weights) + offset
            for row, offset in zip(self.features, self.offsets, strict=True)
        ]
        top = max(sums)
        normaliser = top + math.log(sum(math.exp(it - top) for it in sums))
        return [it - normaliser for it in sums]


def fit(examples: list[Example], penalty: float) -> list[float]:
    """Minimise the summed cross-entropy plus `penalty` / 2 times the squared weights."""
    weights = [0.0] * len(examples[0].features[0])
    loss = _loss(examples, weights, penalty)
    for _ in range(MAX_STEPS):
        step = _newton_step(examples, weights, penalty)
        # Far from the minimum a whole step can overshoot.
        while True:
            if all(abs(part) < SMALLEST_STEP for part in step):
                return weights
            tried = list(map(sub, weights, step))
            tried_loss = _loss(examples, tried, penalty)
            if tried_loss < loss:
                break
            step = [part / 2 for part in step]
        weights = tried
        loss = tried_loss
    raise BenchError(f"the fit did not settle in {MAX_STEPS} steps; try a larger --penalty")


def _loss(examples: list[Example], weights: Vector, penalty: float) -> float:
    likelihood = sum(linear.dot(it.shares, it.log_probabilities(weights)) for it in examples)
    return penalty / 2 * linear.dot(weights, weights) - likelihood


def _newton_step(examples: list[Example], weights: Vector, penalty: float) -> list[float]:
    """The Hessian is the features' covariance within a question, summed over the questions."""
    gradient = [penalty * weight for weight in weights]
    centred: list[list[float]] = [[] for _ in weights]
    all_probabilities: list[float] = []
    for example in examples:
        probabilities = [math.exp(it) for it in example.log_probabilities(weights)]
        all_probabilities += probabilities
        for i, column in enumerate(zip(*example.features, strict=True)):
            expected = linear.dot(column, probabilities)
            gradient[i] += expected - linear.dot(column, example.shares)
            centred[i] += [value - expected for value in column]
    return linear.solve(linear.gram(centred, all_probabilities), gradient, penalty)
