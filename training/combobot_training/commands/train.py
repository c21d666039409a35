"""`bot train`."""

import tempfile
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from combobot.arena.jobs.executor import open_executor
from combobot.support import options, terminal
from combobot.support.extras import require_extra
from combobot_training.commands.shared import DATA, Assignments, EvaluationMaps, Maps, Threads, Wads

if TYPE_CHECKING:
    from combobot_training.common.checkpoint import Checkpoint

app = Typer(help="Train a network. Run the same command again to resume.")

RUNS = Path("runs")


class Preset(StrEnum):
    BEST = "best"
    PAPER = "paper"


class Size(StrEnum):
    BEST = "best"
    FAST = "fast"


class LearnerPreset(StrEnum):
    BEST = "best"
    COMBO_ACTION = "combo-action"
    SNAPSHOTS = "snapshots"


LearnerPresetName = Annotated[
    LearnerPreset, Option(case_sensitive=False, help="The shipped recipe, or either paper's.")
]
Games = Annotated[int | None, Option(min=1, help="Default: the preset's.", metavar="N")]
PresetName = Annotated[
    Preset, Option(case_sensitive=False, help="The shipped recipe, or the Combo-Action paper's.")
]
Data = Annotated[Path, Option(help="The output of `bot collect`.", metavar="DIR")]
Out = Annotated[Path, Option(help="Where the checkpoint goes.", metavar="DIR")]
Steps = Annotated[int, Option(min=1, help="Batches to train on.", metavar="N")]
BatchWorkers = Annotated[
    int | None,
    Option(
        min=0,
        max=1024,
        help="Processes that make batches. Default: with CUDA, all cores but two; else none.",
        metavar="N",
    ),
]
Init = Annotated[Path | None, Option(help="Start from this checkpoint's weights.", metavar="F")]


@app.command()
def sight(
    data: Data = DATA,
    out: Out = RUNS,
    steps: Steps = 30_000,
    preset: Annotated[
        Size, Option(case_sensitive=False, help="The default size, or that of --models fast.")
    ] = Size.BEST,
    assignments: Assignments = None,
    seed: options.Seed = 0,
    init: Init = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    as_json: options.Json = False,
) -> None:
    """The network that finds enemies, pickups, missiles and free space."""
    require_extra("train")
    from combobot_training.common.overrides import overridden
    from combobot_training.common.run import Run
    from combobot_training.vision.sight.train import PRESETS, SightSettings, train_sight

    settings = overridden(SightSettings(steps, seed, **PRESETS[preset]), assignments or ())
    _print(train_sight(data, settings, Run.prepare(out, device, threads, init)), out, as_json)


@app.command()
def space(
    init: Annotated[Path, Option(help="A sight network's checkpoint.", metavar="F")],
    data: Data = DATA,
    out: Out = RUNS,
    steps: Steps = 20_000,
    assignments: Assignments = None,
    seed: options.Seed = 0,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    as_json: options.Json = False,
) -> None:
    """Only the sight network's layers for free space. Its boxes stay as they are."""
    require_extra("train")
    from combobot_training.common.run import Run
    from combobot_training.vision.sight.space import space_settings, train_space

    settings = space_settings(init, steps, seed, assignments or ())
    _print(train_space(data, settings, Run.prepare(out, device, threads, init)), out, as_json)


@app.command()
def refiner(
    data: Data = DATA,
    out: Out = RUNS,
    steps: Steps = 20_000,
    models: Annotated[
        Path | None,
        Option(help="Holds the sight network. Default: the shipped one.", metavar="DIR"),
    ] = None,
    assignments: Assignments = None,
    seed: options.Seed = 0,
    init: Init = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    as_json: options.Json = False,
) -> None:
    """The network that takes a close look at the sight network's doubtful boxes."""
    require_extra("train")
    from combobot.agent.vision.model_files import model_path
    from combobot_training.common.run import Run
    from combobot_training.vision.refiner.train import refiner_settings, train_refiner

    sight_path = model_path(models, "sight")
    settings = refiner_settings(sight_path, steps, seed, assignments or ())
    run = Run.prepare(out, device, threads, init)
    _print(train_refiner(data, sight_path, settings, run), out, as_json)


@app.command()
def sparks(
    data: Data = DATA,
    out: Out = RUNS,
    steps: Steps = 6000,
    assignments: Assignments = None,
    seed: options.Seed = 0,
    init: Init = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    as_json: options.Json = False,
) -> None:
    """The network that tells spawn protection from its sparks."""
    require_extra("train")
    from combobot_training.common.overrides import overridden
    from combobot_training.common.run import Run
    from combobot_training.vision.sparks.train import SparksSettings, train_sparks

    settings = overridden(SparksSettings(steps, seed), assignments or ())
    _print(train_sparks(data, settings, Run.prepare(out, device, threads, init)), out, as_json)


@app.command()
def detector(
    data: Data = DATA,
    out: Out = RUNS,
    steps: Steps = 22_000,
    preset: PresetName = Preset.BEST,
    assignments: Assignments = None,
    seed: options.Seed = 0,
    init: Init = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    workers: BatchWorkers = None,
    as_json: options.Json = False,
) -> None:
    """RPNmini, which finds enemies, pickups and missiles."""
    require_extra("train")
    from combobot_training.common.overrides import overridden
    from combobot_training.common.run import Run
    from combobot_training.vision.rpnmini.detector.train import (
        PRESETS,
        DetectorSettings,
        train_detector,
    )

    settings = overridden(DetectorSettings(steps, seed, **PRESETS[preset]), assignments or ())
    run = Run.prepare(out, device, threads, init, workers)
    _print(train_detector(data, settings, run), out, as_json)


