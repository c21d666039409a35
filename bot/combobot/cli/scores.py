"""Showing a match's score, live and at its end."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from combobot.cli.signals import Stopped
from combobot.engine.scoreboard import Scoreboard
from combobot.support import terminal
from combobot.support.errors import EngineLost

if TYPE_CHECKING:
    from combobot.arena.match.referee import Match
    from combobot.arena.match.results import MatchResult

_SHOWN_LIVE = 4


def clock(tics: int) -> str:
    from combobot.world.observation import TICS_PER_SECOND

    minutes, seconds = divmod(tics // TICS_PER_SECOND, 60)
    return f"{minutes}:{seconds:02}"


def live_text(board: Scoreboard) -> str:
    if not board.scores:
        return "waiting for the players to join"
    leaders = sorted(board.scores, key=lambda score: -score.frags)[:_SHOWN_LIVE]
    return "  ".join((clock(board.tic), *(f"{score.name} {score.frags}" for score in leaders)))


def referee_and_print(match: "Match", as_json: bool) -> "MatchResult":
    """The score is printed also when the match is cut short."""
    from combobot.arena.match.referee import Referee

    try:
        with terminal.status_line() as show:
            referee = Referee(match, lambda board: show(live_text(board)))
            referee.play()
    except (Stopped, EngineLost):
        print_scoreboard({**referee.result().model_dump(), "finished": False}, as_json)
        raise
    print_scoreboard({**referee.result().model_dump(), "finished": True}, as_json)
    return referee.result()


def print_scoreboard(result: dict[str, Any], as_json: bool) -> None:
    players: Sequence[dict[str, Any]] = sorted(result["players"], key=lambda p: -p["frags"])
    if as_json:
        terminal.print_json({**result, "players": players})
    elif players:
        rows = [(p["name"], p["frags"], p["deaths"]) for p in players]
        terminal.print_table(("player", "frags", "deaths"), rows)
