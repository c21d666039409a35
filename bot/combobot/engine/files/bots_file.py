"""The engine's bots.cfg, which describes built-in bots. A user's is read and written anew."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from combobot.engine.names import adapted_name, team_number
from combobot.support.errors import BadInput
from combobot.support.files import read_text

SKILLS = ("aiming", "perfection", "reaction", "isp")
MAX_SETTINGS_LENGTH = 300  # The engine copies a bot's settings into a buffer of 512 bytes.
_TOKEN = re.compile(r'(?P<comment>(//|;|#).*|/\*(?s:.*?)\*/)|"[^"\n]*"|[{}]|[^\s{}";]+|"')
_PLAIN_TEXT = re.compile(r"[A-Za-z0-9 _.-]*")


@dataclass(frozen=True)
class Bot:
    """A built-in bot that we describe, as opposed to one of the engine's stock."""

    name: str
    skill: int  # It runs from 0 to 100, and stands for each of SKILLS.
    colour: tuple[int, int, int] = (0x40, 0xCF, 0x00)
    team: int | None = None
    settings: tuple[tuple[str, str], ...] = ()  # A bots file's keys outrank `skill` and `colour`.

    def config(self) -> str:
        colour = " ".join(f"{channel:02x}" for channel in self.colour)
        values = {"name": self.name, **dict.fromkeys(SKILLS, self.skill), "color": colour}
        values.update(self.settings)
        if self.team is not None:
            values["team"] = self.team
        lines = (f'  {key} "{value}"\n' for key, value in values.items())
        return "{\n" + "".join(lines) + "}\n"


def read_bots(path: Path) -> tuple[Bot, ...]:
    return parse_bots(read_text(path, "the bots file"), path)


def parse_bots(text: str, path: Path) -> tuple[Bot, ...]:
    bots, tokens, line = [], _tokens(text), 1
    try:
        for line, token in tokens:  # noqa: B007 (the error names the line)
            if token != "{":
                raise BadInput(f"a bot starts with {{, not with {token[:40]!r}")
            words = []
            for _, word in tokens:
                if word == "}":
                    break
                words.append(word.strip('"'))
            else:
                raise BadInput("the bot that starts here has no closing }")
            bots.append(_bot(words))
    except BadInput as error:
        raise BadInput(f"{path}, line {line}: {error}") from None
    if not bots:
        raise BadInput(f"the bots file {path} holds no bot")
    return tuple(bots)


def _tokens(text: str) -> Iterator[tuple[int, str]]:
    """Yield each word or brace with its line's number."""
    line, counted = 1, 0
    for found in _TOKEN.finditer(text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        if not found["comment"]:
            yield line, found[0]


def _bot(words: list[str]) -> Bot:
    if len(words) % 2:
        raise BadInput("each key of a bot takes one value: put quotes round a value with spaces")
    values = {key.lower(): value for key, value in zip(words[::2], words[1::2], strict=True)}
    if not (name := values.pop("name", "").strip()):
        raise BadInput("the bot that starts here has no name")
    name = " ".join(map(adapted_name, name.split()))
    team = team_number(values.pop("team")) if "team" in values else None
    for key, value in values.items():
        if key in SKILLS and not re.fullmatch(r"0*(100|[0-9]{1,2})", value):
            raise BadInput(f"{name}'s {key} must be from 0 to 100, not {value[:40]!r}")
        if not (key.isidentifier() and _PLAIN_TEXT.fullmatch(key + value)):
            raise BadInput(f"{name}'s {key[:40]!r} may hold only letters, digits and spaces")
    if len(name) + sum(len(key + value) + 2 for key, value in values.items()) > MAX_SETTINGS_LENGTH:
        raise BadInput(f"a bot's settings are limited to {MAX_SETTINGS_LENGTH} characters")
    # The engine would read a number with a leading zero as octal.
    values |= {key: str(int(values[key][-3:])) for key in SKILLS if key in values}
    return Bot(name, 0, team=team, settings=tuple(values.items()))
