"""Checks of what a Python caller passes, so that a wrong type is a `CombobotError` too."""

from collections.abc import Sequence
from numbers import Integral, Real
from os import PathLike
from typing import Any

from combobot.support.errors import BadInput

_PATH = (str, PathLike, type(None)), "a path"
_TYPES: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(("wad", "iwad", "profile", "models"), _PATH),
    **dict.fromkeys(("skill", "device"), (str, "a word")),
    "minutes": (Real, "a number"),
    "seed": ((Integral, type(None)), "a whole number"),
    "map": ((str, type(None)), "a name such as 'map01'"),
}


def check_types(**arguments: object) -> None:
    for name, value in arguments.items():
        types, description = _TYPES[name]
        if not isinstance(value, types):
            raise BadInput(f"{name} must be {description}, not {value!r}")


def checked_count(name: str, value: object, least: int = 0, most: int | None = None) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise BadInput(f"{name} must be a whole number of at least {least}, not {value!r}")
    if most is not None and int(value) > most:
        raise BadInput(f"{name} must be at most {most}, not {value!r}")
    return int(value)


def checked_seed(seed: object) -> int | None:
    return None if seed is None else checked_count("seed", seed)


def checked_choice(name: str, value: object, choices: Sequence[str]) -> str:
    if (choice := str(value).lower()) not in choices:
        raise BadInput(f"{name} is {' or '.join(map(repr, choices))}, not {value!r}")
    return choice
