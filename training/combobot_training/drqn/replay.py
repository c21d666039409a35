"""Replay memory: decisions in the order they were made, sampled as short sequences."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from combobot_training.drqn.priorities import Indices, SumTree

NO_TEACHER = -1
Decisions = NDArray[np.void]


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
