"""Showing a match: its score, live and at its end, and `--video`, `--record` and `--watch`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from combobot.engine.names import TEAMS
from combobot.engine.process.parent import Tap
from combobot.engine.scoreboard import Scoreboard
from combobot.support import terminal
from combobot.support.errors import EngineLost, Stopped
from combobot.world.observation import TICS_PER_SECOND

if TYPE_CHECKING:
    from combobot.arena.match.referee import Match
    from combobot.arena.match.results import MatchResult
    from combobot.client.report import Report

NOTABLE_MISSED_SHARE = 0.01
_SHOWN_LIVE = 4


def clock(tics: int) -> str:
    minutes, seconds = divmod(tics // TICS_PER_SECOND, 60)
    return f"{minutes}:{seconds:02}"


def live_text(board: Scoreboard) -> str:
    if not board.scores:
        return "waiting for the players to join"
    leaders = sorted(board.scores, key=lambda score: -score.frags)[:_SHOWN_LIVE]
    return "  ".join((clock(board.tic), *(f"{score.name} {score.frags}" for score in leaders)))


def referee_and_print(match: "Match", as_json: bool) -> "MatchResult":
    """Play a match and print its score, even if it is cut short."""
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


def print_board(
    heading: dict[str, Any], board: Scoreboard, as_json: bool, in_teams: bool = False
) -> None:
    keys = ("name", "frags", "deaths", *(["team_kills"] if in_teams else []))
    players = [{key: getattr(score, key) for key in keys} for score in board.scores]
    print_scoreboard({**heading, "players": players}, as_json)


def print_scoreboard(result: dict[str, Any], as_json: bool) -> None:
    players: Sequence[dict[str, Any]] = sorted(result["players"], key=lambda p: -p["frags"])
    if as_json:
        terminal.print_json({**result, "players": players})
    elif players:
        columns = {"player": "name", "frags": "frags", "deaths": "deaths"}
        if any(player.get("team_kills") is not None for player in players):
            columns["team kills"] = "team_kills"
        if any(player.get("team") is not None for player in players):
            columns["team"] = "team"
            players = [{**p, "team": dict(enumerate(TEAMS)).get(p["team"])} for p in players]
        missed = [_missed_share(player.get("report")) for player in players]
        if any(share is not None and share > NOTABLE_MISSED_SHARE for share in missed):
            columns["missed tics"] = "missed"
            shown = (None if share is None else f"{share:.0%}" for share in missed)
            players = [{**p, "missed": text} for p, text in zip(players, shown, strict=True)]
        terminal.print_table(list(columns), [[p[key] for key in columns.values()] for p in players])


def _missed_share(report: dict[str, Any] | None) -> float | None:
    return report["missed_tics"] / report["tics"] if report and report["tics"] else None


def print_ledger(report: "Report") -> None:
    """Print where our player's time and lives went."""
    ledger = report.ledger
    for heading, tics in (("time", ledger.tics), ("combos", ledger.combos)):
        if total := sum(tics.values()):
            shares = (f"{name} {count / total:.0%}" for name, count in tics.items())
            terminal.print_text(f"{heading}: {', '.join(shares)}")
    for heading, counts in (
        *(("deaths", ledger.deaths), ("suicides", ledger.suicides)),
        *(("killed by", ledger.killed_by), ("killers", ledger.killers), ("frags", ledger.frags)),
    ):
        if counts:
            terminal.print_text(f"{heading}: {', '.join(f'{k} {n}' for k, n in counts.items())}")
    if report.team_kills:
        terminal.print_text(f"team kills: {report.team_kills}")


@contextmanager
def outputs(video: Path | None, record: Path | None, watch: bool) -> Iterator[Tap | None]:
    """Yield the function that receives each tic of our player, or None if nobody is watching."""
    if video is None and record is None and not watch:
        yield None
        return
    from combobot.view.outputs import BackgroundOutputs

    with BackgroundOutputs(video, record, watch) as writer:
        yield writer.offer
