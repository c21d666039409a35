"""The flags that `host`, `match` and `play` share, and the games that are made of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any

from combobot.arena.match.host import MAX_PLAYERS, check_players, default_bots
from combobot.engine.files.bots_file import Bot, read_bots
from combobot.engine.files.organiser import Organiser
from combobot.engine.setup import GameFiles, Rules, Setup
from combobot.support import options
from combobot.support.errors import BadInput


@dataclass(frozen=True)
class GameFlags:
    wad: options.WadOption = None
    more: options.MoreFiles = None
    iwad: options.IwadFile = None
    maps: options.MapRotation = None
    minutes: options.Minutes = 10.0
    respawn_delay: options.RespawnDelay = 10
    frag_limit: options.FragLimit = 0
    bots_file: options.BotsFile = None
    teams: options.Teams = 0
    game_args: options.GameArgs = None

    def files(self) -> GameFiles:
        return Organiser.read().files(options.last_wad(self.wad), self.iwad, self.more)

    def rotation(self, bot_count: int | None, players: int) -> list[Setup]:
        """Make a setup for each map. All of them are checked before the first is played."""
        files, further = self.files(), " ".join(self.game_args or ())
        limit, teams = self.frag_limit, self.teams
        rules = Rules(
            self.minutes, self.respawn_delay, frag_limit=limit, teams=teams, game_args=further
        )
        bots = bots_of(bot_count, self.bots_file, players, teams)
        names = [files.require_map(name) for name in self.maps or ()] or [files.require_map(None)]
        return [Setup(files, name, rules, bots) for name in names]


def with_game_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no groups of options, so it is shown the fields of `game` in that one's place."""
    whole, flags = signature(command), signature(GameFlags).parameters
    parameters, game = list(whole.parameters.values()), whole.parameters["game"]
    place, defaults = parameters.index(game), vars(game.default)
    parameters[place : place + 1] = (flags[name].replace(default=defaults[name]) for name in flags)

    @wraps(command)
    def run(**given: Any) -> None:
        chosen = {name: given.pop(name) for name in flags}
        command(game=GameFlags(**chosen), **given)

    run.__signature__ = whole.replace(parameters=parameters)  # type: ignore[attr-defined]
    return run


def bots_of(
    count: int | None, file: Path | None, players: int, teams: int
) -> int | tuple[Bot, ...]:
    """Choose the built-in bots beside this many players. By default all of a file's that fit."""
    if file is None:
        count = default_bots(players) if count is None else count
        check_players(players + count)
        return count
    listed = read_bots(file, teams)
    if count is not None and count > len(listed):
        raise BadInput(f"--bots asks for {count}, and {file} holds {len(listed)}")
    bots = listed[: max(0, MAX_PLAYERS - players) if count is None else count]
    check_players(players + len(bots))
    return bots
