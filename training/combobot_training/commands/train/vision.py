"""The commands that train the networks of vision, on the frames of `bot collect`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from combobot_training.commands.shared import DATA
from combobot_training.commands.train.training import TrainingOptions

PresetName = Annotated[
    Literal["best", "paper"],
    Option(case_sensitive=False, help="The shipped recipe, or the Combo-Action paper's."),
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


@dataclass(frozen=True, kw_only=True)
class SpaceOptions(TrainingOptions):
    # It is required, and without `field` it would inherit the default.
    init: Annotated[Path, Option(help="A sight network's checkpoint, or default.", metavar="F")] = (
        field()
    )


def sight(
    training: TrainingOptions,
    data: Data = DATA,
    steps: Steps = 30_000,
    preset: Annotated[
        Literal["best", "fast"],
        Option(case_sensitive=False, help="The default size, or that of --models fast."),
    ] = "best",
) -> None:
    """The network that finds enemies, pickups, missiles and free space."""
    from combobot_training.vision.sight.train import PRESETS, SightSettings, train_sight

    settings = training.changed(SightSettings(steps, training.seed, **PRESETS[preset]))
    training.report(train_sight(data, settings, training.run("sight")))


def space(training: SpaceOptions, data: Data = DATA, steps: Steps = 20_000) -> None:
    """Only the sight network's layers for free space. Its boxes stay as they are."""
    from combobot.agent.vision.model_files import starting_checkpoint
    from combobot_training.vision.sight.space import space_settings, train_space

    start = starting_checkpoint(training.init, "sight")
    settings = space_settings(start, steps, training.seed, training.changes())
    training.report(train_space(data, settings, training.run("sight")))


def refiner(
    training: TrainingOptions,
    data: Data = DATA,
    steps: Steps = 20_000,
    models: Annotated[
        Path | None,
        Option(help="Holds the sight network. Default: the shipped one.", metavar="DIR"),
    ] = None,
) -> None:
    """The network that takes a close look at the sight network's doubtful boxes."""
    from combobot.agent.vision.model_files import model_path
    from combobot_training.vision.refiner.train import refiner_settings, train_refiner

    sight_path = model_path(models, "sight")
    settings = refiner_settings(sight_path, steps, training.seed, training.changes())
    training.report(train_refiner(data, sight_path, settings, training.run("refiner")))


def sparks(training: TrainingOptions, data: Data = DATA, steps: Steps = 6000) -> None:
    """The network that tells spawn protection from its sparks."""
    from combobot_training.vision.sparks.train import SparksSettings, train_sparks

    settings = training.changed(SparksSettings(steps, training.seed))
    training.report(train_sparks(data, settings, training.run("sparks")))


def detector(
    training: TrainingOptions,
    data: Data = DATA,
    steps: Steps = 22_000,
    preset: PresetName = "best",
    workers: BatchWorkers = None,
) -> None:
    """RPNmini, which finds enemies, pickups and missiles."""
    from combobot_training.vision.rpnmini.detector.train import (
        PRESETS,
        DetectorSettings,
        train_detector,
    )

    settings = training.changed(DetectorSettings(steps, training.seed, **PRESETS[preset]))
    training.report(train_detector(data, settings, training.run("detector", workers)))


def depth(
    training: TrainingOptions,
    data: Data = DATA,
    steps: Steps = 10_000,
    preset: PresetName = "best",
    workers: BatchWorkers = None,
) -> None:
    """The 3 x 6 grid of mean depth, and how far one can walk."""
    from combobot_training.vision.rpnmini.depth.train import PRESETS, DepthSettings, train_depth

    settings = training.changed(DepthSettings(steps, training.seed, **PRESETS[preset]))
    training.report(train_depth(data, settings, training.run("depth", workers)))
