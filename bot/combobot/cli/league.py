"""`bot league`."""

import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from combobot.arena.jobs.executor import Executor, open_executor
from combobot.arena.match.overview import check_length
from combobot.support import options, terminal
from combobot.support.errors import BadInput, EngineLost

if TYPE_CHECKING:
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
    overview: Annotated[
        bool, Option("--overview", help="Save a page that plays each match from above.")
    ] = False,
    replay_forfeits: Annotated[
        list[str] | None,
        Option(help="Play the matches that this entrant forfeited again.", metavar="NAME"),
    ] = None,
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
    from combobot.arena.league.store import check_store, open_store, resumed

    folder = out or file.with_name(f"{file.stem}-results")
    plan = resumed(League.read(file), folder)
    if overview:
        check_length(plan.rules.minutes)
    for name in replay_forfeits or ():
        if name not in plan.entrants:
            raise BadInput(f"no entrant is called {name!r}: {file} has {', '.join(plan.entrants)}")
    for name, first_round in plan.late_entrants.items():
        if first_round > plan.settings.rounds:
            log.warning("%s entered late: raise `rounds` to %d for it to play", name, first_round)
    if check:
        check_store(folder, plan)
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
        open_store(folder, plan) as store,
        open_executor(workers, cluster, per_core) as executor,
    ):
        try:
            void = _play(plan, store, executor, set(replay_forfeits or ()), overview)
        finally:
            _print(write_reports(plan, store), store.folder, as_json)
    if void:
        raise EngineLost(f"{void} of the matches lost their host: run the league again for those")


def _play(
    plan: "League", store: "Store", executor: Executor, mended: set[str], overview: bool
) -> int:
    """Play the matches that the store lacks or `mended` forfeited. Return how many were void."""
    from combobot.arena.league.schedule import match_count, play_scheduled, schedule
    from combobot.arena.league.store import save_match

    void, planned = 0, match_count(plan)
    done = {
        number
        for number, result in store.results(planned)
        if not any(player.forfeit and player.name in mended for player in result.players)
    }
    to_play = (match for match in schedule(plan) if match.number not in done)
    with terminal.progress_bar("matches", planned, len(done)) as advance:
        for outcome in executor.run(partial(play_scheduled, with_overview=overview), to_play):
            title = f"match {outcome.spec.number + 1}"
            if outcome.error is None:
                save_match(store, outcome.spec.number, outcome.value, outcome.folder)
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
