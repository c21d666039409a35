"""`--set KEY=VALUE`: changing any of a run's settings from the command line."""

import math
import tomllib
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from combobot.support.errors import BadInput

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Settings = TypeVar("Settings", bound="DataclassInstance")


def overridden(settings: Settings, assignments: Iterable[str]) -> Settings:
    """A value is written as in TOML, or as a bare word. A dot in a key reaches inner settings."""
    values = asdict(settings)
    for assignment in assignments:
        key, is_assignment, text = assignment.partition("=")
        if not is_assignment:
            raise BadInput(f"--set takes KEY=VALUE, not {assignment!r}")
        *parents, last = key.strip().lower().replace("-", "_").split(".")
        table: Any = values
        for parent in parents:
            table = table.get(parent) if isinstance(table, dict) else None
        if not isinstance(table, dict) or last not in table or isinstance(table[last], dict):
            raise BadInput(f"--set: there is no setting {key.strip()!r}")
        table[last] = _value(text.strip())
    try:
        return TypeAdapter(type(settings)).validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        why = first["msg"].removeprefix("Value error, ")
        where = ".".join(map(str, first["loc"]))
        raise BadInput(f"{where}: {why[0].lower()}{why[1:]}" if where else why) from None


def _value(text: str) -> object:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        return text.lower()


def check_ranges(settings: object, counts: Iterable[str], shares: Iterable[str] = ()) -> None:
    """For a settings class's `__post_init__`."""
    for name, value in vars(settings).items():
        if isinstance(value, int | float) and not 0 <= value < math.inf:
            raise ValueError(f"{name} must be finite and not negative")
    for name in counts:
        if getattr(settings, name) < 1:
            raise ValueError(f"{name} must be at least 1")
    for name in shares:
        if getattr(settings, name) > 1:
            raise ValueError(f"{name} must lie between 0 and 1")
