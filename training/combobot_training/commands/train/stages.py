"""A recipe's file: a list of stages, each of which is one `bot` command with its flags as keys."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from combobot.agent.spec import beside
from combobot.agent.vision.model_files import shipped_models
from combobot.engine.files import assets
from combobot.support.errors import BadInput
from combobot.support.files import sha256
from combobot.support.toml_files import TomlModel, lowered, read_toml, validated

_SIZES = ("frames", "steps", "games", "minutes")  # The first that a stage has is its size.
_GAME_FILES = ("wad", "iwad", "file")


class Stage(TomlModel):
    """Any further key is a flag of the command."""

    model_config = ConfigDict(extra="allow")

    run: Annotated[str, BeforeValidator(lowered), Field(pattern=r"^(collect|export|train \w+)$")]
    set: dict[str, Any] = Field(default={})


class Recipe(TomlModel):
    format: Literal[1] = 1
    stages: list[Stage] = Field(min_length=1, max_length=1000)


def find_recipe(name_or_file: Path) -> Path:
    shipped = {path.stem: path for path in sorted(shipped_models().glob("recipes/*.toml"))}
    if name_or_file.is_file():
        return name_or_file
    if (name := str(name_or_file).lower()) not in shipped:
        raise BadInput(f"{name_or_file} is no file, and none of the recipes {', '.join(shipped)}")
    return shipped[name]


def read_stages(path: Path, budget: float) -> list[tuple[str, dict[str, Any]]]:
    """Return each stage's command and flags, with its size scaled and its inputs' paths whole."""
    stages, folder = [], path.absolute().parent
    for stage in validated(Recipe, read_toml(path), f"{path}: ").stages:
        flags = {**(stage.model_extra or {}), "set": list(assignments(stage.set))}
        size = next((key for key in _SIZES if key in flags), "")
        if isinstance(amount := flags.get(size), int | float) and math.isfinite(amount):
            flags[size] = amount * budget if size == "minutes" else math.ceil(amount * budget)
        for key in flags.keys() & _GAME_FILES:
            flags[key] = [_game_file(folder, str(name)) for name in _listed(flags[key])]
        if "profile" in flags:
            flags["profile"] = beside(folder, str(flags["profile"]))
        stages.append((stage.run, flags))
    return stages


def command_line(flags: Mapping[str, Any]) -> list[str]:
    """A list repeats its flag, and `true` gives a flag that takes no value."""
    return [
        f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}")
        for key in flags
        for value in _listed(flags[key])
        if value is not False
    ]


def input_hashes(flags: Mapping[str, Any]) -> list[str]:
    """The SHA-256 of the user's own files among the flags, by which an edit is noticed."""
    named = (one for key in (*_GAME_FILES, "profile") for one in _listed(flags.get(key, [])))
    return [sha256(path) for path in map(Path, named) if path.is_file()]


def assignments(settings: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from assignments(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}={json.dumps(value, ensure_ascii=False, default=str)}"


def _game_file(folder: Path, name: str) -> Path:
    """A WAD lies beside the recipe, or else is an installed one."""
    return folder / name if (folder / name).exists() else assets.find_wad(name) or folder / name


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
