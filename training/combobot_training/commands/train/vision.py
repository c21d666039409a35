"""The commands that train the networks of vision, on the frames of `bot collect`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from combobot.support import options
from combobot.support.extras import require_extra
from combobot_training.commands.shared import (
    DATA,
    RUNS,
    Assignments,
    Init,
    Out,
    Threads,
    print_checkpoint,
)

if TYPE_CHECKING:
    from combobot_training.common.run import Run


class Preset(StrEnum):
    BEST = "best"
    PAPER = "paper"


class Size(StrEnum):
    BEST = "best"
    FAST = "fast"


PresetName = Annotated[
    Preset, Option(case_sensitive=False, help="The shipped recipe, or the Combo-Action paper's.")
]
Data = Annotated[Path, Option(help="The output of `bot collect`.", metavar="DIR")]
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
    from combobot_training.vision.sight.train import PRESETS, SightSettings, train_sight

    settings = overridden(SightSettings(steps, seed, **PRESETS[preset]), assignments or ())
    run = _run("sight", out, device, threads, init)
    print_checkpoint(train_sight(data, settings, run), out, as_json)


def space(
    init: Annotated[Path, Option(help="A sight network's checkpoint, or default.", metavar="F")],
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
    from combobot.agent.vision.model_files import starting_checkpoint
    from combobot_training.vision.sight.space import space_settings, train_space

    settings = space_settings(starting_checkpoint(init, "sight"), steps, seed, assignments or ())
    run = _run("sight", out, device, threads, init)
    print_checkpoint(train_space(data, settings, run), out, as_json)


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
    from combobot_training.vision.refiner.train import refiner_settings, train_refiner

    sight_path = model_path(models, "sight")
    settings = refiner_settings(sight_path, steps, seed, assignments or ())
    run = _run("refiner", out, device, threads, init)
    print_checkpoint(train_refiner(data, sight_path, settings, run), out, as_json)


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
    from combobot_training.vision.sparks.train import SparksSettings, train_sparks

    settings = overridden(SparksSettings(steps, seed), assignments or ())
    run = _run("sparks", out, device, threads, init)
    print_checkpoint(train_sparks(data, settings, run), out, as_json)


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
    from combobot_training.vision.rpnmini.detector.train import (
        PRESETS,
        DetectorSettings,
        train_detector,
    )

    settings = overridden(DetectorSettings(steps, seed, **PRESETS[preset]), assignments or ())
    run = _run("detector", out, device, threads, init, workers)
    print_checkpoint(train_detector(data, settings, run), out, as_json)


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
    from combobot_training.vision.rpnmini.depth.train import PRESETS, DepthSettings, train_depth

    settings = overridden(DepthSettings(steps, seed, **PRESETS[preset]), assignments or ())
    run = _run("depth", out, device, threads, init, workers)
    print_checkpoint(train_depth(data, settings, run), out, as_json)


def _run(
    network: str,
    out: Path,
    device: str,
    threads: int | None,
    init: Path | None,
    workers: int | None = None,
) -> "Run":
    from combobot.agent.vision.model_files import starting_checkpoint
    from combobot_training.common.run import Run

    return Run.prepare(out, device, threads, init and starting_checkpoint(init, network), workers)
