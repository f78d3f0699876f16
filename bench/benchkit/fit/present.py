"""Recover the binary's own weights from its scores, so that they are written down only once.

From one candidate to the next, `score` falls by the factor exp(gap / 2), where the gap is that
between their weighted sums. Each such pair is one linear equation in the weights.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

from benchkit.fit import linear
from benchkit.fit.candidates import Result, Signals
from benchkit.report import BenchError

# Scores have four decimals, so a smaller one says too little about its gap.
MIN_SCORE = 0.1
# Well above what that rounding, and the binary's 32-bit floats, can do to a gap.
TOLERANCE = 0.01
# It only keeps the equations solvable when two signals always move together.
RIDGE = 1e-9


@dataclass(frozen=True)
class Equation:
    differences: Signals
    gap: float


def weights(results: list[Result]) -> Signals:
    """A signal that never tells two candidates apart leaves no trace, and is left out."""
    equations = _equations(results)
    if not equations:
        raise BenchError("no question has two files with signals and different scores")
    columns = {}
    for name in equations[0].differences:
        column = [equation.differences[name] for equation in equations]
        if any(column):
            columns[name] = column
    gaps = [equation.gap for equation in equations]
    matrix = linear.gram(list(columns.values()), [1.0] * len(gaps))
    solved = linear.solve(matrix, [linear.dot(it, gaps) for it in columns.values()], RIDGE)

    for equation in equations:
        differences = [equation.differences[name] for name in columns]
        if abs(linear.dot(solved, differences) - equation.gap) > TOLERANCE:
            raise BenchError(
                "the scores do not follow from a weighted sum of the signals; "
                "if `score` has a new formula, bring bench/benchkit/fit/present.py in line"
            )
    return dict(zip(columns, solved, strict=True))


def _equations(results: list[Result]) -> list[Equation]:
    equations = []
    for result in results:
        for above, below in pairwise(result.candidates):
            # The score stays level where a file that the query names precedes a higher sum.
            if MIN_SCORE <= below.score < above.score:
                differences = {
                    name: value - below.signals[name] for name, value in above.signals.items()
                }
                equations.append(Equation(differences, 2 * math.log(above.score / below.score)))
    return equations
