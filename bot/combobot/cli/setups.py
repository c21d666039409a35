"""The games that `host`, `match` and `play` make of their flags."""

from collections.abc import Sequence
from pathlib import Path

from combobot.arena.match.host import MAX_PLAYERS, check_players, default_bots
from combobot.engine.files.bots_file import Bot, read_bots
from combobot.engine.setup import GameFiles, Rules, Setup
from combobot.support.errors import BadInput


def rules_of(
    minutes: float, respawn_delay_s: int, frag_limit: int, teams: int, game_args: list[str] | None
) -> Rules:
    further = " ".join(game_args or ())
    return Rules(minutes, respawn_delay_s, frag_limit=frag_limit, teams=teams, game_args=further)


def bots_of(
    count: int | None, file: Path | None, players: int, teams: int = 0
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


def rotation(
    files: GameFiles, maps: Sequence[str] | None, rules: Rules, bots: int | tuple[Bot, ...]
) -> list[Setup]:
    """Make a setup for each map. All of them are checked before the first is played."""
    names = [files.require_map(name) for name in maps or ()] or [files.require_map(None)]
    return [Setup(files, name, rules, bots) for name in names]
