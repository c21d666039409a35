"""`--set KEY=VALUE`: changing any of a run's settings from the command line."""

import math
import tomllib
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, TypeVar

from combobot.support.dotted_keys import read, with_value
from combobot.support.errors import BadInput
from combobot.support.toml_files import validated

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

MAX_COUNT = 10**12
Settings = TypeVar("Settings", bound="DataclassInstance")


def overridden(settings: Settings, assignments: Iterable[str]) -> Settings:
    """A value is written as in TOML, or as a bare word. A dot in a key reaches inner settings."""
    values = asdict(settings)
    for assignment in assignments:
        key, is_assignment, text = assignment.partition("=")
        if not is_assignment:
            raise BadInput(f"--set takes KEY=VALUE, not {assignment!r}")
        name = key.strip().lower().replace("-", "_")
        if isinstance(read(values, name), dict):
            raise BadInput(f"there is no setting {name!r}, only settings under it")
        values = with_value(values, name, _value(text.strip()))
    return validated(type(settings), values, "")


def _value(text: str) -> object:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        return text.lower()


def check_ranges(settings: object, counts: Iterable[str], shares: Iterable[str] = ()) -> None:
    """Refuse numbers that are out of range. A settings class calls it from `__post_init__`."""
    for name, value in vars(settings).items():
        if isinstance(value, int | float) and not 0 <= value < math.inf:
            raise ValueError(f"{name} must be finite and not negative")
    for name in counts:
        if getattr(settings, name) < 1:
            raise ValueError(f"{name} must be at least 1")
        if getattr(settings, name) > MAX_COUNT:
            raise ValueError(f"{name} must be at most {MAX_COUNT:,}")
    for name in shares:
        if getattr(settings, name) > 1:
            raise ValueError(f"{name} must lie between 0 and 1")
