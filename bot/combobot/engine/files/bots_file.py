"""The engine's bots.cfg, which describes built-in bots. A user's is read and written anew."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from combobot.engine.names import TEAMS, adapted_name, team_number
from combobot.support.errors import BadInput, naming
from combobot.support.files import read_text

SKILLS = ("aiming", "perfection", "reaction", "isp")
# The last row holds the player's variables, and a key that other ports' files have.
_KEYS = (
    *("name", *SKILLS, "team", "color", "colorset", "skin", "gender", "playerclass"),
    *("autoaim", "neverswitchonpickup", "movebob", "stillbob", "weaponpref"),
)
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


def read_bots(path: Path, teams: int = 0) -> tuple[Bot, ...]:
    """In a match with `teams`, a bot may ask only for one of those."""
    return parse_bots(read_text(path, "the bots file"), path, teams)


def parse_bots(text: str, path: Path, teams: int = 0) -> tuple[Bot, ...]:
    bots, tokens = dict[str, Bot](), _tokens(text, path)
    for line, token in tokens:
        if token != "{":
            raise BadInput(f"{line}: a bot starts with {{, not with {token[:40]!r}")
        words = []
        for word_line, word in tokens:
            if word == "}":
                break
            words.append((word_line, word.strip('"')))
        else:
            raise BadInput(f"{line}: the bot that starts here has no closing }}")
        bot = _bot(line, words, teams)
        if bots.setdefault(bot.name.lower(), bot) is not bot:
            raise BadInput(f"{line}: two bots are called {bot.name!r}")
    if not bots:
        raise BadInput(f"the bots file {path} holds no bot")
    return tuple(bots.values())


def _tokens(text: str, path: Path) -> Iterator[tuple[str, str]]:
    """Yield each word or brace after its line, as a message names that."""
    line, counted = 1, 0
    for found in _TOKEN.finditer(text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        if not found["comment"]:
            yield f"{path}, line {line}", found[0]


def _bot(start: str, words: list[tuple[str, str]], teams: int) -> Bot:
    if len(words) % 2:
        raise BadInput(f"{start}: each key of a bot takes one value: put quotes round several")
    values = dict[str, str]()
    for (line, word), (_, value) in zip(words[::2], words[1::2], strict=True):
        if (key := word.lower()) in values:
            raise BadInput(f"{line}: this bot has two values for {key}")
        with naming(line):
            values[key] = _checked(key, value.strip(), teams)
    if sum(len(key + value) + 2 for key, value in values.items()) > MAX_SETTINGS_LENGTH:
        raise BadInput(f"{start}: a bot's settings are limited to {MAX_SETTINGS_LENGTH} bytes")
    if not (name := values.pop("name", "")):
        raise BadInput(f"{start}: the bot that starts here has no name")
    team = int(values.pop("team")) if "team" in values else None
    return Bot(name, 0, team=team, settings=tuple(values.items()))


def _checked(key: str, value: str, teams: int) -> str:
    """Return the value as the engine is to get it. The engine would ignore a key that it lacks."""
    if key not in _KEYS:
        raise BadInput(f"{key[:40]!r} is not one of a bot's keys: {', '.join(_KEYS)}")
    if key == "name":
        if any(one.isalnum() and adapted_name(one) == "_" for one in value):
            raise BadInput(f"the engine cannot carry the name {value[:40]!r}: use the letters A-Z")
        return " ".join(map(adapted_name, value.split()))
    if key == "team":
        if (team := team_number(value)) >= teams > 0:
            raise BadInput(f"this match's teams are {', '.join(TEAMS[:teams])}, and not {value}")
        return str(team)
    if key in SKILLS:
        if not re.fullmatch(r"0*(100|[0-9]{1,2})", value):
            raise BadInput(f"{key} must be from 0 to 100, not {value[:40]!r}")
        return str(int(value[-3:]))  # The engine would read a number with a leading zero as octal.
    if not _PLAIN_TEXT.fullmatch(value):
        raise BadInput(f"{key} may hold only letters, digits and spaces")
    return value
