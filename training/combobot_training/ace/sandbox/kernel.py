"""The sandbox's step as a CUDA kernel, with a thread for each game. It needs numba-cuda."""

import random
from collections.abc import Callable
from typing import Any

from numba import cuda
from numba.cuda import extending
from numba.cuda import random as xoroshiro

from combobot_training.ace.sandbox import game
from combobot_training.ace.sandbox.compiling import COMPILED
from combobot_training.ace.sandbox.state import NOBODY, Records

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


@cuda.jit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def step(
    seed: int, games: Records, cells: Records, numbers: Records, first_rows: Records,
    choices: Records,
    inputs: Records, secrets: Records, progress: Records, events: Records, new_lives: Records,
) -> None:  # fmt: skip
    """`numbers` holds each thread's game, and `first_rows` the row of each game's first learner."""
    thread = cuda.grid(1)
    if thread < len(numbers) and numbers[thread] != NOBODY:
        generators, number = cuda.shared.array(0, GENERATOR), numbers[thread]
        xoroshiro.init_xoroshiro128p_state(generators, cuda.threadIdx.x, seed + number)
        game.step_one(
            games[number], cells, first_rows[number], choices,
            inputs, secrets, progress, events, new_lives,
        )  # fmt: skip
