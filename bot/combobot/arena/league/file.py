"""A league's TOML file. Every mistake in it is found here, before any match starts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from combobot.agent.agent import check_agent
from combobot.agent.spec import AgentSpec, find_profile
from combobot.agent.spec import beside as profile_beside
from combobot.arena.match.command import Command
from combobot.arena.match.host import MAX_PLAYERS
from combobot.engine.files import assets
from combobot.engine.process.parent import call_in_child
from combobot.engine.setup import MAX_MINUTES, GameFiles, Rules
from combobot.support.errors import BadInput
from combobot.support.toml_files import TomlModel, read_toml, validated

MAX_ENTRANTS = 256


class EntrantForm(TomlModel):
    name: str = Field(min_length=1, max_length=100)
    profile: str | None = None
    models: Path | None = None
    skill: int | None = Field(default=None, ge=0, le=100)
    command: Annotated[list[str] | None, BeforeValidator(Command.split)] = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(kind is not None for kind in (self.profile, self.skill, self.command)) != 1:
            raise ValueError("an entrant needs exactly one of profile, skill and command")
        if self.models is not None and self.profile is None:
            raise ValueError("models goes with profile")
        return self


class RulesForm(TomlModel):
    minutes: float = Field(default=10.0, ge=0.01, le=MAX_MINUTES)
    respawn_delay_s: int = Field(default=10, ge=0, le=600)
    free_look: bool = True
    jumping: bool = True
    players: int = Field(default=MAX_PLAYERS, ge=2, le=MAX_PLAYERS)  # the most in one game
    join_timeout_s: float = Field(default=60.0, ge=1, le=3600)


class LeagueForm(TomlModel):
    format: Literal[1] = 1
    name: str | None = Field(default=None, max_length=200)
    wad: Path | None = None
    iwad: Path | None = None
    maps: list[str] | None = Field(default=None, min_length=1, max_length=1000)
    rounds: int = Field(default=1, ge=1, le=10_000)
    seed: int = Field(default=0, ge=0)
    rules: RulesForm = RulesForm()
    entrants: list[EntrantForm] = Field(min_length=2, max_length=MAX_ENTRANTS)


@dataclass(frozen=True)
class League:
    title: str
    form: LeagueForm
    files: GameFiles
    maps: tuple[str, ...]
    rules: Rules
    entrants: dict[str, AgentSpec | Command | int]  # by name; a number is a built-in bot's skill

    @classmethod
    def read(cls, path: Path) -> "League":
        form = validated(LeagueForm, read_toml(path), f"{path}: ")
        folder = path.absolute().parent

        def beside(name: Path | None) -> Path | None:
            if name and not (folder / name).exists() and assets.scenario(str(name)).is_file():
                return assets.scenario(str(name))
            return name and folder / name

        with _key(path, "iwad"):
            GameFiles.checked(iwad=beside(form.iwad))
        with _key(path, "wad"):
            files = GameFiles.checked(beside(form.wad), beside(form.iwad))
        with _key(path, "maps" if form.maps else "wad"):
            maps = tuple(map(files.require_map, form.maps or ())) or (files.require_map(None),)
        entrants: dict[str, AgentSpec | Command | int] = {}
        for number, entrant in enumerate(form.entrants, start=1):
            key = f"entrants[{number}]"
            if entrant.name in entrants:
                raise BadInput(f"{path}: {key}.name: two entrants are called {entrant.name!r}")
            if entrant.skill is not None:
                entrants[entrant.name] = entrant.skill
            elif entrant.command is not None:
                with _key(path, f"{key}.command"):
                    entrants[entrant.name] = Command.checked(entrant.command, folder)
            else:
                with _key(path, f"{key}.profile"):
                    profile = profile_beside(folder, entrant.profile)
                    find_profile(profile)
                with _key(path, f"{key}.models"):
                    player = AgentSpec.checked(profile, beside(entrant.models))
                    call_in_child(check_agent, player)
                entrants[entrant.name] = player
        rules = Rules(**form.rules.model_dump(exclude={"players", "join_timeout_s"}))
        return cls(form.name or path.stem, form, files, maps, rules, entrants)


@contextmanager
def _key(path: Path, key: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{path}: {key}: {error}") from None
