"""Replay memory: decisions in the order they were made, sampled as short sequences."""

import numpy as np
from numpy.typing import NDArray

from combobot_training.drqn.network import INPUT_HEIGHT, INPUT_WIDTH, STATUS_SIZE

DECISION = np.dtype(
    [
        ("frame", np.uint8, (INPUT_HEIGHT, INPUT_WIDTH, 3)),
        ("status", np.float32, (STATUS_SIZE,)),
        ("action", np.int64),
        ("reward", np.float32),  # summed until the next decision
        ("tics", np.float32),  # until the next decision
        ("died", np.bool_),  # nothing follows
        ("cut", np.bool_),  # the game's time ran out: something follows, but we do not know what
    ],
    align=True,
)
Decisions = NDArray[np.void]


class Replay:
    """A ring of at most `capacity` decisions, at 19.5 kB each."""

    def __init__(self, capacity: int) -> None:
        self._ring = np.zeros(capacity, DECISION)
        self._added = 0

    def __len__(self) -> int:
        return min(self._added, len(self._ring))

    def add_game(self, decisions: Decisions) -> None:
        """The last decision must be marked `died` or `cut`."""
        decisions = decisions[-len(self._ring) :]
        self._ring[(self._added + np.arange(len(decisions))) % len(self._ring)] = decisions
        self._added += len(decisions)

    def sample(
        self, rng: np.random.Generator, batch: int, steps: int
    ) -> tuple[Decisions, NDArray[np.bool_]]:
        """Sequences of `steps + 1` decisions, and which of the first `steps` can be learnt from.

        Those can that belong to the first decision's life and whose outcome is known.
        """
        starts = rng.integers(self._added - len(self), self._added, size=batch)
        sequences = self._ring[(starts[:, None] + np.arange(steps + 1)) % len(self._ring)]
        ends = (sequences["died"] | sequences["cut"])[:, :-1]
        same_life = np.cumsum(ends, axis=1) - ends == 0
        return sequences, same_life & ~sequences["cut"][:, :-1]
