"""`bot tune`."""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Option

from combobot.arena.jobs.executor import open_executor
from combobot.support import options, terminal
from combobot.support.errors import BadInput
from combobot.support.extras import require_extra
from combobot_training.commands.shared import Maps, Wads


def tune(
    profile: Annotated[
        str, Option(help="A name or a .py file.", metavar="P")
    ] = "champion-scripted",
    settings: Annotated[
        list[str] | None,
        Option("--setting", help="Repeatable. Default: twelve of the champion's.", metavar="NAME"),
    ] = None,
    wad: Wads = None,
    more: options.MoreFiles = None,
    iwad: options.IwadFile = None,
    map_names: Maps = None,
    models: options.Models = None,
    generations: Annotated[int, Option(min=1, max=10**4, metavar="N")] = 27,
    population: Annotated[
        int, Option(min=4, max=1000, help="Games in a generation.", metavar="N")
    ] = 16,
    minutes: Annotated[float, Option(help="Of a game.", metavar="X")] = 1.0,
    out: Annotated[Path, Option(help="For tuned.py and the journal.", metavar="DIR")] = Path(
        "tuning"
    ),
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Search for better settings of a profile. Run the same command again to resume."""
    require_extra("tune")
    from combobot.agent.spec import AgentSpec
    from combobot_experiments import tuning
    from combobot_training.common.maps import default_wads, training_maps

    player = AgentSpec.checked(profile, models, "cpu")
    if player.source == (out / "tuned.py").absolute():
        raise BadInput(f"{profile} would be overwritten: choose another --out")
    names = dict.fromkeys(name.lower() for name in settings or tuning.DEFAULT_SETTINGS)
    search = tuning.Search(tuple(names), population, minutes, seed)
    with tempfile.TemporaryDirectory() as scratch, open_executor(workers, cluster) as executor:
        wads = wad or default_wads(deathmatch_only=True)
        maps = training_maps(wads, map_names or (), iwad, Path(scratch), more or ())
        tuned = tuning.tune(player, maps, search, generations, out, executor)
    if as_json:
        terminal.print_json({**vars(tuned), "path": str(tuned.path)})
    else:
        rows = [(name, tuned.before[name], value) for name, value in tuned.after.items()]
        terminal.print_table((str(tuned.path), "before", "after"), rows)
