"""Compiling the sandbox with numba, and the arithmetic that all its parts use."""

import hashlib
import math
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from combobot.agent.ace import pilot
from combobot.world import records

Function = TypeVar("Function", bound=Callable[..., Any])

# numba notices a change in a cached function's own file, but not in the files that it calls or
# takes constants from. So each state of these files gets a cache of its own.
_FOLDERS = Path(__file__).parent, Path(pilot.__file__).parents[1], Path(records.__file__).parent
_SOURCES = [path for folder in _FOLDERS for path in sorted(folder.rglob("*.py"))]
_DIGEST = hashlib.sha256(b"".join(map(Path.read_bytes, _SOURCES))).hexdigest()[:12]
numba.config.CACHE_DIR = str(Path(__file__).with_name("__pycache__") / f"numba-{_DIGEST}")  # type: ignore[attr-defined]

# Nothing in a step allocates, and counting references to its arrays would take a third of its time.
_OPTIONS = {"fastmath": True, "error_model": "numpy", "_nrt": False}
COMPILED = list[Callable[..., Any]]()  # `kernel` compiles these again, for CUDA.


def compiled(function: Function) -> Function:
    """For a function that only compiled code calls."""
    COMPILED.append(function)
    return numba.extending.register_jitable(**_OPTIONS)(function)


def compile_the_runtime() -> None:
    """Call it once the runtime's modules are imported."""
    for function in records.COMPILABLE:
        compiled(function)


def entry_point(function: Function) -> Function:
    """For a function that Python calls. It is compiled once, and lets other threads run."""
    return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))  # type: ignore[call-overload]


@compiled
def length(vector: complex) -> float:
    """This is several times quicker than `abs`, which guards against overflow."""
    return math.sqrt(vector.real**2 + vector.imag**2)


@compiled
def rough_length(vector: complex) -> float:
    """The engine chooses starts, and its bots keep their range, by this approximation."""
    x, y = abs(vector.real), abs(vector.imag)
    return x + y - min(x, y) / 2


@compiled
def roll(sides: int) -> int:
    """A die's throw, from 1 to `sides`."""
    return 1 + int(random.random() * sides)


@compiled
def spread() -> float:
    """Doom's triangular scatter, from -1 to 1."""
    return random.random() - random.random()


@compiled
def noise() -> float:
    """This has a deviation of 1, and is quicker than a normal distribution."""
    return 2.45 * spread()
