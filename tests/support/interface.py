"""Lists what is public, in the form of `released/interface.json`."""

import inspect
from dataclasses import fields, is_dataclass

import typer

import combobot
from combobot.cli.main import build_app


def flags(command=None, words="bot"):
    """Each command's options and arguments, as in "bot train depth --seed"."""
    command = command or typer.main.get_command(build_app())
    found = [f"{words} {flag}" for one in command.params for flag in one.opts + one.secondary_opts]
    for name, inner in getattr(command, "commands", {}).items():
        found += flags(inner, f"{words} {name}")
    return found


def python_names():
    """The exported classes' fields and methods. A positional parameter comes with its place."""
    scene, found = combobot.Scene.blank(), []
    parts = {name: getattr(combobot, name) for name in combobot.__all__}
    for name in ("status", "walk", "motion", "known"):
        parts[f"Scene.{name}"] = type(getattr(scene, name))
    for name, kind in parts.items():
        if is_dataclass(kind):
            found += [f"{name}.{one.name}" for one in fields(kind)]
        for member in vars(kind):
            public = not member.startswith("_") or member in ("__init__", "__call__")
            if public and inspect.isroutine(method := getattr(kind, member)):
                found.append(f"{name}.{member}")
                if member != "__init__" or name not in ("Agent", "Detector"):  # They have `load`.
                    for place, one in enumerate(inspect.signature(method).parameters.values()):
                        where = "" if one.kind == one.KEYWORD_ONLY else f"{place}: "
                        found.append(f"{name}.{member}({where}{one.name})")
    return found


def json_keys(value, path=""):
    """The dotted path of every key. The items of a list share their paths."""
    if isinstance(value, list):
        return {key for item in value for key in json_keys(item, path)}
    if not isinstance(value, dict):
        return set()
    inner = (json_keys(item, f"{path}{key}.") for key, item in value.items())
    return {f"{path}{key}" for key in value}.union(*inner)
