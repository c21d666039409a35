"""`bot league`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from combobot.arena.jobs.executor import open_executor
from combobot.support import options, terminal
from combobot.support.errors import EngineLost

if TYPE_CHECKING:
    from combobot.arena.jobs.executor import Executor
    from combobot.arena.league.file import League
    from combobot.arena.store import Store

log = logging.getLogger(__name__)

PLAYERS_PER_CORE = 2


def league(
    file: Annotated[Path, Argument(help="The league, in TOML.", metavar="FILE")],
    out: Annotated[
        Path | None,
        Option(help="The results. Default: NAME-results beside the file.", metavar="DIR"),
    ] = None,
    check: Annotated[bool, Option("--check", help="Check the file, and play nothing.")] = False,
    workers: Annotated[
        int | None,
        Option(min=1, max=1024, help="Matches at once. Default: two players a core.", metavar="N"),
    ] = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Run a tournament. Run it again to resume."""
    from combobot.arena.league.file import League
    from combobot.arena.league.reports import write_reports
    from combobot.arena.league.schedule import match_count
    from combobot.arena.league.store import open_store

    plan = League.read(file)
    if check:
        about = {"name": plan.title, "planned": match_count(plan), "entrants": list(plan.entrants)}
        if as_json:
            terminal.print_json(about)
        else:
            terminal.print_text(
                f"{plan.title}: {match_count(plan)} matches of {', '.join(plan.entrants)}"
            )
        return
    joining = sum(not isinstance(plays, int) for plays in plan.entrants.values())
    per_core = PLAYERS_PER_CORE / max(1, min(joining, plan.settings.rules.players))
    with (
        open_store(out or file.with_name(f"{file.stem}-results"), plan) as store,
        open_executor(workers, cluster, per_core) as executor,
    ):
        try:
            void = _play(plan, store, executor)
        finally:
            _print(write_reports(plan, store), store.folder, as_json)
    if void:
        raise EngineLost(f"{void} of the matches lost their host: run the league again for those")


def _play(plan: "League", store: "Store", executor: "Executor") -> int:
    """Play the matches that the store lacks. Return how many were void."""
    from combobot.arena.league.schedule import match_count, play_scheduled, schedule

    void, planned = 0, match_count(plan)
    done = sum(1 for _ in store.results(planned))
    with terminal.progress_bar("matches", planned, done) as advance:
        for outcome in executor.run(
            play_scheduled, (h for h in schedule(plan) if not store.has(h.number))
        ):
            title = f"match {outcome.spec.number + 1}"
            if outcome.error is None:
                store.save(outcome.spec.number, outcome.value)
                for player in outcome.value.players:
                    if player.forfeit:
                        log.warning("%s forfeits %s: %s", player.name, title, player.forfeit)
            else:
                void += 1
                log.warning("%s is void: %s", title, outcome.error)
            advance(title)
    return void


def _print(summary: dict[str, Any], folder: Path, as_json: bool) -> None:
    if as_json:
        terminal.print_json({**summary, "out": str(folder)})
        return
    terminal.print_table(
        ("entrant", "rating", "matches", "wins", "forfeits", "frags", "deaths"),
        [
            (
                *(row["name"], f"{row['rating']:.1f} +/- {row['deviation']:.1f}"),
                *(row["matches"], row["wins"], row["forfeits"]),
                *(None if row[key] is None else f"{row[key]:.1f}" for key in ("frags", "deaths")),
            )
            for row in summary["standings"]
        ],
    )
    log.info("the report is %s", folder / "report.html")
