"""Changing one setting deep inside a profile, by its dotted name."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from combobot.support.errors import BadInput


def read(settings: Any, name: str) -> Any:
    for part in name.split("."):
        settings = _parts(settings, part, name)[part]
    return settings


def with_value(settings: Any, name: str, value: object, depth: int = 0) -> Any:
    """A copy. Among Combo-Actions, a part of the name is a Combo-Action's."""
    path = name.split(".")
    if depth == len(path):
        return _fitted(value, settings, name)
    parts = _parts(settings, key := path[depth], name)
    parts[key] = with_value(parts[key], name, value, depth + 1)
    if isinstance(settings, tuple):
        return tuple(parts.values())
    return replace(settings, **{key: parts[key]})


def _parts(settings: Any, wanted: str, name: str) -> dict[str, Any]:
    parts = {}
    if is_dataclass(settings):
        parts = {one.name: getattr(settings, one.name) for one in fields(settings)}
    elif isinstance(settings, tuple):
        parts = {getattr(one, "name", ""): one for one in settings}
    if not wanted or wanted not in parts:
        raise BadInput(f"the profile has no setting {name!r}")
    return parts


def _fitted(value: object, old: object, name: str) -> object:
    if type(old) is float and type(value) is int:
        return float(value)
    if type(value) is not type(old):
        raise BadInput(f"{name} takes a value like {old!r}, not {value!r}")
    return value
