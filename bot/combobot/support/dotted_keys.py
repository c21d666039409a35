"""Reading and changing one value deep inside nested settings, by its dotted name.

Settings are frozen dataclasses, dictionaries, and tuples of objects that each have a `name`. A
dataclass whose `WRAPS` names one of its fields is skipped over, so a wrapper changes no name.
"""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from combobot.support.errors import BadInput


def read(settings: Any, name: str) -> Any:
    for part in name.split("."):
        while inner := getattr(settings, "WRAPS", None):
            settings = getattr(settings, inner)
        settings = _parts(settings, part, name)[part]
    return settings


def with_value(settings: Any, name: str, value: object, depth: int = 0) -> Any:
    """Return a copy with this value. In a dataclass, the value must have the old one's type."""
    if inner := getattr(settings, "WRAPS", None):
        changed = with_value(getattr(settings, inner), name, value, depth)
        return replace(settings, **{inner: changed})
    path = name.split(".")
    parts = _parts(settings, key := path[depth], name)
    if depth + 1 < len(path):
        value = with_value(parts[key], name, value, depth + 1)
    elif not isinstance(settings, dict):
        value = _fitted(value, parts[key], name)
    if is_dataclass(settings) and not isinstance(settings, type):
        return replace(settings, **{key: value})
    parts[key] = value
    return tuple(parts.values()) if isinstance(settings, tuple) else parts


def _parts(settings: Any, wanted: str, name: str) -> dict[str, Any]:
    parts = {}
    if is_dataclass(settings):
        parts = {one.name: getattr(settings, one.name) for one in fields(settings)}
    elif isinstance(settings, tuple):
        parts = {getattr(one, "name", ""): one for one in settings}
    elif isinstance(settings, dict):
        parts = dict(settings)
    if not wanted or wanted not in parts:
        choices = ", ".join(filter(None, parts))
        advice = ": choose " if wanted == name else f": in place of {wanted!r}, choose "
        raise BadInput(f"there is no setting {name!r}{choices and advice + choices}")
    return parts


def _fitted(value: object, old: object, name: str) -> object:
    if type(old) is float and type(value) is int:
        return float(value)
    if type(value) is not type(old):
        raise BadInput(f"{name} takes a value like {old!r}, not {value!r}")
    return value
