"""The loss of the sight network's boxes. It covers every cell, so its shapes are fixed.

A score learns the chance that the thing is there, and is lowered only where its box is poor.
"""

import torch
from torch import Tensor
from torch.nn import functional

from combobot.world.kinds import KINDS, WEAPONS
from combobot.world.observation import BAND_HEIGHT, FRAME_HEIGHT
from combobot_training.vision.boxes import depth_units, overlap_and_waste
from combobot_training.vision.sight.network import STRIDE, Answer, decode

# The band's cells find boxes in the band up to the second size. The frame's cells find the rest,
# and so do not compete below the first.
BAND_ALONE_PX, BAND_MOST_PX = 32.0, 46.0
BAND_EDGE_PX = 4.0
# A cell must find a box whose centre is this near along both axes. It may, within `RING` of that.
REACH_CELLS, REACH_SHARE, RING = 0.6, 0.14, 1.7
CELLS_PER_BOX = 2.0  # A box with more cells than this gets the total weight of this many.
# Less of a thing than this, in the band's pixels, cannot be told from noise.
MIN_SIDE_PX, MIN_AREA_PX = 2.5, 20.0
GOOD_OVERLAP, DUPLICATE_OVERLAP = 0.62, 0.55
BOX_WEIGHT, DEPTH_WEIGHT = 2.0, 1.0
OTHER_KINDS_WEIGHT, WEAPONS_WEIGHT = 0.5, 0.8  # Enemies have 1.


def box_loss(answer: Answer, cells: Tensor, boxes: Tensor) -> Tensor:
    """`cells` is the network's `cell_grid`, and `boxes` is as in `Examples`."""
    distance, index = nearest_boxes(cells, boxes)
    chosen = boxes.gather(1, index[..., None].expand(-1, -1, boxes.shape[2])).permute(2, 0, 1)
    truth, (depths, kinds, plain) = chosen[:4].clamp(min=0.5), chosen[4:]
    sides = truth[2:] * (STRIDE / cells[2, 0])
    learnable: Tensor = (
        (plain > 0) & (sides.amin(0) >= MIN_SIDE_PX) & (sides[0] * sides[1] >= MIN_AREA_PX)
    )
    near, ring = distance <= 1, distance <= RING

    def shares(members: Tensor) -> Tensor:
        counts = torch.zeros_like(boxes[..., 0]).scatter_add(1, index, members.float())
        return (
            members * learnable * (CELLS_PER_BOX / counts.gather(1, index).clamp(min=CELLS_PER_BOX))
        )

    numbers = torch.arange(len(KINDS), device=boxes.device)[:, None]
    weights = torch.where(numbers <= len(WEAPONS), WEAPONS_WEIGHT, OTHER_KINDS_WEIGHT)
    weights, is_kind = torch.where(numbers == 0, 1.0, weights), kinds[:, None] == numbers

    predicted = decode(answer.offsets, cells).transpose(0, 1)
    overlap, waste = overlap_and_waste(predicted, truth)
    shift = ((predicted[:2] - truth[:2]) / truth[2:].clamp(min=cells[2])).abs().sum(0)
    stretch = (predicted[2:] / truth[2:]).log().abs().sum(0)
    depth = depth_units(answer.offsets[:, 4], predicted[3].detach())
    errors = BOX_WEIGHT * (1 - overlap + waste + shift / 2 + stretch / 4) / 2
    errors = errors + DEPTH_WEIGHT * (depth / depths.clamp(min=1)).log().abs()
    placing: Tensor = (errors * shares(ring) * (weights * is_kind).sum(1)).sum()

    # A near cell's other kinds are wrong, which is how it learns to tell the weapons apart.
    target = is_kind * (near * (overlap.detach() / GOOD_OVERLAP).clamp(max=1))[:, None]
    # A cell of the ring is wrong only if its box is too poor to be suppressed as a duplicate.
    own = torch.where(near, shares(near), shares(ring) * (overlap.detach() < DUPLICATE_OVERLAP))
    counted = torch.where(is_kind & ring[:, None], own[:, None], 1.0)
    counted = torch.where((ring & ~learnable)[:, None] & (numbers > 0), 0.0, counted)
    wrong = functional.binary_cross_entropy_with_logits(answer.logits, target, reduction="none")
    finding: Tensor = (wrong * counted * weights).sum()
    return (finding + placing) / len(boxes)


def nearest_boxes(cells: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor]:
    """Return each cell's box, and how far off it is as a share of its reach."""
    x, y, width, height, _, kinds, _ = boxes[..., None].unbind(2)
    size, inside_px = torch.maximum(width, height), BAND_HEIGHT / 2 - (y - FRAME_HEIGHT / 2).abs()
    owned = torch.where(
        cells[2] == cells[2, 0],
        (inside_px >= 0) & (size <= BAND_MOST_PX),
        (inside_px < BAND_EDGE_PX) | (size > BAND_ALONE_PX),
    )
    distance = torch.maximum(
        (cells[0] - x).abs() / torch.maximum(REACH_CELLS * cells[2], REACH_SHARE * width),
        (cells[1] - y).abs() / torch.maximum(REACH_CELLS * cells[2], REACH_SHARE * height),
    )
    distance = torch.where(owned & (size > 0), distance, 100.0)
    # Where boxes compete for a cell, an enemy that is in reach comes first.
    index = (distance - ((kinds == 0) & (distance <= 1)).float()).argmin(1)
    return distance.gather(1, index[:, None])[:, 0], index
