"""What the networks that find boxes need: a head, a box's depth, overlaps, and veiled labels."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from combobot.world.geometry import FOCAL_Y_PX
from combobot_training.vision.data.shard import Shard

PLAYER_HEIGHT_UNITS = 56
# The engine labels what lies behind these, though their glare hides it.
VEILS = ("TeleportFog", "rocket", "plasma", "BFGExtra")
VEILED_SHARE = 0.7
OFFSETS = 5  # These are a box's four numbers and its depth.


def start_at_prior(head: nn.Conv2d | nn.Linear, logits: int, prior: float) -> None:
    """Make a new head answer `prior` for its first outputs, the logits, and 0 for the offsets."""
    assert head.bias is not None
    nn.init.zeros_(head.weight)
    nn.init.zeros_(head.bias).data[:logits] = prior


def depth_units(correction: Tensor, height_px: Tensor) -> Tensor:
    """Return the depth of a whole player of this height, times a learnt correction.

    The correction allows for what the thing is, and for what hides part of it.
    """
    return PLAYER_HEIGHT_UNITS * FOCAL_Y_PX * correction.exp() / height_px


def overlap_and_waste(ours: Tensor, theirs: Tensor) -> tuple[Tensor, Tensor]:
    """Return the Jaccard overlap, and the share of the two boxes' hull that neither covers."""
    lows = torch.stack((ours[:2] - ours[2:] / 2, theirs[:2] - theirs[2:] / 2))
    highs = torch.stack((ours[:2] + ours[2:] / 2, theirs[:2] + theirs[2:] / 2))
    common, hull = (highs.amin(0) - lows.amax(0)).clamp(min=0), highs.amax(0) - lows.amin(0)
    shared = common[0] * common[1]
    union = ours[2] * ours[3] + theirs[2] * theirs[3] - shared
    return shared / union, 1 - union / (hull[0] * hull[1])


def is_veiled(shard: Shard, veils: Sequence[str] = VEILS) -> NDArray[np.bool_]:
    veiled = np.zeros(len(shard.box), bool)
    low, high = shard.box[:, :2], shard.box[:, :2] + shard.box[:, 2:]
    veil = np.flatnonzero(np.isin(shard.box_kind, veils))
    box, ends = (shard.box_frame.searchsorted(shard.box_frame[veil], s) for s in ("left", "right"))
    while len(veil):  # Each round compares every veil with the next box of its frame.
        shared = (np.minimum(high[box], high[veil]) - np.maximum(low[box], low[veil])).clip(0)
        covered = shared.prod(1) >= VEILED_SHARE * shard.box[box, 2:].prod(1)
        veiled[box[covered & (shard.box_depth[box] > shard.box_depth[veil])]] = True
        more = box + 1 < ends
        veil, box, ends = veil[more], box[more] + 1, ends[more]
    return veiled
