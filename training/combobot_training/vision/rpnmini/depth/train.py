"""`bot train depth`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from combobot.agent.vision.camera import resized
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.run import Run
from combobot_training.vision.data.augment import Lighting
from combobot_training.vision.data.shard import Shard, painted
from combobot_training.vision.rpnmini.depth.network import DESIGNS, DepthNetwork, FrameDepth
from combobot_training.vision.scoring import score_module
from combobot_training.vision.spaces import Spaces, space_loss
from combobot_training.vision.supervised import Schedule, Training, parallel_batches

CHECK_EVERY_FRAMES = 4
HUBER_BEND = 0.03


@dataclass(frozen=True)
class DepthSettings(Schedule):
    COUNTS = ("batch",)

    design: Literal["columns", "paper"] = "columns"
    batch: int = 32
    lighting: Lighting = Lighting(brightness=0.25, tint=0.25, gamma=0.12)  # noqa: RUF009 (frozen)
    grid_weight: float = 0.5
    pitch_weight: float = 0.3


PRESETS: dict[str, dict[str, Any]] = {
    "best": {},
    "paper": {"design": "paper", "learning_rate": 1e-3},
}


def train_depth(data: Path, settings: DepthSettings, run: Run) -> Checkpoint:
    training = Training[DepthNetwork]("depth", DESIGNS[settings.design], data, settings, run)
    network, checkpoint = training.network, training.checkpoint
    if checkpoint.finished:
        return checkpoint
    rngs = (settings.rng(step, purpose=1) for step in range(checkpoint.step, settings.steps))
    make = partial(_batch, training.shards, settings, network.input_size)
    batches = parallel_batches(make, rngs, run)

    def batch_loss(step: int, rng: np.random.Generator) -> Tensor:
        frames, truth = next(batches)
        wanted = Spaces(*(part.to(run.device) for part in truth)).normalised()
        given = network(frames.to(run.device))
        if settings.design == "paper":  # This is the paper's equation 6.
            return functional.mse_loss(given.depth, wanted.depth, reduction="sum") / len(frames)
        weights = 1.0, settings.grid_weight, settings.pitch_weight
        return space_loss(given, wanted, weights, HUBER_BEND)

    return training.finish(batch_loss, _check)


def _batch(
    shards: list[Shard], settings: DepthSettings, size: tuple[int, int], rng: np.random.Generator
) -> tuple[Tensor, Spaces]:
    chosen = [shards[number] for number in rng.integers(len(shards), size=settings.batch)]
    palettes = settings.lighting.vary_bytes(np.stack([shard.palette for shard in chosen]), rng)
    rows: list[tuple[Any, ...]] = []
    for shard, palette in zip(chosen, palettes, strict=True):
        # Every other frame is flipped.
        index, way = rng.integers(len(shard.frames)), 1 if len(rows) % 2 else -1
        frame = resized(painted(shard.frames[index, :, ::way], palette), *size)
        rows.append(
            (frame, shard.depth[index, :, ::way], shard.walk[index, ::way], shard.pitch[index])
        )
    frames, *truth = (torch.from_numpy(np.stack(column)) for column in zip(*rows, strict=True))
    return frames, Spaces(*truth)


def _check(network: DepthNetwork, shards: list[Shard]) -> dict[str, float]:
    size = network.input_size
    return score_module("depth", FrameDepth(network), size, shards, CHECK_EVERY_FRAMES)
