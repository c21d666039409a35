"""`bot collect`."""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Option

from combobot.arena.jobs.executor import open_executor
from combobot.support import options, terminal
from combobot.support.extras import require_extra
from combobot_training.commands.shared import DATA, EvaluationMaps, Maps, Wads


def collect(
    wad: Wads = None,
    more: options.MoreFiles = None,
    iwad: options.IwadFile = None,
    map_names: Maps = None,
    frames: Annotated[int, Option(min=1, max=10**6, help="For each map.", metavar="N")] = 500,
    models: Annotated[
        Path | None,
        Option(help="Record the agent's own play from pixels, with these models.", metavar="DIR"),
    ] = None,
    plain: Annotated[
        bool, Option("--plain", help="Play the maps as they are, with no other textures or light.")
    ] = False,
    evaluation_maps: EvaluationMaps = False,
    out: Annotated[Path, Option(help="The data set's folder.", metavar="DIR")] = DATA,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Record engine-labelled frames from deathmatches."""
    require_extra("train")
    from combobot.agent.spec import AgentSpec
    from combobot.support.files import make_folder
    from combobot_training.common.maps import default_wads, training_maps
    from combobot_training.vision.data import collect as collecting
    from combobot_training.vision.data.shard import describe, open_shards

    with tempfile.TemporaryDirectory() as scratch, open_executor(workers, cluster) as executor:
        player = AgentSpec.checked("champion", models, "cpu") if models else None
        wads = wad or default_wads(deathmatch_only=player is not None)
        holding_out = not (wad and evaluation_maps)
        maps = training_maps(wads, map_names or (), iwad, Path(scratch), more or (), holding_out)
        recordings = list(collecting.plan(maps, frames, seed, player, remix=not plain))
        crashed = collecting.collect(recordings, make_folder(out), executor)
    splits = dict(zip(("train", "check"), map(describe, open_shards(out)), strict=True))
    result = {"out": str(out), **splits, "crashed": crashed}
    rows = [(name, split["maps"], split["frames"]) for name, split in splits.items()]
    terminal.print_result(as_json, result, ("split", "maps", "frames"), rows)
