"""What `bot eval` prints."""

import logging
import shlex
from dataclasses import asdict
from typing import Any

from combobot.agent.spec import AgentSpec
from combobot.arena.evaluation import statistics
from combobot.arena.evaluation.summary import MISSED_SHARE, MatchRow, Summary, by_map
from combobot.arena.evaluation.trials import Evaluation
from combobot.arena.match.command import Command
from combobot.support import terminal

log = logging.getLogger(__name__)

MOST_NAMED_MATCHES = 5


def print_results(evaluation: Evaluation, seed: int, wall_minutes: float, as_json: bool) -> None:
    suite, rival = evaluation.prepared.suite, evaluation.rival
    sides = [[rows[number] for number in sorted(rows)] for rows in evaluation.rows]
    unit = f"frags per {suite.per_minutes:g} minutes"
    _warn([row for rows in sides for row in rows])
    contest, sentence = _face_to_face(sides[0]) if rival else _side_by_side(evaluation)
    if as_json:
        ours, *others = (
            _as_json(player, rows, suite.per_minutes)
            for player, rows in zip(evaluation.players, sides, strict=True)
        )
        heading = {
            "suite": suite.name,
            "unit": unit,
            "mode": "lockstep" if evaluation.lag_tics else "real",
            "lag_tics": evaluation.lag_tics,
            "seed": seed,
            "wall_minutes": wall_minutes,
        }
        result = {**heading, **ours, "void": evaluation.void}
        if others or rival:
            result |= {"rival": _identity(rival)} if rival else {"against": others[0]}
        terminal.print_json(result | contest)
        return
    mode = "LOCKSTEP, not real matches" if evaluation.lag_tics else "real matches"
    places = ("The first: ", "The second: ") if len(sides) == 2 else ("",)
    for place, player, rows in zip(places, evaluation.players, sides, strict=True):
        terminal.print_text(f"{place}{suite.name}, {_describe(player)}: {unit} ({mode})")
        _print_table(rows, suite.per_minutes)
        _print_ledger(Summary.of(rows, suite.per_minutes), player.profile.combo_names)
        _print_overloaded(rows)
    if rival:
        terminal.print_text(f"The rival: {_describe(rival)}")
    if sentence:
        terminal.print_text(sentence)


def _side_by_side(evaluation: Evaluation) -> tuple[dict[str, Any], str]:
    """Return a comparison's keys for JSON, and its sentence."""
    if len(evaluation.players) == 1:
        return {}, ""
    keys, ending = _verdict(evaluation.differences, evaluation.difference, "pairs with --all-pairs")
    sentence = f"The first against the second: {keys['verdict']} after {keys['pairs']} pairs"
    return keys, sentence + ending


def _face_to_face(rows: list[MatchRow]) -> tuple[dict[str, Any], str]:
    ours, theirs = [row.frags for row in rows], [row.rival_frags or 0 for row in rows]
    leads = [own - other for own, other in zip(ours, theirs, strict=True)]
    keys, ending = _verdict(leads, statistics.estimate(leads), "matches")
    ratio = statistics.ratio_estimate(ours, theirs)
    keys |= {"frags": sum(ours), "rival_frags": sum(theirs), "ratio": ratio and asdict(ratio)}
    sentence = f"Face to face: {sum(ours)} frags to {sum(theirs)}"
    sentence += f", a ratio of {ratio:.2f}" if ratio else ""
    return keys, f"{sentence}: {keys['verdict']} after {len(rows)} matches{ending}"


def _verdict(
    differences: list[float] | list[int], difference: statistics.Estimate | None, counted: str
) -> tuple[dict[str, Any], str]:
    verdict = statistics.verdict(difference)
    needed = statistics.count_needed(differences) if verdict == "undecided" else None
    keys = {
        "pairs": len(differences),
        "difference": difference and asdict(difference),
        "verdict": verdict,
        "pairs_needed": needed,
    }
    ending = f", with a difference of {difference}" if difference else ""
    if difference and difference.low is None:
        ending += " and too few for an interval"
    if needed:
        ending += f". A difference of that size needs about {needed} {counted}"
    return keys, ending


def _identity(player: AgentSpec | Command) -> dict[str, object]:
    if isinstance(player, Command):
        return {"command": player.words}
    return {"profile": player.profile_name, "skill": player.skill, "models": player.model_hashes}


def _describe(player: AgentSpec | Command) -> str:
    if isinstance(player, Command):
        return shlex.join(player.words)
    folders = " and ".join(dict.fromkeys(str(path.parent) for path in player.model_files))
    return f"{player.source} at {player.skill} skill, with the models in {folders}"


def _as_json(player: AgentSpec, rows: list[MatchRow], per_minutes: float) -> dict[str, object]:
    return {
        **_identity(player),
        **asdict(Summary.of(rows, per_minutes)),
        "maps": {name: asdict(one) for name, one in by_map(rows, per_minutes).items()},
        "matches": [asdict(row) for row in rows],
    }


def _print_table(rows: list[MatchRow], per_minutes: float) -> None:
    summaries = {**by_map(rows, per_minutes), "all": Summary.of(rows, per_minutes)}
    face_to_face = rows[0].rival_frags is not None
    last = "rival" if face_to_face else "x bot"
    terminal.print_table(
        ("map", "n", "score (95%)", "worst", "deaths", "suicides", "hits", "won", last),
        [
            (
                *(name, one.count, one.score, f"{one.worst:.1f}", f"{one.deaths:.1f}"),
                *(f"{one.suicides:.1f}", f"{one.hits:.0f}", f"{one.won:.0%}"),
                _rounded(one.rival_score, 1)
                if face_to_face
                else _rounded(one.ratio_to_best_bot, 2),
            )
            for name, one in summaries.items()
        ],
    )


def _rounded(value: float | None, digits: int) -> str | None:
    return None if value is None else f"{value:.{digits}f}"


def _print_ledger(summary: Summary, combo_names: tuple[str, ...]) -> None:
    for name in combo_names:  # One that never ran is worth showing too.
        summary.ledger["combos"].setdefault(name, 0.0)
    for heading, entries in summary.ledger.items():
        form = {"time": ".0%", "combos": ".1%"}.get(heading, ".1f")
        parts = (f"{name} {value:{form}}" for name, value in entries.items())
        terminal.print_text(f"{heading.replace('_', ' ')}: {', '.join(parts) or 'none'}")


def _print_overloaded(rows: list[MatchRow]) -> None:
    """One such match hides in the mean of many, so they are named, the worst first."""
    if found := [row for row in rows if row.missed_share > MISSED_SHARE]:
        worst = sorted(found, key=lambda row: -row.missed_share)[:MOST_NAMED_MATCHES]
        terminal.print_text(
            f"overloaded: {len(found)} of {len(rows)} matches missed over {MISSED_SHARE:.0%} of "
            f"their tics ({', '.join(f'{row.map} {row.missed_share:.0%}' for row in worst)}), "
            "which costs frags. Use fewer --workers, or a quieter machine"
        )


def _warn(rows: list[MatchRow]) -> None:
    for row in rows:
        if row.forfeit:
            log.warning("a match on %s was forfeited, and counts: %s", row.map, row.forfeit)
    if missed := sum(row.missed_tics for row in rows):
        tics = sum(row.tics for row in rows)
        log.warning("%d of %d tics were missed (%.2f%%)", missed, tics, 100 * missed / tics)
