"""`bot train depth`: regression with the paper's sum-squared error (its equation 6)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from combobot.perception.frames import resized
from combobot.world.observation import Frame
from combobot_training.checkpoint import Checkpoint
from combobot_training.data.augment import relight
from combobot_training.data.shard import Shard, describe, open_shards
from combobot_training.depth.network import (
    INPUT_HEIGHT,
    INPUT_WIDTH,
    DepthNetwork,
    normalise,
    to_units,
)
from combobot_training.run import Run
from combobot_training.supervised import Schedule, fit

CHECK_BATCH = 100


@dataclass(frozen=True)
class DepthSettings(Schedule):
    brightness: float = 0.25
    tint: float = 0.2


def train_depth(data: Path, settings: DepthSettings, run: Run) -> Checkpoint:
    training, checking = open_shards(data)
    torch.manual_seed(settings.seed)
    network = DepthNetwork()
    checkpoint = run.open("depth", network, settings, data=describe(training))
    if checkpoint.finished:
        return checkpoint

    def batch_loss(step: int, rng: np.random.Generator) -> Tensor:
        shards = [training[number] for number in rng.integers(len(training), size=settings.batch)]
        picks = [(shard, rng.integers(len(shard.frames))) for shard in shards]
        frames = _inputs([shard.frames[index] for shard, index in picks])
        depth = torch.from_numpy(np.stack([shard.depth[index] for shard, index in picks]))
        half = settings.batch // 2
        frames[:half], depth[:half] = frames[:half].flip(2), depth[:half].flip(2)
        grids = network(relight(frames.to(run.device), rng, settings.brightness, settings.tint))
        loss: Tensor = (grids - normalise(depth.to(run.device))).square().sum() / settings.batch
        return loss

    fit(network, batch_loss, settings, checkpoint, run)
    checkpoint.finish(network, _check(network, training, checking, run.device))
    checkpoint.save(run.out)
    return checkpoint


def _inputs(frames: Sequence[Frame]) -> Tensor:
    return torch.from_numpy(np.stack([resized(f, INPUT_HEIGHT, INPUT_WIDTH) for f in frames]))


@torch.no_grad()
def _check(
    network: DepthNetwork, training: list[Shard], checking: list[Shard], device: torch.device
) -> dict[str, float]:
    """Mean absolute error on other maps, beside that of always predicting the mean."""
    if not checking:
        return {}
    batches = (
        _inputs(list(shard.frames[start : start + CHECK_BATCH]))
        for shard in checking
        for start in range(0, len(shard.frames), CHECK_BATCH)
    )
    predicted = torch.cat([to_units(network(batch.to(device))).cpu() for batch in batches]).numpy()
    truth = np.concatenate([shard.depth for shard in checking])
    mean = np.concatenate([shard.depth for shard in training]).mean(0)
    return {
        "error_units": float(np.abs(predicted - truth).mean()),
        "error_of_mean_units": float(np.abs(mean - truth).mean()),
    }
