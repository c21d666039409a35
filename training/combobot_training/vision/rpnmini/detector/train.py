"""`bot train detector`."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from combobot.world.kinds import ENEMY
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.run import Run
from combobot_training.vision.data.augment import Lighting
from combobot_training.vision.data.shard import Shard
from combobot_training.vision.rpnmini.detector.crops import CropMix, Cropper, Places
from combobot_training.vision.rpnmini.detector.loss import Labels, paper_loss, quality_loss
from combobot_training.vision.rpnmini.detector.network import (
    Design,
    FrameDetector,
    RpnMini,
    anchor_boxes,
    decode,
)
from combobot_training.vision.scoring import counted, score_module
from combobot_training.vision.supervised import Schedule, Training, parallel_batches

CHECK_EVERY_FRAMES = 4
MIN_CROP_PX = 32
_SMALL, _LARGE, _WHOLE = (48, 64, 64), (12, 128, 128), (4, FRAME_WIDTH, FRAME_HEIGHT)

ALARM_SCORE = 0.2
HOPELESS_SCORE = 0.1  # Most enemies that score under this cannot be seen at all.
SURE_SCORE = 0.45
SLACK_PX = 3


@dataclass(frozen=True)
class DetectorSettings(Schedule):
    COUNTS = ("mistakes_kept",)

    design: Design = field(default_factory=Design)
    # The batches of successive steps, as count, width and height. Near enemies need large crops.
    batches: tuple[tuple[int, int, int], ...] = (*(_SMALL,) * 4, _LARGE, *(_SMALL,) * 4, _WHOLE)
    mix: CropMix = field(default_factory=CropMix)
    lighting: Lighting = field(default_factory=Lighting)
    other_kinds_weight: float = 0.55  # This is their weight in the loss, where enemies have 1.
    mine_from: float = 0.1  # The search for mistakes starts after this share of the steps.
    mined_frames: int = 1  # Each step searches this many frames.
    mistakes_kept: int = 20_000
    # Crops have other statistics than frames, so the last steps normalise as real play will.
    freeze_from: float = 0.85

    def __post_init__(self) -> None:
        super().__post_init__()
        fitting = (
            n > 0 and MIN_CROP_PX <= width <= FRAME_WIDTH and MIN_CROP_PX <= height <= FRAME_HEIGHT
            for n, width, height in self.batches
        )
        if not self.batches or not all(fitting):
            raise ValueError(f"batches hold crops of {MIN_CROP_PX} pixels up to a whole frame")


PRESETS: dict[str, dict[str, Any]] = {
    "best": {},
    "paper": {
        "design": Design(
            kinds=(ENEMY,),
            anchors_px=((6.0, 10.0), (12.0, 21.0), (25.0, 44.0), (55.0, 100.0)),
            softmax=True,
            widths=(16, 32, 48, 48),
            sharp_layers=0,
        ),
        "muon_rate": 0.0,
        "mined_frames": 0,
    },
}


def train_detector(data: Path, settings: DetectorSettings, run: Run) -> Checkpoint:
    design = settings.design
    training = Training("detector", partial(RpnMini, design), data, settings, run)
    network, checkpoint = training.network, training.checkpoint
    if checkpoint.finished:
        return checkpoint
    cropper = Cropper(training.shards, design.kinds, settings.mix, settings.lighting)
    checkpoint.tensors.setdefault("mistakes", torch.zeros(0, 4, dtype=torch.int64))

    def order(step: int) -> tuple[np.random.Generator, Places, int, int]:
        count, width, height = settings.batches[step % len(settings.batches)]
        rng, mistakes = settings.rng(step, purpose=1), checkpoint.tensors["mistakes"].numpy()
        return rng, cropper.pick(rng, count, height, mistakes), width, height

    orders = map(order, range(checkpoint.step, settings.steps))
    batches = parallel_batches(lambda order: cropper.batch(*order), orders, run)

    def batch_loss(step: int, rng: np.random.Generator) -> Tensor:
        progress, mistakes = step / settings.steps, checkpoint.tensors["mistakes"].numpy()
        if progress >= settings.mine_from and settings.mined_frames:
            found = find_mistakes(network.eval(), cropper, rng, settings.mined_frames)
            mistakes = np.concatenate((mistakes, found))[-settings.mistakes_kept :]
            checkpoint.tensors["mistakes"] = torch.from_numpy(mistakes)
        for layer in network.modules():
            layer.training = progress < settings.freeze_from or not isinstance(
                layer, nn.BatchNorm2d
            )
        crops, labels = next(batches)
        anchors = anchor_boxes(design, *crops.shape[1:3]).to(run.device)
        labels = Labels(*(part.to(run.device) for part in labels))
        logits, offsets = network(crops.to(run.device))
        if design.softmax:
            return paper_loss(logits, offsets, anchors, labels)
        return quality_loss(logits, offsets, anchors, labels, settings.other_kinds_weight)

    return training.finish(batch_loss, _check)


@torch.no_grad()
def find_mistakes(
    network: RpnMini, cropper: Cropper, rng: np.random.Generator, frames: int
) -> Places:
    """Search a few random frames for their worst false enemy, and for low-scoring real ones.

    Random crops would seldom hold such a mistake.
    """
    device = next(network.parameters()).device
    picks = cropper.anywhere(rng, frames)[:, :2].tolist()
    anchors = anchor_boxes(network.design, FRAME_HEIGHT, FRAME_WIDTH).to(device)
    pictures = np.stack([cropper.shards[number].frame(index) for number, index in picks])
    logits, offsets = network(torch.from_numpy(pictures).to(device))
    all_scores = network.scores(logits)[:, 0].cpu().numpy()
    boxes = decode(offsets.transpose(0, 1), anchors[:, None])
    all_centres = boxes[:2].permute(1, 2, 0).cpu().numpy()
    places = []
    for (number, index), scores, centres in zip(picks, all_scores, all_centres, strict=True):
        shard = cropper.shards[number]
        span = shard.boxes_of(index)
        enemies = shard.box[span][shard.box_kind[span] == ENEMY]
        middles = enemies[:, :2] + enemies[:, 2:] / 2
        on_enemy = (np.abs(centres[:, None] - middles) <= enemies[:, 2:] / 2 + SLACK_PX).all(2)
        alarms = scores * ~on_enemy.any(1)
        best = (scores[:, None] * on_enemy).max(0)
        doubted = (best > HOPELESS_SCORE) & (best < SURE_SCORE)
        spots = list(middles[doubted & counted(enemies)])
        if alarms.max() > ALARM_SCORE:
            # The higher its score, the more often a false enemy is drawn again.
            spots += [centres[alarms.argmax()]] * int(alarms.max() / ALARM_SCORE) ** 2
        places += [(number, index, *spot) for spot in spots]
    return np.array(places, np.int64).reshape(-1, 4)


def _check(network: RpnMini, shards: list[Shard]) -> dict[str, float]:
    size = FRAME_HEIGHT, FRAME_WIDTH
    return score_module("detector", FrameDetector(network), size, shards, CHECK_EVERY_FRAMES)
