"""The little linear algebra that a few dozen weights need."""

from collections.abc import Sequence
from operator import mul

Vector = Sequence[float]


def dot(left: Vector, right: Vector) -> float:
    total: float = sum(map(mul, left, right))
    return total


def gram(columns: Sequence[Vector], row_weights: Vector) -> list[list[float]]:
    """The weighted dot product of every two columns."""
    matrix = [[0.0] * len(columns) for _ in columns]
    for i, column in enumerate(columns):
        weighted = list(map(mul, column, row_weights))
        for j in range(i + 1):
            matrix[i][j] = matrix[j][i] = dot(weighted, columns[j])
    return matrix


def solve(matrix: Sequence[Vector], right: Vector, ridge: float) -> list[float]:
    """Solve (matrix + ridge I) x = right. That is positive definite, so no rows are swapped."""
    rows = [[*row, value] for row, value in zip(matrix, right, strict=True)]
    for i, row in enumerate(rows):
        row[i] += ridge
    for i, pivot in enumerate(rows):
        for row in rows:
            if row is not pivot:
                factor = row[i] / pivot[i]
                row[:] = [own - factor * other for own, other in zip(row, pivot, strict=True)]
    return [row[-1] / row[i] for i, row in enumerate(rows)]
