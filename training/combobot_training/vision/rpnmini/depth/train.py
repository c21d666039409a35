"""`bot train depth`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from combobot.agent.vision.camera import resized
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.overrides import check_ranges
from combobot_training.common.run import Run
from combobot_training.vision.data.augment import Lighting
from combobot_training.vision.data.shard import Shard, describe, open_shards, painted
from combobot_training.vision.feeding import parallel_batches
from combobot_training.vision.rpnmini.depth.network import DESIGNS, DepthNetwork, FrameDepth
from combobot_training.vision.spaces import Spaces, depth_errors
from combobot_training.vision.supervised import Schedule, fit

CHECK_EVERY_FRAMES = 4
HUBER_BEND = 0.03  # A doorway's edge is a jump, which a squared error would blur.


@dataclass(frozen=True)
class DepthSettings(Schedule):
    design: Literal["columns", "paper"] = "columns"
    batch: int = 32
    lighting: Lighting = Lighting(brightness=0.25, tint=0.25, gamma=0.12)  # noqa: RUF009 (frozen)
    grid_weight: float = 0.5
    pitch_weight: float = 0.3

    def __post_init__(self) -> None:
        check_ranges(self, ("steps", "batch"), ("warm_up",))


PRESETS: dict[str, dict[str, Any]] = {
    "best": {},
    "paper": {"design": "paper", "learning_rate": 1e-3},
}


def train_depth(data: Path, settings: DepthSettings, run: Run) -> Checkpoint:
    training, checking = open_shards(data)
    torch.manual_seed(settings.seed)
    network = DESIGNS[settings.design]()
    checkpoint = run.open("depth", network, settings, data=describe(training))
    if checkpoint.finished:
        return checkpoint
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    rngs = (settings.rng(step, purpose=1) for step in range(checkpoint.step, settings.steps))
    batches = parallel_batches(partial(_batch, training, settings, network.input_size), rngs, run)

    def batch_loss(step: int, rng: np.random.Generator) -> Tensor:
        frames, truth = next(batches)
        wanted = Spaces(*(part.to(run.device) for part in truth)).normalised()
        given = network(frames.to(run.device))
        if settings.design == "paper":  # This is the paper's equation 6.
            return functional.mse_loss(given.depth, wanted.depth, reduction="sum") / len(frames)
        depth, walk, pitch = (
            functional.smooth_l1_loss(ours, theirs, beta=HUBER_BEND)
            for ours, theirs in zip(given, wanted, strict=True)
        )
        return walk + settings.grid_weight * depth + settings.pitch_weight * pitch

    fit(network, batch_loss, settings, checkpoint, run)
    checkpoint.finish(network, _check(network, checking, run.device) if checking else {})
    checkpoint.save(run.out)
    return checkpoint


def _batch(
    shards: list[Shard], settings: DepthSettings, size: tuple[int, int], rng: np.random.Generator
) -> tuple[Tensor, Spaces]:
    chosen = [shards[number] for number in rng.integers(len(shards), size=settings.batch)]
    palettes = settings.lighting.vary(np.stack([shard.palette for shard in chosen]), rng)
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


@torch.no_grad()
def _check(network: DepthNetwork, shards: list[Shard], device: torch.device) -> dict[str, float]:
    def predict(shard: Shard, index: int) -> list[NDArray[np.float32]]:
        small = torch.from_numpy(resized(shard.frame(index), *network.input_size)).to(device)
        return [part.cpu().numpy() for part in FrameDepth(network)(small)]

    return depth_errors(predict, shards, CHECK_EVERY_FRAMES)
