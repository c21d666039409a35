"""`bot train sight`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from combobot.agent.vision.camera import sight_inputs
from combobot.agent.vision.detector import select_detections
from combobot.world.kinds import ENEMY
from combobot.world.observation import FRAME_WIDTH
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.overrides import check_ranges
from combobot_training.common.precision import half_precision
from combobot_training.common.run import Run
from combobot_training.vision.data.augment import Lighting
from combobot_training.vision.data.shard import Shard, describe, open_shards
from combobot_training.vision.scoring import MIN_SCORE, FrameResult, match
from combobot_training.vision.sight.augment import augmented
from combobot_training.vision.sight.loss import box_loss, space_loss
from combobot_training.vision.sight.network import Design, FrameSight, SightNetwork, cell_grid
from combobot_training.vision.sight.pool import Examples, Pool
from combobot_training.vision.spaces import depth_errors
from combobot_training.vision.supervised import Schedule, fit

CHECKED_FRAMES = 1500
STRIP_PX = 64
WHOLE_EVERY_STEPS = 5

BatchLoss = Callable[[int, np.random.Generator], Tensor]


@dataclass(frozen=True)
class SightSettings(Schedule):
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

    def __post_init__(self) -> None:
        check_ranges(self, ("steps", "batch"), ("warm_up", "coarse_share", "strips_until"))


PRESETS: dict[str, dict[str, Any]] = {
    "best": {"design": Design(detail_width=64)},
    "fast": {"design": Design(shrink=2, space_width=64)},
}


def train_sight(data: Path, settings: SightSettings, run: Run) -> Checkpoint:
    return fit_sight(data, settings, settings.design, run, partial(_whole_loss, settings, run))


def fit_sight(
    data: Path,
    schedule: Schedule,
    design: Design,
    run: Run,
    make_loss: Callable[[SightNetwork, Pool, Checkpoint], BatchLoss],
) -> Checkpoint:
    """Start or resume a sight network, train it by this loss, check it and save it."""
    training, checking = open_shards(data)
    torch.manual_seed(schedule.seed)
    network = SightNetwork(design)
    # Designs share most of their layers, so any can start from another.
    checkpoint = replace(run, partly=True).open("sight", network, schedule, data=describe(training))
    if checkpoint.finished:
        return checkpoint
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    pool = Pool(training, run.device, schedule.seed + checkpoint.step)
    fit(network, make_loss(network, pool, checkpoint), schedule, checkpoint, run)
    checkpoint.finish(network, _check(network, checking, run.device) if checking else {})
    checkpoint.save(run.out)
    return checkpoint


def _whole_loss(
    settings: SightSettings, run: Run, network: SightNetwork, pool: Pool, checkpoint: Checkpoint
) -> BatchLoss:
    """The loss of both the boxes and the free space."""
    design, strip_px = settings.design, STRIP_PX * settings.design.shrink
    grids = {px: cell_grid(design, px).to(run.device) for px in (strip_px, FRAME_WIDTH)}

    def loss_of(examples: Examples, width_px: int) -> Tensor:
        batch = augmented(examples, design, settings.lighting, settings.coarse_share, width_px)
        with half_precision(run.device):
            answer = network(batch.frames, batch.bands, batch.columns)
        loss = space_loss(network.space(answer.columns), batch.space, settings.space_weights)
        # A strip holds about half of the things that a frame does.
        return loss + box_loss(answer, grids[width_px], batch.boxes) * (
            1 + (width_px < FRAME_WIDTH)
        )

    compute = loss_of
    if settings.compiled:
        compute = torch.compile(loss_of, dynamic=False, mode="reduce-overhead")

    def batch_loss(step: int, rng: np.random.Generator) -> Tensor:
        pool.renew_if_due(step, settings.batch)
        early = settings.progress(step, checkpoint.metrics["minutes"]) < settings.strips_until
        width_px = strip_px if early and step % WHOLE_EVERY_STEPS else FRAME_WIDTH
        return compute(pool.draw(settings.batch * FRAME_WIDTH // width_px), width_px)

    return batch_loss


@torch.no_grad()
def _check(network: SightNetwork, shards: list[Shard], device: torch.device) -> dict[str, float]:
    sight, design, answers = FrameSight(network).to(device).eval(), network.design, []

    def predict(shard: Shard, index: int) -> list[NDArray[np.float32]]:
        inputs = sight_inputs(shard.frame(index), shard.band(index), design.frame_size)
        outputs = sight(*(torch.from_numpy(one).to(device) for one in inputs.values()))
        boxes, scores, *space = (part.cpu().numpy() for part in outputs)
        found = select_detections(boxes, scores[:1], (ENEMY,), MIN_SCORE)
        answers.append(FrameResult.of(shard, index, found, ENEMY))
        return space

    every = -(-describe(shards)["frames"] // CHECKED_FRAMES)
    metrics, tally = depth_errors(predict, shards, every), match(answers, overlap=0.5)
    if tally.truths:
        metrics |= {"enemies": len(tally.truths), "miss_rate": tally.log_average_miss_rate()}
    return metrics
