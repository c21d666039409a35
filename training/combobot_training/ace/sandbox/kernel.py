"""A step as CUDA kernels, with a thread for each game or learner. It needs numba-cuda."""

import random
from collections.abc import Callable
from typing import Any

from numba import cuda
from numba.cuda import extending
from numba.cuda import random as xoroshiro

from combobot_training.ace.sandbox import game
from combobot_training.ace.sandbox.compiling import COMPILED
from combobot_training.ace.sandbox.state import Records

GENERATOR = xoroshiro.xoroshiro128p_dtype

for _function in COMPILED:
    extending.register_jitable(fastmath=True)(_function)


def _stands_in_for(original: Callable[..., Any]) -> Callable[[Callable[..., Any]], None]:
    def register(function: Callable[..., Any]) -> None:
        extending.overload(original, strict=False)(lambda *_: function)

    return register


@_stands_in_for(random.random)
def _random() -> float:
    """CUDA has no `random`. Each thread keeps a generator in its block's shared memory."""
    generators = cuda.shared.array(0, GENERATOR)
    return float(xoroshiro.xoroshiro128p_uniform_float64(generators, cuda.threadIdx.x))


@_stands_in_for(random.uniform)
def _uniform(low: float, high: float) -> float:
    return low + (high - low) * random.random()


@_stands_in_for(random.randint)
def _randint(low: int, high: int) -> int:
    return low + int((high - low + 1) * random.random())


@cuda.jit(device=True)  # type: ignore[untyped-decorator]
def _seeded_thread(seed: int) -> int:
    thread, generators = cuda.grid(1), cuda.shared.array(0, GENERATOR)
    xoroshiro.init_xoroshiro128p_state(generators, cuda.threadIdx.x, seed + thread)
    return int(thread)


@cuda.jit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def play_tics(seed: int, games: Records, cells: Records) -> None:
    number = _seeded_thread(seed)
    if number < len(games):
        game.play_tic(games[number], cells)


@cuda.jit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def take_turns(
    seed: int, turn: int,
    games: Records, cells: Records, clients: Records, words: Records,
    choices: Records, out: Records,
) -> None:  # fmt: skip
    row = _seeded_thread(seed)
    if row < len(clients):
        game.take_turn(turn, row, games, cells, clients, words, choices, out)
