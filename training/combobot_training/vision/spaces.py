"""Free space as the networks learn it, and their errors in it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from combobot.world.geometry import DEPTH_COLUMNS, WALK_COLUMNS, WALK_LIMIT_UNITS
from combobot_training.vision.data.shard import Shard

FAR_UNITS = 1900.0  # The engine's depth buffer saturates here.
PITCH_SCALE_DEG = 30.0
_PARTS = (("depth", "units"), ("walk", "units"), ("pitch", "deg"))


class Spaces(NamedTuple):
    """A batch of what a `Space` holds."""

    depth: Tensor
    walk: Tensor
    pitch: Tensor

    def normalised(self) -> "Spaces":
        """Scale to targets. A square root spends the precision on near walls, where it matters."""
        depth, walk = (self.depth / FAR_UNITS).sqrt(), (self.walk / WALK_LIMIT_UNITS).sqrt()
        return Spaces(depth, walk, self.pitch / PITCH_SCALE_DEG)

    def in_units(self) -> "Spaces":
        depth, walk = (part.clamp(0.0, 1.0).square() for part in (self.depth, self.walk))
        return Spaces(depth * FAR_UNITS, walk * WALK_LIMIT_UNITS, self.pitch * PITCH_SCALE_DEG)


def columns_to_grid() -> Tensor:
    """Return the matrix that averages the directions of walking into the grid's columns."""
    spread = torch.eye(WALK_COLUMNS).repeat_interleave(DEPTH_COLUMNS, 1)
    return spread.view(WALK_COLUMNS, DEPTH_COLUMNS, -1).mean(2)


def depth_errors(
    predict: Callable[[Shard, int], Sequence[NDArray[np.float32]]],
    shards: Sequence[Shard],
    every: int = 1,
) -> dict[str, float]:
    """Mean absolute errors. The baseline is given the mean of these very frames, cell by cell."""
    answers = [predict(s, n) for s in shards for n in range(0, len(s.frames), every)]
    errors = {}
    for (name, unit), predicted in zip(_PARTS, zip(*answers, strict=True), strict=True):
        truth = np.concatenate([getattr(shard, name)[::every] for shard in shards])
        error = np.reshape(predicted, truth.shape) - truth
        errors[f"{name}_error_{unit}"] = float(np.abs(error).mean())
        errors[f"{name}_error_of_mean_{unit}"] = float(np.abs(truth - truth.mean(0)).mean())
    return errors
