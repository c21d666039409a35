"""`bot bench`."""

import math
import tempfile
import time
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from combobot.support import options, terminal
from combobot.support.errors import BadInput, CheckFailed
from combobot.support.extras import require_extra


def bench(
    profile: options.ProfileName = None,
    models: options.Models = None,
    device: options.DeviceName = "auto",
    suite: Annotated[
        str | None, Option(help="Play on this suite's maps, by its rules.", metavar="S")
    ] = None,
    wads: options.SuiteWad = None,
    tics: Annotated[int, Option(min=10, max=21_000, help="Frames to time.", metavar="N")] = 700,
    fail_over_ms: Annotated[
        float | None, Option(help="Exit with 1 if the paced tick's p99 is slower.", metavar="X")
    ] = None,
    peers: Annotated[
        bool, Option("--peers", help="Also time networks of other bots' shapes (extra `train`).")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Time the whole tick, from frame to controls."""
    from combobot.agent.spec import AgentSpec
    from combobot.arena.evaluation.suites import PreparedSuite
    from combobot.engine.process.parent import call_in_child
    from combobot.engine.setup import MAX_MINUTES, GameFiles, Rules, Setup
    from combobot.tools.bench import measure, record_game, write_peers

    if fail_over_ms is not None and not 0 < fail_over_ms < math.inf:
        raise BadInput(f"--fail-over-ms must be a positive number, not {fail_over_ms:g}")
    if peers:
        require_extra("train")
    player = AgentSpec.checked(profile, models, device)
    with tempfile.TemporaryDirectory(prefix="combobot-") as scratch, terminal.status_line() as show:
        if suite or wads:
            course = PreparedSuite.prepare(suite, options.last_wad(wads), None, (), Path(scratch))
            setups = [course.setup(n, 0, MAX_MINUTES) for n in range(len(course.suite.maps))]
        else:
            files, rules = GameFiles.checked(), Rules(MAX_MINUTES, respawn_delay_s=1)
            setups = [Setup(files, files.require_map(None), rules, seed=0)]
        games = []
        for number, setup in enumerate(setups[:tics]):
            show(f"recording a game on {setup.map}")
            share, path = len(range(number, tics, len(setups))), Path(scratch, f"{number}.frames")
            games.append(call_in_child(record_game, setup, player, share, path))
        written = {}
        if peers:
            show("building the peers")
            written = call_in_child(write_peers, Path(scratch))
        show("timing")
        result = call_in_child(measure, player, games, time.time(), written)
    if as_json:
        terminal.print_json(result)
    else:
        _print(result)
    if fail_over_ms is not None and (p99 := result["tick_ms"]["p99"]) > fail_over_ms:
        raise CheckFailed(f"the tick's p99 is {p99:.2f} ms, over the limit of {fail_over_ms:g}")


def _print(result: dict[str, Any]) -> None:
    def figures(spread: dict[str, float]) -> list[str]:
        return [f"{spread[key]:.2f}" for key in ("mean", "p50", "p99", "max")]

    paced, flat = (
        {**run["stages"], "tick": run["tick_ms"]} for run in (result, result["flat_out"])
    )
    terminal.print_table(
        ("ms", "at 35 Hz: mean", "p50", "p99", "max", "flat out: mean", "p50", "p99", "max"),
        [(stage, *figures(paced[stage]), *figures(flat[stage])) for stage in paced],
    )
    terminal.print_text(
        f"{result['flat_out']['frames_per_s']:.0f} frames a second flat out, on "
        f"{result['threads']} thread{'s' * (result['threads'] != 1)} of {result['provider']}"
        f"{' in int8' * result['int8']}. "
        f"Start-up {result['startup_s']:.2f} s, memory {result['memory_mb']} MB."
    )
    if peers := dict(result.get("peers", {})):
        rate = peers.pop("matrix_multiply")["gflop_per_s"]
        terminal.print_table(
            ("peer, flat out", "mean", "p50", "p99", "max", "times our tick", "at 35 Hz: p50"),
            [
                (
                    name,
                    *figures(p),
                    f"{p['mean'] / flat['tick']['mean']:.2f}",
                    f"{p['paced_p50']:.2f}",
                )
                for name, p in peers.items()
            ],
        )
        terminal.print_text(
            f"Matrices multiply at {rate:.0f} GFLOP/s, so in floating point the "
            f"{result['gflop']:.2f} GFLOP of a whole look take at least "
            f"{1000 * result['gflop'] / rate:.2f} ms."
        )
    verdict = result["verdict"]
    terminal.print_text(f"{'Fast enough' if verdict['ok'] else 'Too slow'}: {verdict['summary']}.")
    if verdict["fix"]:
        terminal.print_text(f"To fix it, {verdict['fix']}.")
