"""Many games at once, on the processor's cores."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from combobot.agent.ace import features
from combobot_training.ace.sandbox import game, state
from combobot_training.ace.sandbox.maps.terrain import Terrain
from combobot_training.ace.sandbox.matches import Matches, Variety


class Sandbox(Matches):
    """After each `step`, the five arrays below have a row for each learner."""

    def __init__(
        self, terrains: Sequence[Terrain], variety: Variety, games: int, seed: int, threads: int = 1
    ) -> None:
        super().__init__(terrains, variety, games, seed)
        rows = np.append(0, self.learners.cumsum())
        self.inputs = np.zeros((rows[-1], features.SIZE), np.float32)
        self.secrets = np.zeros((rows[-1], state.SECRETS), np.float32)
        self.progress = np.zeros((rows[-1], features.DIRECTIONS), np.float32)
        self.events = np.zeros((rows[-1], len(state.EVENTS)), np.float32)
        self.new_lives = np.zeros(rows[-1], np.bool_)
        cuts = np.linspace(0, games, min(threads, games) + 1).astype(int)
        self._parts = [(slice(a, b), slice(rows[a], rows[b])) for a, b in pairwise(cuts)]
        self._threads = ThreadPoolExecutor(len(self._parts))
        self.step(np.zeros((rows[-1], len(features.CHOICES)), np.int64))

    def step(self, choices: ArrayLike) -> None:
        """Play `DECISION_TICS` tics. A match that has ended makes way for a new one."""
        self._replace_ended()

        def play(part: tuple[slice, slice], seed: int) -> None:
            games, rows = part
            arrays = self.inputs, self.secrets, self.progress, self.events, self.new_lives
            outputs = (array[rows] for array in arrays)
            game.step(self.games[games], self.cells, np.asarray(choices)[rows], seed, *outputs)

        seeds = self._rng.integers(2**31, size=len(self._parts)).tolist()
        each = self._threads.map if len(self._parts) > 1 else map
        list(each(play, self._parts, seeds))
