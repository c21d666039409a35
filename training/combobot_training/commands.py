"""`bot collect` and `bot train`. Importing this loads no torch."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from combobot.cli import options, terminal
from combobot.cli.extras import open_executor, require_extra

if TYPE_CHECKING:
    from combobot_training.checkpoint import Checkpoint

app = Typer()
train = Typer(help="Train a network. Run the same command again to resume.")
app.add_typer(train, name="train")

DATA = Path("data")
RUNS = Path("runs")

Wads = Annotated[
    list[Path] | None,
    Option(help="Repeatable. Default: the training maps that are installed.", metavar="F"),
]
Maps = Annotated[list[str] | None, Option("--map", help="Only this; repeatable.", metavar="M")]
Data = Annotated[Path, Option(help="The output of `bot collect`.", metavar="DIR")]
Out = Annotated[Path, Option(help="Where the checkpoint goes.", metavar="DIR")]
Steps = Annotated[int, Option(min=1, help="Batches to train on.", metavar="N")]
Init = Annotated[Path | None, Option(help="Start from this checkpoint's weights.", metavar="F")]
Threads = Annotated[
    int | None, Option(min=1, max=1024, help="Torch's threads. Default: one a core.", metavar="N")
]


@app.command()
def collect(
    wad: Wads = None,
    iwad: options.IwadFile = None,
    map_names: Maps = None,
    frames: Annotated[int, Option(min=1, max=10**6, help="For each map.", metavar="N")] = 1000,
    out: Annotated[Path, Option(help="The data set's folder.", metavar="DIR")] = DATA,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Record engine-labelled frames from deathmatches."""
    require_extra("train")
    from combobot.world.files import make_folder
    from combobot_training.data import collect as collecting
    from combobot_training.data.maps import default_wads, training_maps
    from combobot_training.data.shard import describe, open_shards

    with tempfile.TemporaryDirectory() as scratch, open_executor(workers, cluster) as executor:
        wads = wad or default_wads(deathmatch_only=False)
        maps = training_maps(wads, map_names or (), iwad, Path(scratch))
        recordings = list(collecting.plan(maps, frames, seed))
        crashed = collecting.collect(recordings, make_folder(out), executor)
    splits = dict(zip(("train", "check"), map(describe, open_shards(out)), strict=True))
    if as_json:
        terminal.print_json({"out": str(out), **splits, "crashed": crashed})
    else:
        rows = [(name, split["maps"], split["frames"]) for name, split in splits.items()]
        terminal.print_table(("split", "maps", "frames"), rows)


@train.command()
def detector(
    data: Data = DATA,
    out: Out = RUNS,
    steps: Steps = 20_000,
    seed: options.Seed = 0,
    init: Init = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    as_json: options.Json = False,
) -> None:
    """RPNmini, which finds enemies."""
    require_extra("train")
    from combobot_training.detector.train import DetectorSettings, train_detector
    from combobot_training.run import Run

    run = Run.prepare(out, device, threads, init)
    _print(train_detector(data, DetectorSettings(steps, seed), run), out, as_json)


@train.command()
def depth(
    data: Data = DATA,
    out: Out = RUNS,
    steps: Steps = 8000,
    seed: options.Seed = 0,
    init: Init = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    as_json: options.Json = False,
) -> None:
    """The 3 x 6 grid of mean depth."""
    require_extra("train")
    from combobot_training.depth.train import DepthSettings, train_depth
    from combobot_training.run import Run

    run = Run.prepare(out, device, threads, init)
    _print(train_depth(data, DepthSettings(steps, seed), run), out, as_json)


@train.command()
def supervisor(
    wad: Wads = None,
    iwad: options.IwadFile = None,
    map_names: Maps = None,
    out: Out = RUNS,
    games: Annotated[int, Option(min=1, help="Games to learn from.", metavar="N")] = 54,
    minutes: options.Minutes = 5.0,
    updates: Annotated[int, Option(min=1, help="After each game.", metavar="N")] = 150,
    seed: options.Seed = 0,
    init: Init = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """The recurrent Q-network that chooses Combo-Actions."""
    require_extra("train")
    from combobot_training.data.maps import default_wads, training_maps
    from combobot_training.drqn.train import SupervisorSettings, train_supervisor
    from combobot_training.run import Run

    settings = SupervisorSettings(games, seed, minutes, updates_per_game=updates)
    run = Run.prepare(out, device, threads, init)
    with tempfile.TemporaryDirectory() as scratch, open_executor(workers, None) as executor:
        wads = wad or default_wads(deathmatch_only=True)
        maps = training_maps(wads, map_names or (), iwad, Path(scratch))
        _print(train_supervisor(maps, settings, run, executor), out, as_json)


def _print(checkpoint: "Checkpoint", out: Path, as_json: bool) -> None:
    from combobot_training.checkpoint import checkpoint_path

    path = str(checkpoint_path(out, checkpoint.network))
    if as_json:
        terminal.print_json({"checkpoint": path, "metrics": checkpoint.metrics})
    else:
        rows = [(name, f"{value:.6g}") for name, value in checkpoint.metrics.items()]
        terminal.print_table((path, ""), rows)
