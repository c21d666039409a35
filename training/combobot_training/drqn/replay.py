"""Replay memory: decisions in the order they were made, sampled as short sequences."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

NO_TEACHER = -1
Decisions = NDArray[np.void]
Indices = NDArray[np.int64]


def decision_type(frame_size: tuple[int, int], status_size: int) -> np.dtype[np.void]:
    fields = [
        ("frame", np.uint8, (*frame_size, 3)),
        ("status", np.float32, (status_size,)),
        ("enemy", np.bool_),  # An enemy is in view.
        ("action", np.int64),
        ("teacher", np.int64),  # The scripted chooser would have taken this action.
        ("reward", np.float32),  # It is summed until the next decision.
        ("tics", np.float32),  # The next decision came this much later.
        ("died", np.bool_),  # Nothing follows.
        ("cut", np.bool_),  # The game's time ran out, so we do not know what follows.
    ]
    return np.dtype(fields, align=True)


@dataclass(frozen=True)
class Sample:
    anchors: Indices  # Each sequence's first learnt decision lies here in the memory.
    sequences: Decisions  # The shape is batch x time.
    same_life: NDArray[np.bool_]  # Steps from another life than the anchor's are padding.
    chances: NDArray[np.float64]  # These are the chances of being drawn, relative to an even one.


class SumTree:
    """Draws in proportion to priorities that keep changing, in logarithmic time.

    It is a binary heap of sums: node n has the children 2n and 2n + 1, and the leaves come last.
    """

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


class Replay:
    """A ring of at most `capacity` decisions, each frame stored once."""

    def __init__(self, capacity: int, decision: np.dtype[np.void]) -> None:
        self._ring = np.zeros(capacity, decision)
        self._lives = np.full(capacity, -1)
        self._serials = np.full(capacity, -1)
        self._priorities = SumTree(capacity)
        self._highest = 1.0
        self._added = 0
        self._ended_lives = 0

    def __len__(self) -> int:
        return min(self._added, len(self._ring))

    @property
    def can_sample(self) -> bool:
        return self._priorities.total > 0

    def add_game(self, decisions: Decisions) -> None:
        """The last decision must be marked `died` or `cut`. New ones get the highest priority."""
        decisions = decisions[-len(self._ring) :]
        serials = self._added + np.arange(len(decisions))
        places, ends = serials % len(self._ring), decisions["died"] | decisions["cut"]
        self._ring[places], self._serials[places] = decisions, serials
        self._lives[places] = self._ended_lives + np.cumsum(ends) - ends
        self._priorities[places] = self._highest * ~decisions["cut"]
        self._added += len(decisions)
        self._ended_lives += int(ends.sum())

    def sample(self, rng: np.random.Generator, batch: int, before: int, after: int) -> Sample:
        """Draw sequences by priority, around decisions whose outcome is known."""
        anchors = self._priorities.find((np.arange(batch) + rng.random(batch)) / batch)
        serials = self._serials[anchors, None] + np.arange(-before, after + 1)
        places = serials % len(self._ring)
        same_life = self._lives[places] == self._lives[anchors, None]
        same_life &= self._serials[places] == serials
        chances = self._priorities[anchors] / self._priorities.total * len(self)
        return Sample(anchors, self._ring[places], same_life, chances)

    def prioritise(self, anchors: Indices, priorities: NDArray[np.float64]) -> None:
        self._priorities[anchors] = priorities
        self._highest = max(self._highest, float(priorities.max()))
