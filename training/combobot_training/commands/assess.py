"""`bot assess`."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

from typer import Option

from combobot.arena.jobs.executor import open_executor
from combobot.support import options, terminal
from combobot.support.extras import require_extra
from combobot_training.commands.shared import Maps


def assess(
    suite: Annotated[
        str | None, Option(help="Whose maps. Default: validation.", metavar="S")
    ] = None,
    wads: options.SuiteWad = None,
    more: options.MoreFiles = None,
    iwad: options.IwadFile = None,
    map_names: Maps = None,
    models: options.Models = None,
    out: Annotated[Path, Option(help="For the test set and the pictures.", metavar="DIR")] = Path(
        "assessment"
    ),
    enemies: Annotated[
        int, Option(min=1, max=10**5, help="The test set holds at least so many.", metavar="N")
    ] = 2000,
    minutes: Annotated[
        float, Option(help="Of play on each map, to count false enemies.", metavar="X")
    ] = 2.0,
    device: options.DeviceName = "auto",
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Score the detector, the tracker and the depth network."""
    require_extra("train")
    from combobot.agent.spec import AgentSpec
    from combobot.arena.evaluation.suites import PreparedSuite
    from combobot_training.vision.assessment.assess import assess as figures_of

    player = AgentSpec.checked("champion", models, device)
    with tempfile.TemporaryDirectory() as scratch, open_executor(workers, None) as executor:
        wad = options.last_wad(wads)
        course = PreparedSuite.prepare(suite, wad, iwad, map_names or (), Path(scratch), more or ())
        figures = figures_of(course, player, enemies, minutes, out, executor)
    result = {"suite": course.suite.name, "out": str(out), **figures}
    terminal.print_result(as_json, result, (course.suite.name, ""), _flattened(figures))


def _flattened(figures: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in figures.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}: ")
        else:
            yield prefix + name, f"{value:.4g}" if isinstance(value, float) else value
