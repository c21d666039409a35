"""`bot train detector`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH
from combobot_training.checkpoint import Checkpoint
from combobot_training.data.augment import relight
from combobot_training.data.shard import describe, open_shards
from combobot_training.detector.check import check_detector
from combobot_training.detector.crops import CropMix, Cropper
from combobot_training.detector.loss import detection_loss
from combobot_training.detector.network import RpnMini, anchor_boxes
from combobot_training.run import Run
from combobot_training.supervised import Schedule, fit


@dataclass(frozen=True)
class DetectorSettings(Schedule):
    crop_px: int = 80
    # Now and then a batch of whole frames, for enemies that are larger than a crop.
    whole_every_steps: int = 8
    whole_batch: int = 6
    brightness: float = 0.2
    tint: float = 0.08


def train_detector(data: Path, settings: DetectorSettings, run: Run) -> Checkpoint:
    training, checking = open_shards(data)
    cropper = Cropper(training, CropMix())
    torch.manual_seed(settings.seed)
    network = RpnMini()
    checkpoint = run.open("detector", network, settings, data=describe(training))
    if checkpoint.finished:
        return checkpoint

    def batch_loss(step: int, rng: np.random.Generator) -> Tensor:
        count, width, height = settings.batch, settings.crop_px, settings.crop_px
        if step % settings.whole_every_steps == 0:
            count, width, height = settings.whole_batch, FRAME_WIDTH, FRAME_HEIGHT
        crops, boxes, labels = (t.to(run.device) for t in cropper.batch(rng, count, width, height))
        logits, offsets = network(relight(crops, rng, settings.brightness, settings.tint))
        anchors = anchor_boxes(height, width).to(run.device)
        return detection_loss(logits, offsets, anchors, boxes, labels)

    fit(network, batch_loss, settings, checkpoint, run)
    checkpoint.finish(network, check_detector(network, checking))
    checkpoint.save(run.out)
    return checkpoint
