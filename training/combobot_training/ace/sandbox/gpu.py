"""Thousands of games at once, on a CUDA device."""

import warnings
from collections.abc import Sequence

import numpy as np
import torch
from numba import cuda
from torch import Tensor

from combobot.agent.ace import features
from combobot_training.ace.sandbox import kernel, state
from combobot_training.ace.sandbox.maps.terrain import Terrain
from combobot_training.ace.sandbox.matches import Matches, Variety

BLOCK_THREADS = 32  # It is one warp. A block that fills only part of one takes nearly as long.


class GpuSandbox(Matches):
    """This is `Sandbox` with tensors. Of `games`, only the rules and the clocks stay current."""

    def __init__(
        self, terrains: Sequence[Terrain], variety: Variety, games: int, seed: int
    ) -> None:
        super().__init__(terrains, variety, games, seed)
        rows, first_rows = int(self.learners.sum()), self.learners.cumsum() - self.learners
        self.inputs, self.secrets, self.progress, self.events = (
            torch.zeros(rows, size, device="cuda")
            for size in (features.SIZE, state.SECRETS, features.DIRECTIONS, len(state.EVENTS))
        )
        self.new_lives = torch.zeros(rows, dtype=torch.bool, device="cuda")
        self._choices = torch.zeros(rows, len(features.CHOICES), dtype=torch.int64, device="cuda")
        # Games with as many learners as each other share a block. Each gets a thread for each of
        # its learners but runs on only one, so that blocks of slower games hold fewer of them.
        order = np.argsort(-self.learners, kind="stable")
        numbers = np.full(rows, state.NOBODY)
        numbers[self.learners[order].cumsum() - 1] = order
        self._games = cuda.to_device(self.games)
        tensors = self.inputs, self.secrets, self.progress, self.events, self.new_lives
        self._arrays = (
            *map(cuda.to_device, (self.cells, numbers, first_rows)),
            *map(cuda.as_cuda_array, (self._choices, *tensors)),
        )
        with warnings.catch_warnings(action="ignore"):  # numba would warn of a small run.
            self._kernel = kernel.step[
                -(-rows // BLOCK_THREADS),
                BLOCK_THREADS,
                0,
                BLOCK_THREADS * kernel.GENERATOR.itemsize,
            ]
        self.step(self._choices)

    def step(self, choices: Tensor) -> None:
        for number in self._replace_ended():
            self._games[number : number + 1].copy_to_device(self.games[number : number + 1])
        self._choices.copy_(choices)
        self._kernel(int(self._rng.integers(2**62)), self._games, *self._arrays)
        self.games["tic"] += features.DECISION_TICS
