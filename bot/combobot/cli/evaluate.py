"""`bot eval`."""

import logging
import tempfile
import time
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from combobot.arena.jobs.executor import open_executor
from combobot.cli import center
from combobot.support import options, terminal
from combobot.support.errors import BadInput, EngineLost

if TYPE_CHECKING:
    from combobot.agent.spec import AgentSpec
    from combobot.arena.evaluation.suites import Suite
    from combobot.arena.evaluation.summary import MatchRow
    from combobot.arena.evaluation.trials import Evaluation

log = logging.getLogger(__name__)

REAL_MATCHES_PER_CORE = 2
MOST_PAIRS = 60


def evaluate(
    suite: Annotated[
        str | None,
        Option(
            help="validation (the default), unknown, rockets, dwango, duel or center.", metavar="S"
        ),
    ] = None,
    wads: options.SuiteWad = None,
    more: options.MoreFiles = None,
    iwad: options.IwadFile = None,
    map_names: Annotated[
        list[str] | None, Option("--map", help="Of your own WAD; repeatable.", metavar="M")
    ] = None,
    profile: options.ProfileName = None,
    skill: options.SkillName = options.Skill.FULL,
    models: options.Models = None,
    against_profile: Annotated[
        str | None, Option(help="Compare with this profile.", metavar="P")
    ] = None,
    against_skill: Annotated[
        options.Skill | None, Option(case_sensitive=False, help="Compare with this skill.")
    ] = None,
    against_models: Annotated[
        Path | None, Option(help="Compare with these models.", metavar="DIR")
    ] = None,
    matches: Annotated[
        int | None,
        Option(
            min=1,
            max=10**5,
            help="Default: the suite's. Comparing: the most pairs, 60.",
            metavar="N",
        ),
    ] = None,
    all_pairs: Annotated[
        bool, Option("--all-pairs", help="Never stop a comparison early, for a narrower interval.")
    ] = False,
    minutes: Annotated[float | None, Option(help="Default: the suite's.", metavar="X")] = None,
    lockstep: Annotated[
        bool, Option("--lockstep", help="Fast, repeatable games for tuning; not real matches.")
    ] = False,
    lag: Annotated[
        int | None,
        Option(min=1, max=35, help="Tics of lag in lockstep: 1 is none. Default: 3.", metavar="N"),
    ] = None,
    seed: options.Seed = 0,
    device: options.DeviceName = options.Device.AUTO,
    workers: Annotated[
        int | None,
        Option(
            min=1, max=1024, help="Matches at once. Default: 2 a core, 1 in lockstep.", metavar="N"
        ),
    ] = None,
    cluster: options.Cluster = None,
    out: Annotated[
        Path | None, Option(help="Save each match here as it ends, and resume.", metavar="DIR")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Measure strength, or compare two profiles, skills or model folders."""
    from combobot.agent.spec import AgentSpec
    from combobot.arena.evaluation.suites import PreparedSuite
    from combobot.arena.evaluation.trials import Evaluation
    from combobot.arena.store import open_results
    from combobot.lockstep.lag import REAL_LAG_TICS

    wad = options.last_wad(wads)
    compares = any((against_profile, against_skill, against_models))
    if all_pairs and not compares:
        raise BadInput("--all-pairs goes with one of the --against options")
    if (suite or "").lower() == center.NAME:
        others = (wad, more, iwad, map_names, profile, minutes, lag, out)
        if compares or skill != options.Skill.FULL or any(value is not None for value in others):
            raise BadInput(
                "the center suite takes no maps, profile, skill, comparison, minutes, lag or --out"
            )
        with open_executor(workers, cluster) as executor:
            return center.evaluate(models, device.value, matches, seed, executor, as_json)
    if lag is not None and not lockstep:
        raise BadInput("--lag goes with --lockstep: a real match has its own")
    players = [AgentSpec.checked(profile, models, device.value, skill)]
    if compares:
        rival = against_profile or profile, against_models or models
        players.append(AgentSpec.checked(*rival, device.value, against_skill or skill))
    lag_tics = (lag or REAL_LAG_TICS) if lockstep else None
    with tempfile.TemporaryDirectory(prefix="combobot-") as scratch:
        prepared = PreparedSuite.prepare(
            suite, wad, iwad, map_names or (), Path(scratch), more or ()
        )
        count = matches or (MOST_PAIRS if len(players) == 2 else prepared.suite.matches)
        evaluation, started = Evaluation(prepared, players, lag_tics, all_pairs), time.monotonic()
        try:
            with (
                open_results(out, "eval", evaluation.terms(seed, minutes))
                if out
                else nullcontext() as store,
                open_executor(
                    workers, cluster, 1 if lockstep else REAL_MATCHES_PER_CORE
                ) as executor,
                terminal.progress_bar(prepared.suite.name, count * len(players)) as advance,
            ):
                evaluation.run(count, seed, minutes, executor, advance, store)
        finally:
            if all(evaluation.rows):
                heading = {
                    "suite": prepared.suite.name,
                    "unit": f"frags per {prepared.suite.per_minutes:g} minutes",
                    "mode": "lockstep" if lockstep else "real",
                    "lag_tics": lag_tics,
                    "seed": seed,
                    "wall_minutes": (time.monotonic() - started) / 60,
                }
                _print(heading, prepared.suite, evaluation, players, as_json)
    if evaluation.void:
        raise EngineLost(f"{len(evaluation.void)} of the matches lost their engine, and are void")
    return None


def _print(
    heading: dict[str, Any],
    suite: "Suite",
    evaluation: "Evaluation",
    players: list["AgentSpec"],
    as_json: bool,
) -> None:
    from combobot.arena.evaluation.statistics import verdict

    sides = [[rows[number] for number in sorted(rows)] for rows in evaluation.rows]
    _warn([row for rows in sides for row in rows])
    difference = evaluation.difference
    if as_json:
        ours, *others = (_as_json(p, rows, suite) for p, rows in zip(players, sides, strict=True))
        result = {**heading, **ours, "void": evaluation.void}
        if others:
            result |= {
                "against": others[0],
                "pairs": evaluation.pairs,
                "difference": difference and asdict(difference),
                "verdict": verdict(difference) if difference else "undecided",
            }
        terminal.print_json(result)
        return
    mode = "real matches" if heading["mode"] == "real" else "LOCKSTEP, not real matches"
    for player, rows in zip(players, sides, strict=True):
        who = f"{player.profile_name} at {player.skill} skill"
        terminal.print_text(f"{suite.name}, {who}: {heading['unit']} ({mode})")
        _print_table(rows, suite)
        _print_ledger(rows, suite, player.profile.combo_names)
    if difference is not None:
        terminal.print_text(
            f"The first against the second: {verdict(difference)} after {evaluation.pairs} pairs, "
            f"with a difference of {difference}"
        )


def _as_json(player: "AgentSpec", rows: list["MatchRow"], suite: "Suite") -> dict[str, object]:
    from combobot.arena.evaluation.summary import Summary, by_map

    return {
        "profile": player.profile_name,
        "skill": player.skill,
        "models": player.model_hashes,
        **asdict(Summary.of(rows, suite.per_minutes)),
        "maps": {name: asdict(one) for name, one in by_map(rows, suite.per_minutes).items()},
        "matches": [asdict(row) for row in rows],
    }


def _print_table(rows: list["MatchRow"], suite: "Suite") -> None:
    from combobot.arena.evaluation.summary import Summary, by_map

    summaries = {**by_map(rows, suite.per_minutes), "all": Summary.of(rows, suite.per_minutes)}
    terminal.print_table(
        ("map", "n", "score (95%)", "worst", "deaths", "suicides", "hits", "won", "x bot"),
        [
            (
                *(name, one.count, one.score, f"{one.worst:.1f}", f"{one.deaths:.1f}"),
                *(f"{one.suicides:.1f}", f"{one.hits:.0f}", f"{one.won:.0%}"),
                None if one.ratio_to_best_bot is None else f"{one.ratio_to_best_bot:.2f}",
            )
            for name, one in summaries.items()
        ],
    )


def _print_ledger(rows: list["MatchRow"], suite: "Suite", combo_names: tuple[str, ...]) -> None:
    from combobot.arena.evaluation.summary import Summary

    ledger = Summary.of(rows, suite.per_minutes).ledger
    for name in combo_names:  # One that never ran is worth showing too.
        ledger["combos"].setdefault(name, 0.0)
    for heading, entries in ledger.items():
        form = {"time": ".0%", "combos": ".1%"}.get(heading, ".1f")
        parts = (f"{name} {value:{form}}" for name, value in entries.items())
        terminal.print_text(f"{heading}: {', '.join(parts)}")


def _warn(rows: list["MatchRow"]) -> None:
    for row in rows:
        if row.forfeit:
            log.warning("a match on %s was forfeited, and counts: %s", row.map, row.forfeit)
    missed, tics = sum(row.missed_tics for row in rows), sum(row.tics for row in rows)
    if missed:
        advice = ": use fewer --workers, or a quieter machine" if missed > tics / 100 else ""
        log.warning(
            "%d of %d tics were missed (%.2f%%)%s", missed, tics, 100 * missed / tics, advice
        )
