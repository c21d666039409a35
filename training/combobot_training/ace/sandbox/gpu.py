"""Thousands of games at once, on a CUDA device."""

import warnings
from collections.abc import Sequence
from typing import Any

import torch
from numba import cuda
from torch import Tensor

from combobot.agent.ace.choices import CHOICES, DECISION_TICS
from combobot_training.ace.sandbox import kernel
from combobot_training.ace.sandbox.client_state import ROW_SIZE, WORD
from combobot_training.ace.sandbox.maps.terrain import Terrain
from combobot_training.ace.sandbox.matches import Matches, Variety

BLOCK_THREADS = 32  # It is one warp. A block that fills only part of one takes nearly as long.


class GpuSandbox(Matches):
    """This is `Sandbox` with tensors. Of `games`, only the rules and the clocks stay current."""

    def __init__(
        self, terrains: Sequence[Terrain], variety: Variety, games: int, seed: int
    ) -> None:
        super().__init__(terrains, variety, games, seed)
        rows = len(self.clients)
        self.rows = torch.zeros(rows, ROW_SIZE, device="cuda")
        self._choices = torch.zeros(rows, len(CHOICES), dtype=torch.int64, device="cuda")
        self._games, cells, clients = map(cuda.to_device, (self.games, self.cells, self.clients))
        tensors = map(cuda.as_cuda_array, (self._choices, self.rows))
        self._arrays = self._games, cells, clients, clients.view(WORD), *tensors
        self._play_tics = _launcher(kernel.play_tics, games)
        self._take_turns = _launcher(kernel.take_turns, rows)
        self.step(self._choices)

    def step(self, choices: Tensor) -> None:
        for number in self._replace_ended():
            self._games[number : number + 1].copy_to_device(self.games[number : number + 1])
        self._choices.copy_(choices)
        for turn in range(DECISION_TICS + 1):
            if turn:
                self._play_tics(int(self._rng.integers(2**62)), *self._arrays[:2])
            self._take_turns(int(self._rng.integers(2**62)), turn, *self._arrays)
        self.games["tic"] += DECISION_TICS


def _launcher(function: Any, threads: int) -> Any:
    with warnings.catch_warnings(action="ignore"):  # numba would warn of a small run.
        shared_bytes = BLOCK_THREADS * kernel.GENERATOR.itemsize
        return function[-(-threads // BLOCK_THREADS), BLOCK_THREADS, 0, shared_bytes]
