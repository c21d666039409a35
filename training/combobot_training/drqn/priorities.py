"""Drawing in proportion to priorities that keep changing, in logarithmic time."""

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


class SumTree:
    """A binary heap of sums: node n has the children 2n and 2n + 1, and the leaves come last."""

    def __init__(self, size: int) -> None:
        self._depth = (size - 1).bit_length()
        self._first_leaf = 1 << self._depth
        self._sums = np.zeros(2 * self._first_leaf)

    @property
    def total(self) -> float:
        return float(self._sums[1])

    def __getitem__(self, indices: Indices) -> NDArray[np.float64]:
        return self._sums[self._first_leaf + indices]

    def __setitem__(self, indices: Indices, priorities: NDArray[np.float64]) -> None:
        nodes = self._first_leaf + indices
        self._sums[nodes] = priorities
        for _ in range(self._depth):
            nodes = nodes // 2
            self._sums[nodes] = self._sums[2 * nodes] + self._sums[2 * nodes + 1]

    def find(self, shares: NDArray[np.float64]) -> Indices:
        """Find the leaves at these shares of the running total. None has a priority of 0."""
        nodes, rest = np.ones(len(shares), np.int64), shares * self.total
        for _ in range(self._depth):
            left, right = self._sums[2 * nodes], self._sums[2 * nodes + 1]
            go_right = (rest >= left) & (right > 0)
            nodes, rest = 2 * nodes + go_right, rest - left * go_right
        return nodes - self._first_leaf
