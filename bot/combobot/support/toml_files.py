"""Files that users fill in: TOML, checked by pydantic, with each mistake named by its key."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator

from combobot.support.errors import BadInput
from combobot.support.files import read_text


class TomlModel(BaseModel):
    """Keys may have any letter case, and hyphens for underscores. Unknown keys are mistakes."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _plain_keys(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        plain = {key.lower().replace("-", "_"): value for key, value in values.items()}
        if len(plain) < len(values):
            raise ValueError("a key is given twice, in different spellings")
        return plain


Checked = TypeVar("Checked")


def lowered(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def listed(value: object) -> object:
    """Let a single text stand for a list of one."""
    return [value] if isinstance(value, str) else value


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, "the file")
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}{_culprit(text, str(error))}") from None


def _culprit(text: str, complaint: str) -> str:
    """Name a character that is hard to see, such as a no-break space or a curly quote."""
    if place := re.search(r"line (\d+), column (\d+)", complaint):
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not found.isascii():
            return f": that character is {unicodedata.name(found, ascii(found))}"
    return ""


def validated(
    model: type[Checked],
    values: Mapping[str, Any],
    prefix: str,
    spell: Callable[[str], str] = str,
) -> Checked:
    """`prefix` and `spell` turn a key into what the user wrote. Lists are counted from 1."""
    try:
        return TypeAdapter(model).validate_python(dict(values))
    except ValidationError as error:
        mistakes = error.errors()
        # A misspelt key is also a missing one; the misspelling is the more useful of the two.
        first = next((m for m in mistakes if m["type"] == "extra_forbidden"), mistakes[0])
        parts = (f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in first["loc"])
        key = spell("".join(parts).lstrip("."))
        why = first["msg"].removeprefix("Value error, ")
        why = "unknown key" if first["type"] == "extra_forbidden" else why[0].lower() + why[1:]
        raise BadInput(f"{prefix}{key}: {why}" if key else prefix + why) from None
