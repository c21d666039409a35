"""A league's TOML file. Every mistake in it is found here, before any match starts."""

import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, model_validator

from combobot.agent.agent import check_agent
from combobot.agent.difficulty import FULL, find_difficulty
from combobot.agent.profiles import DEFAULT_PROFILE
from combobot.agent.spec import AgentSpec, find_profile
from combobot.agent.spec import beside as profile_beside
from combobot.agent.vision.model_files import models_beside
from combobot.arena.match.command import Command
from combobot.arena.match.host import MAX_PLAYERS
from combobot.engine.arguments import check_game_args
from combobot.engine.files import assets
from combobot.engine.files.bots_file import Bot, read_bots
from combobot.engine.names import TEAMS
from combobot.engine.process.parent import call_in_child
from combobot.engine.setup import (
    MAX_FRAG_LIMIT,
    MAX_MINUTES,
    MAX_RESPAWN_DELAY_S,
    GameFiles,
    Rules,
)
from combobot.support.errors import BadInput, naming
from combobot.support.toml_files import TomlModel, listed, read_toml, validated

MAX_ENTRANTS = 256
MAX_ROUNDS = 10_000


def _command_words(command: str | list[str]) -> list[str]:
    if re.search("[\b\f\r]", "".join(map(str, command)) if isinstance(command, str | list) else ""):
        raise ValueError(
            "TOML took a backslash for an escape: put a Windows path in 'single quotes'"
        )
    return Command.split(command)


def _skill(value: object) -> int | str:
    """A number is a built-in bot's skill, and a word is our own bot's."""
    if isinstance(value, str) and not value.strip().isdecimal():
        find_difficulty(value.strip())
        return value.strip().lower()
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        raise ValueError("it is a number for a built-in bot, or a word such as easy for combobot")
    if float(value) not in range(101):
        raise ValueError("a built-in bot's skill is a whole number from 0 to 100")
    return int(value)


class EntrantSettings(TomlModel):
    name: str = Field(min_length=1, max_length=100)
    profile: str | None = None
    models: Path | None = None
    skill: Annotated[int | str | None, BeforeValidator(_skill)] = None
    command: Annotated[list[str] | None, BeforeValidator(_command_words)] = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        ours = self.profile is not None or isinstance(self.skill, str)
        if ours + isinstance(self.skill, int) + (self.command is not None) != 1:
            raise ValueError(
                "an entrant needs exactly one of profile, skill and command, "
                "though a skill such as easy may go with a profile"
            )
        if self.models is not None and not ours:
            raise ValueError("models goes with profile")
        return self


class RulesSettings(TomlModel):
    minutes: float = Field(default=10.0, ge=0.01, le=MAX_MINUTES)
    respawn_delay_s: int = Field(
        default=10,
        ge=0,
        le=MAX_RESPAWN_DELAY_S,
        validation_alias=AliasChoices("respawn_delay_s", "respawn_delay"),
    )
    free_look: bool = True
    jumping: bool = True
    players: int = Field(default=MAX_PLAYERS, ge=2, le=MAX_PLAYERS)  # One game holds no more.
    frag_limit: int = Field(default=0, ge=0, le=MAX_FRAG_LIMIT)
    teams: int = Field(default=0, ge=0, le=len(TEAMS))
    game_args: Annotated[str, AfterValidator(check_game_args)] = ""
    bots_file: Path | None = None
    map: Annotated[list[str] | None, BeforeValidator(listed)] = Field(
        default=None, min_length=1, max_length=1000
    )
    join_timeout_s: float = Field(default=60.0, ge=1, le=3600)


class LeagueSettings(TomlModel):
    format: Literal[1] = 1
    name: str | None = Field(default=None, max_length=200)
    wad: Path | None = None
    iwad: Path | None = None
    file: Annotated[list[Path], BeforeValidator(listed)] = Field(
        default=[], validation_alias=AliasChoices("file", "files")
    )
    maps: Annotated[list[str] | None, BeforeValidator(listed)] = Field(
        default=None, min_length=1, max_length=1000
    )
    rounds: int = Field(default=1, ge=1, le=MAX_ROUNDS)
    seed: int = Field(default=0, ge=0)
    rules: RulesSettings = RulesSettings()
    entrants: list[EntrantSettings] = Field(min_length=2, max_length=MAX_ENTRANTS)


@dataclass(frozen=True)
class League:
    title: str
    folder: Path  # The file's paths start here.
    settings: LeagueSettings
    files: GameFiles
    maps: tuple[str, ...]
    rules: Rules
    entrants: dict[str, AgentSpec | Command | int]  # A number is a built-in bot's skill.
    extra_bots: tuple[Bot, ...] = ()  # These join every match that has room, and are not rated.
    # Those who entered after the league began play from these rounds on, counted from 1.
    late_entrants: dict[str, int] = field(default_factory=dict)

    def entrants_in(self, round_number: int) -> list[str]:
        return [name for name in self.entrants if self.late_entrants.get(name, 1) <= round_number]

    @classmethod
    def read(cls, path: Path) -> "League":
        settings = validated(LeagueSettings, read_toml(path), f"{path}: ")
        folder = path.absolute().parent

        def beside(name: Path | None) -> Path | None:
            if name and not (folder / name).exists() and assets.scenario(str(name)).is_file():
                return assets.scenario(str(name))
            return name and folder / name

        with naming(path, "iwad"):
            GameFiles.checked(iwad=beside(settings.iwad))
        with naming(path, "wad"):
            GameFiles.checked(beside(settings.wad), beside(settings.iwad))
        with naming(path, "file"):
            more = [beside(name) or name for name in settings.file]
            files = GameFiles.checked(beside(settings.wad), beside(settings.iwad), more)
        names = settings.maps or settings.rules.map or []
        with naming(path, "rules.map" if settings.rules.map else "maps" if names else "wad"):
            if settings.maps and settings.rules.map:
                raise BadInput("`maps` names the maps too: keep one of the two")
            maps = tuple(map(files.require_map, names)) or (files.require_map(None),)
        entrants: dict[str, AgentSpec | Command | int] = {}
        for number, entrant in enumerate(settings.entrants, start=1):
            key = f"entrants[{number}]"
            if entrant.name in entrants:
                raise BadInput(f"{path}: {key}.name: two entrants are called {entrant.name!r}")
            if isinstance(entrant.skill, int):
                entrants[entrant.name] = entrant.skill
            elif entrant.command is not None:
                with naming(path, f"{key}.command"):
                    entrants[entrant.name] = Command.checked(entrant.command, folder)
            else:
                with naming(path, f"{key}.profile"):
                    profile = profile_beside(folder, entrant.profile or DEFAULT_PROFILE)
                    find_profile(profile)
                with naming(path, f"{key}.models"):
                    player = AgentSpec.checked(
                        profile, models_beside(folder, entrant.models), skill=entrant.skill or FULL
                    )
                    call_in_child(check_agent, player)
                entrants[entrant.name] = player
        with naming(path, "rules"):
            rules = Rules(**settings.rules.model_dump(include={one.name for one in fields(Rules)}))
        with naming(path, "rules.bots_file"):
            bots_file = settings.rules.bots_file
            bots = read_bots(folder / bots_file, rules.teams) if bots_file else ()
            for bot in bots:
                if bot.name in entrants or re.fullmatch(r"BuiltIn\d+", bot.name):
                    raise BadInput(f"the name {bot.name!r} is an entrant's: rename that bot")
        title = settings.name or path.stem
        return cls(title, folder, settings, files, maps, rules, entrants, bots)
