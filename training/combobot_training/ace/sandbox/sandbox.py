"""Many games at once, on the processor's cores."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from combobot.agent.ace.choices import CHOICES, DECISION_TICS
from combobot_training.ace.sandbox import client_state, game
from combobot_training.ace.sandbox.maps.terrain import Terrain
from combobot_training.ace.sandbox.matches import Matches, Variety


class Outcome(NamedTuple):
    """The parts of the learners' rows, as arrays or tensors. `client_state` explains them."""

    inputs: Any
    critic_inputs: Any
    progress: Any
    events: Any
    new_lives: Any
    waiting: Any
    match_over: Any

    @classmethod
    def of(cls, rows: Any) -> "Outcome":
        *parts, flags = (rows[..., start:end] for start, end in pairwise(client_state.PART_STARTS))
        return cls(*parts, *(flags[..., index] > 0 for index in range(flags.shape[-1])))


class Sandbox(Matches):
    """After each `step`, `rows` has a row for each learner."""

    def __init__(
        self, terrains: Sequence[Terrain], variety: Variety, games: int, seed: int, threads: int = 1
    ) -> None:
        super().__init__(terrains, variety, games, seed)
        self.rows = np.zeros((len(self.clients), client_state.ROW_SIZE), np.float32)
        cuts = self.first_rows[np.linspace(0, games, min(threads, games) + 1).astype(int)]
        self._parts = list(pairwise(cuts.tolist()))
        self._threads = ThreadPoolExecutor(len(self._parts))
        self.step(np.zeros((len(self.rows), len(CHOICES)), np.int64))

    def step(self, choices: ArrayLike) -> None:
        """Play `DECISION_TICS` tics. A match that has ended makes way for a new one."""
        self._replace_ended()
        words, choices = self.clients.view(client_state.WORD), np.ascontiguousarray(choices)
        arrays = self.games, self.cells, self.clients, words, choices, self.rows

        def play(part: tuple[int, int], seed: int) -> None:
            game.play_turns(0, DECISION_TICS + 1, *part, seed, *arrays)

        seeds = self._rng.integers(2**31, size=len(self._parts)).tolist()
        each = self._threads.map if len(self._parts) > 1 else map
        list(each(play, self._parts, seeds))
