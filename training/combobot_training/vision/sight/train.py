"""`bot train sight`."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from combobot.world.observation import FRAME_WIDTH
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.precision import half_precision
from combobot_training.common.run import Run
from combobot_training.vision.data.augment import Lighting
from combobot_training.vision.data.shard import Shard, describe
from combobot_training.vision.scoring import score_module
from combobot_training.vision.sight.augment import augmented
from combobot_training.vision.sight.loss import box_loss
from combobot_training.vision.sight.network import Design, FrameSight, SightNetwork, cell_grid
from combobot_training.vision.sight.pool import Examples, Pool
from combobot_training.vision.spaces import space_loss
from combobot_training.vision.supervised import Schedule, Training

CHECKED_FRAMES = 1500
STRIP_PX = 64
WHOLE_EVERY_STEPS = 5


@dataclass(frozen=True)
class SightSettings(Schedule):
    COUNTS, SHARES = ("batch",), ("coarse_share", "strips_until")

    design: Design = field(default_factory=Design)
    batch: int = 8  # This many frames, or as many strips as would fill them.
    # For this share of the steps, most batches are strips round the things to find. They teach
    # several times as much for the work. Whole frames then set the scores to the true chances.
    strips_until: float = 0.8
    lighting: Lighting = Lighting(brightness=0.2, tint=0.12, gamma=0.12)  # noqa: RUF009 (frozen)
    coarse_share: float = 0.08
    # These weigh the errors of the walkable distances, of the depth grid and of the pitch.
    space_weights: tuple[float, float, float] = (24.0, 18.0, 6.0)
    compiled: bool = False  # This costs a minute or two, and is worth it on a GPU.


PRESETS: dict[str, dict[str, Any]] = {
    "best": {"design": Design(detail_width=64)},
    "fast": {"design": Design(shrink=2, space_width=64)},
}


def train_sight(data: Path, settings: SightSettings, run: Run) -> Checkpoint:
    design, strip_px = settings.design, STRIP_PX * settings.design.shrink
    # Designs share most of their layers, so any can start from another.
    run = replace(run, partly=True)
    training = Training("sight", partial(SightNetwork, design), data, settings, run)
    network, checkpoint = training.network, training.checkpoint
    if checkpoint.finished:
        return checkpoint
    pool = Pool(training.shards, run.device, settings.seed + checkpoint.step)
    grids = {px: cell_grid(design, px).to(run.device) for px in (strip_px, FRAME_WIDTH)}

    def loss_of(examples: Examples, width_px: int) -> Tensor:
        batch = augmented(examples, design, settings.lighting, settings.coarse_share, width_px)
        with half_precision(run.device):
            answer = network(batch.frames, batch.bands, batch.columns)
        loss = space_loss(network.space(answer.columns), batch.space, settings.space_weights)
        # A strip holds about half of the things that a frame does.
        box_weight = 2 if width_px < FRAME_WIDTH else 1
        return loss + box_weight * box_loss(answer, grids[width_px], batch.boxes)

    compute = loss_of
    if settings.compiled:
        compute = torch.compile(loss_of, dynamic=False, mode="reduce-overhead")

    def batch_loss(step: int, rng: np.random.Generator) -> Tensor:
        pool.renew_if_due(step, settings.batch)
        early = settings.progress(step, checkpoint.metrics["minutes"]) < settings.strips_until
        width_px = strip_px if early and step % WHOLE_EVERY_STEPS else FRAME_WIDTH
        return compute(pool.draw(settings.batch * FRAME_WIDTH // width_px), width_px)

    return training.finish(batch_loss, check_sight)


def check_sight(network: SightNetwork, shards: list[Shard]) -> dict[str, float]:
    every = -(-describe(shards)["frames"] // CHECKED_FRAMES)
    return score_module("sight", FrameSight(network), network.design.frame_size, shards, every)
