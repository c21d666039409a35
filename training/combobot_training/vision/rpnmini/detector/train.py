"""`bot train detector`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from combobot.agent.vision.detector import select_detections
from combobot.world.detections import Detection
from combobot.world.kinds import ENEMY
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH, Frame
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.overrides import check_ranges
from combobot_training.common.run import Run
from combobot_training.vision.data.augment import Lighting
from combobot_training.vision.data.shard import Shard, describe, open_shards
from combobot_training.vision.feeding import parallel_batches
from combobot_training.vision.rpnmini.detector.crops import CropMix, Cropper, Places
from combobot_training.vision.rpnmini.detector.loss import Labels, paper_loss, quality_loss
from combobot_training.vision.rpnmini.detector.mining import find_mistakes
from combobot_training.vision.rpnmini.detector.network import (
    Design,
    FrameDetector,
    RpnMini,
    anchor_boxes,
)
from combobot_training.vision.scoring import MIN_SCORE, answer_frames, match
from combobot_training.vision.supervised import Schedule, fit

CHECK_EVERY_FRAMES = 4
MIN_CROP_PX = 32
_SMALL, _LARGE, _WHOLE = (48, 64, 64), (12, 128, 128), (4, FRAME_WIDTH, FRAME_HEIGHT)


@dataclass(frozen=True)
class DetectorSettings(Schedule):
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
        check_ranges(self, ("steps", "mistakes_kept"), ("warm_up",))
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
    training, checking = open_shards(data)
    design = settings.design
    cropper = Cropper(training, design.kinds, settings.mix, settings.lighting)
    torch.manual_seed(settings.seed)
    network = RpnMini(design)
    checkpoint = run.open("detector", network, settings, data=describe(training))
    if checkpoint.finished:
        return checkpoint
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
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

    fit(network, batch_loss, settings, checkpoint, run)
    checkpoint.finish(network, _check(network, checking, run.device))
    checkpoint.save(run.out)
    return checkpoint


@torch.no_grad()
def _check(network: RpnMini, shards: list[Shard], device: torch.device) -> dict[str, float]:
    detector = FrameDetector(network, FRAME_HEIGHT, FRAME_WIDTH).to(device).eval()

    def detect(frame: Frame) -> list[Detection]:
        boxes, scores = (x.cpu().numpy() for x in detector(torch.from_numpy(frame).to(device)))
        return select_detections(boxes, scores[:1], (ENEMY,), MIN_SCORE)

    tally = match(answer_frames(detect, shards, CHECK_EVERY_FRAMES), overlap=0.5)
    if not tally.truths:
        return {}
    return {"enemies": len(tally.truths), "miss_rate": tally.log_average_miss_rate()}