@app.command()
def depth(
    data: Data = DATA,
    out: Out = RUNS,
    steps: Steps = 10_000,
    preset: PresetName = Preset.BEST,
    assignments: Assignments = None,
    seed: options.Seed = 0,
    init: Init = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    workers: BatchWorkers = None,
    as_json: options.Json = False,
) -> None:
    """The 3 x 6 grid of mean depth, and how far one can walk."""
    require_extra("train")
    from combobot_training.common.overrides import overridden
    from combobot_training.common.run import Run
    from combobot_training.vision.rpnmini.depth.train import PRESETS, DepthSettings, train_depth

    settings = overridden(DepthSettings(steps, seed, **PRESETS[preset]), assignments or ())
    run = Run.prepare(out, device, threads, init, workers)
    _print(train_depth(data, settings, run), out, as_json)


@app.command()
def supervisor(
    profile: Annotated[
        str, Option(help="Whose Combo-Actions: paper, champion, or a .py file.", metavar="P")
    ] = "paper",
    wad: Wads = None,
    more: options.MoreFiles = None,
    iwad: options.IwadFile = None,
    map_names: Maps = None,
    out: Out = RUNS,
    games: Games = None,
    minutes: Annotated[
        float | None, Option(help="Of a game. Default: the preset's.", metavar="X")
    ] = None,
    preset: LearnerPresetName = LearnerPreset.BEST,
    assignments: Assignments = None,
    seed: options.Seed = 0,
    init: Init = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """The recurrent Q-network that chooses Combo-Actions in a deathmatch."""
    require_extra("train")
    from combobot.agent.spec import AgentSpec
    from combobot_training.common.maps import default_wads, training_maps
    from combobot_training.common.run import Run
    from combobot_training.drqn.deathmatch import Deathmatches
    from combobot_training.drqn.presets import learner_settings
    from combobot_training.drqn.train import train

    player = AgentSpec.checked(profile, device="cpu", sight_only=True)
    changes = _changes(assignments, games=games, minutes=minutes, seed=seed)
    settings = learner_settings(player.profile.network, preset, changes, out, init)
    with tempfile.TemporaryDirectory() as scratch, open_executor(workers, None) as executor:
        wads = wad or default_wads(deathmatch_only=True)
        maps = tuple(training_maps(wads, map_names or (), iwad, Path(scratch), more or ()))
        run = Run.prepare(out, device, threads, init)
        _print(train(Deathmatches(player, maps), settings, run, executor), out, as_json)


@app.command()
def ace(
    wad: Wads = None,
    more: options.MoreFiles = None,
    map_names: Maps = None,
    out: Out = RUNS,
    minutes: Annotated[float, Option(help="How long to train for.", metavar="X")] = 60.0,
    assignments: Assignments = None,
    seed: options.Seed = 0,
    init: Init = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    evaluation_maps: EvaluationMaps = False,
    as_json: options.Json = False,
) -> None:
    """The learnt player, by PPO in the sandbox. With --init and --wad, a specialist for a map."""
    require_extra("train")
    from combobot_training.ace.ppo.maps import default_ace_wads
    from combobot_training.ace.ppo.settings import ace_settings
    from combobot_training.ace.ppo.train import train_ace
    from combobot_training.common.maps import training_maps
    from combobot_training.common.run import Run, uses_cuda

    if on_gpu := uses_cuda(device):
        require_extra("train-cuda")
    changes = _changes(assignments, minutes=minutes, seed=seed)
    settings = ace_settings(changes, init, bool(wad or map_names), on_gpu)
    with tempfile.TemporaryDirectory() as scratch:
        wads = wad or default_ace_wads()
        holding_out = not (wad and evaluation_maps)
        maps = training_maps(wads, map_names or (), None, Path(scratch), more or (), holding_out)
        _print(train_ace(maps, settings, Run.prepare(out, device, threads, init)), out, as_json)


@app.command()
def drqn(
    scenario: Annotated[
        str, Option(help="A .cfg file, or the name of one of vizdoom's.", metavar="S")
    ] = "defend_the_center",
    out: Out = RUNS,
    games: Games = None,
    preset: LearnerPresetName = LearnerPreset.BEST,
    assignments: Assignments = None,
    seed: options.Seed = 0,
    init: Init = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """The same learner, with primitive actions in any ViZDoom scenario."""
    require_extra("train")
    from combobot.engine.files.scenario_file import Scenario
    from combobot_training.common.run import Run
    from combobot_training.drqn.presets import learner_settings
    from combobot_training.drqn.scenario import Episodes
    from combobot_training.drqn.train import train

    settings = learner_settings(
        "drqn", preset, _changes(assignments, games=games, seed=seed), out, init
    )
    episodes, run = Episodes(Scenario.find(scenario)), Run.prepare(out, device, threads, init)
    with open_executor(workers, None) as executor:
        _print(train(episodes, settings, run, executor), out, as_json)


def _changes(assignments: list[str] | None, **flags: float | None) -> list[str]:
    given = [f"{name}={value}" for name, value in flags.items() if value is not None]
    return [*given, *(assignments or ())]


def _print(checkpoint: "Checkpoint", out: Path, as_json: bool) -> None:
    from combobot_training.common.checkpoint import checkpoint_path

    path = str(checkpoint_path(out, checkpoint.network))
    if as_json:
        terminal.print_json({"checkpoint": path, "metrics": checkpoint.metrics})
    else:
        rows = [(name, f"{value:.6g}") for name, value in checkpoint.metrics.items()]
        terminal.print_table((path, ""), rows)
