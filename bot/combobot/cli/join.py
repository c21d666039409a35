"""`bot join`."""

import logging
import sys
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from combobot import __version__
from combobot.cli import scores
from combobot.engine.process.parent import Tap
from combobot.support import options, terminal
from combobot.support.errors import BadInput, CombobotError
from combobot.support.files import sha256

if TYPE_CHECKING:
    from combobot.client.messages import JoinRequest
    from combobot.client.report import Report

log = logging.getLogger(__name__)

FIRST_PAUSE_S = 1.0
LONGEST_PAUSE_S = 16.0


def join(
    host: Annotated[
        str | None,
        Option(help="Default: the one in ./_vizdoom.cfg, else localhost.", metavar="H[:PORT]"),
    ] = None,
    wad: options.WadOption = None,
    more: options.MoreFiles = None,
    iwad: options.IwadFile = None,
    name: Annotated[str | None, Option(help="On the scoreboard.", metavar="N")] = None,
    colour: options.Colour = None,
    team: Annotated[
        str | None,
        Option(help="In team play: 0 (blue), 1 (red), 2 (green) or 3 (gold).", metavar="N"),
    ] = None,
    episodes: Annotated[
        int | None, Option(help="How many the host plays in a row. Default: 1.", metavar="N")
    ] = None,
    ticrate: Annotated[
        int | None, Option(help="The host's tics a second. Default: 35.", metavar="N")
    ] = None,
    sync: Annotated[
        bool | None, Option("--sync/--async", help="Whether the host waits for every player.")
    ] = None,
    low_lag: Annotated[
        bool | None,
        Option(
            "--low-lag/--no-low-lag",
            help="Keep our engine's clock just ahead of the host's. Default: on.",
        ),
    ] = None,
    profile: options.ProfileName = None,
    skill: Annotated[
        options.Skill | None, Option(case_sensitive=False, help="Default: full.")
    ] = None,
    models: options.Models = None,
    device: Annotated[
        options.Device | None, Option(case_sensitive=False, help="Default: auto.")
    ] = None,
    timeout: Annotated[
        float | None, Option(help="Seconds to wait for the match. Default: 300.", metavar="S")
    ] = None,
    forever: Annotated[
        bool | None, Option("--forever/--once", help="Rejoin after every match or failure.")
    ] = None,
    config: Annotated[
        Path | None, Option(help="A TOML file of settings. Default: ./combobot.toml.", metavar="F")
    ] = None,
    heartbeat: Annotated[
        Path | None, Option(help="Touch this file while alive, for a health check.", metavar="F")
    ] = None,
    video: options.VideoFile = None,
    record: options.RecordFile = None,
    watch: options.Watch = False,
    as_json: options.Json = False,
) -> None:
    """Enter a deathmatch."""
    from combobot.cli.settings import JoinSettings

    flags = {
        **{"host": host, "wad": options.last_wad(wad), "file": more or None, "iwad": iwad},
        **{"name": name, "color": colour, "team": team, "profile": profile},
        **{"episodes": episodes, "ticrate": ticrate, "sync": sync, "low_lag": low_lag},
        **{"models": models, "device": device, "timeout": timeout, "forever": forever},
        **{"skill": skill, "heartbeat": heartbeat},
    }
    settings = JoinSettings.gather(flags, config)
    request = settings.request()
    if (settings.forever or settings.episodes > 1) and (video or record):
        flag = "--forever" if settings.forever else "--episodes"
        raise BadInput(f"--video and --record keep one match, so they do not go with {flag}")
    with scores.outputs(video, record, watch) as viewer:
        failure = _play(request, viewer, settings.touch_heartbeat, as_json, introduce=True)
        pause_s = FIRST_PAUSE_S
        while settings.forever:
            if failure is not None:
                log.warning("%s", failure)
            log.info("rejoining in %g s", pause_s)
            time.sleep(pause_s)
            failure = _play(request, viewer, settings.touch_heartbeat, as_json, introduce=False)
            pause_s = FIRST_PAUSE_S if failure is None else min(2 * pause_s, LONGEST_PAUSE_S)
        if failure is not None:
            raise failure


def _play(
    request: "JoinRequest",
    viewer: Tap | None,
    touch_heartbeat: Callable[[], None],
    as_json: bool,
    introduce: bool,
) -> CombobotError | None:
    """Join a host once. Each episode's result is printed however it ends, unless input was bad."""
    from combobot.client.watchdog import Client

    client = Client(request, viewer)
    try:
        with closing(client), terminal.status_line() as show:
            while not (client.loaded or client.ended):
                client.poll(0.2)
            if introduce:
                _introduce(request, client.report.provider)
            waiting = f"waiting up to {request.timeout_s:g} s for a match at {request.address}"
            log.info("%s", waiting)
            while not client.ended:
                show(_live_text(client.report) if client.joined else waiting)
                touch_heartbeat()
                client.poll(0.2)
                while client.earlier_episodes:
                    _print(client.earlier_episodes.pop(0), as_json)
    finally:
        if not isinstance(sys.exception(), BadInput):
            for report in (*client.earlier_episodes, client.report):
                _print(report, as_json)
    return client.failure


def _introduce(request: "JoinRequest", provider: str) -> None:
    log.info(
        "combobot %s, profile %s, ViZDoom %s, %s",
        *(__version__, request.player.profile_name, version("vizdoom"), provider),
    )
    for path in (*request.files.paths, *request.player.model_files):
        log.info("sha256 %s  %s", sha256(path), path.name)


def _live_text(report: "Report") -> str:
    return (
        f"{scores.clock(report.tics)}  frags {report.frags}  deaths {report.deaths}  "
        f"tick {report.tick_ms.p50:.1f} ms  missed {report.missed_tics}"
    )


def _print(report: "Report", as_json: bool) -> None:
    if as_json:
        terminal.print_json(asdict(report))
    elif report.tics:
        missed = f"{report.missed_tics}/{report.tics}"
        terminal.print_table(
            ("player", "frags", "deaths", "missed tics", "tick p99 ms", "ended"),
            [(report.name, report.frags, report.deaths, missed, report.tick_ms.p99, report.ended)],
        )
        scores.print_ledger(report)
