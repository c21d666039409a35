"""`bot train space`: the sight network's layers for free space, on top of its fixed trunk.

The trunk takes most of the work, so what it makes of each frame is kept and learnt from many times.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from combobot.support.errors import BadInput
from combobot.world.observation import FRAME_WIDTH
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.overrides import overridden
from combobot_training.common.run import Run
from combobot_training.vision.data.augment import Lighting
from combobot_training.vision.sight.augment import augmented
from combobot_training.vision.sight.network import Design, SightNetwork
from combobot_training.vision.sight.pool import Pool
from combobot_training.vision.sight.train import SightSettings, check_sight
from combobot_training.vision.spaces import Spaces, space_loss
from combobot_training.vision.supervised import Schedule, Training

KEPT_STEPS = 512  # The planes of a frame are kept for this many steps.


@dataclass(frozen=True)
class SpaceSettings(Schedule):
    COUNTS, SHARES = ("new_frames", "batch"), ("coarse_share",)

    design: Design = field(default_factory=Design)
    new_frames: int = 8  # This many pass through the trunk in each step.
    batch: int = 48
    lighting: Lighting = SightSettings.lighting
    coarse_share: float = SightSettings.coarse_share
    space_weights: tuple[float, float, float] = (24.0, 6.0, 6.0)  # As in `SightSettings`.


def space_settings(init: Path, steps: int, seed: int, assignments: Iterable[str]) -> SpaceSettings:
    """The design is that of `init`, and only its two widths for free space may be changed."""
    old = Checkpoint.load(init, "sight").settings(SpaceSettings).design
    settings = overridden(SpaceSettings(steps, seed, design=old), assignments)
    if replace(settings.design, space_width=old.space_width, detail_width=old.detail_width) != old:
        raise BadInput("--set: of the design, only space_width and detail_width can change here")
    return settings


def train_space(data: Path, settings: SpaceSettings, run: Run) -> Checkpoint:
    run = replace(run, partly=True)  # The layers for free space may have new widths.
    training = Training("sight", partial(SightNetwork, settings.design), data, settings, run)
    network, checkpoint = training.network, training.checkpoint
    if checkpoint.finished:
        return checkpoint
    pool = Pool(training.shards, run.device, settings.seed + checkpoint.step)
    kept: list[tuple[Tensor, ...]] = []  # Each frame has its planes and its three labels.

    @torch.no_grad()
    def new_examples() -> list[tuple[Tensor, ...]]:
        changes = settings.lighting, settings.coarse_share, FRAME_WIDTH
        batch = augmented(pool.draw(settings.new_frames), settings.design, *changes)
        planes = network.eval().trunk(batch.frames, batch.bands)[2]
        return list(zip(planes.permute(0, 2, 3, 1), *batch.space, strict=True))

    def batch_loss(step: int, rng: np.random.Generator) -> Tensor:
        pool.renew_if_due(step, settings.new_frames)
        kept.extend(new_examples())
        del kept[: -KEPT_STEPS * settings.new_frames]
        drawn = (kept[index] for index in rng.integers(len(kept), size=settings.batch))
        planes, *labels = map(torch.stack, zip(*drawn, strict=True))
        columns = network.train().space_columns(planes.permute(0, 3, 1, 2))
        return space_loss(network.space(columns), Spaces(*labels), settings.space_weights)

    return training.finish(batch_loss, check_sight)
