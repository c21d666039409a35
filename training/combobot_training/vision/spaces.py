"""Free space as the networks learn it, and its loss."""

from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from combobot.world.geometry import DEPTH_COLUMNS, WALK_COLUMNS, WALK_LIMIT_UNITS

FAR_UNITS = 1900.0  # The engine's depth buffer saturates here.
PITCH_SCALE_DEG = 30.0
HUBER_BEND = 0.02  # A doorway's edge is a jump, which a squared error would blur.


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


def space_loss(
    ours: Spaces, theirs: Spaces, weights: tuple[float, float, float], bend: float = HUBER_BEND
) -> Tensor:
    """The weights are for the walkable distances, the depth grid and the pitch."""
    walk_weight, depth_weight, pitch_weight = weights
    error = partial(functional.smooth_l1_loss, beta=bend)
    loss = walk_weight * error(ours.walk, theirs.walk)
    loss = loss + pitch_weight * error(ours.pitch, theirs.pitch)
    if ours.depth.numel():  # A strip has no depth grid.
        loss = loss + depth_weight * error(ours.depth, theirs.depth)
    return loss
