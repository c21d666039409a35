"""Two ways to match anchors to boxes and to score them: the paper's, and one for ranking."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from combobot_training.vision.boxes import depth_units, overlap_and_waste
from combobot_training.vision.rpnmini.detector.network import (
    STRIDE_PX,
    decode,
    encode,
    with_background,
)

IGNORED = -1  # This is the kind of padding, and of a box that is neither right nor wrong.

PAPER_BOX_WEIGHT = 0.5
# These are shares of a box's best overlap. Anchors that are nearly as good as the best must find
# it too, and those that are merely close are neither right nor wrong.
MATCH_SHARE = 0.9
CLOSE_SHARE = 0.6

REACH_PX = 6.5  # A cell must find a box whose centre is this near along both axes.
REACH_SHARE = 0.15  # For a large box, the reach is this share of its size.
CELLS_PER_BOX = 3.0  # A box with more cells than this gets the total weight of this many.
FULL_AREA_PX = 50.0  # Smaller boxes weigh less, since one pixel decides their overlap.
# This weighs the edges' errors, which still teach where boxes do not overlap at all.
EDGE_WEIGHT = 0.5
DEPTH_WEIGHT = 0.2
DOUBTED_WEIGHT = 0.3  # This weighs a box that the network cannot find, and so can hardly place.


class Labels(NamedTuple):
    """Each is batch x boxes, padded with boxes of no size."""

    boxes: Tensor  # The last axis is centre x, centre y, width and height.
    kinds: Tensor
    depths: Tensor


def overlaps(anchors: Tensor, boxes: Tensor) -> Tensor:
    """Jaccard overlap, batch x boxes x anchors, with each anchor at its best place in its cell.

    The smallest anchors are narrower than a cell: held at its centre they could miss a box.
    """
    ours, theirs = anchors[:, None, None], boxes.permute(2, 0, 1)[..., None]
    apart = ((ours[:2] - theirs[:2]).abs() - STRIDE_PX / 2).clamp(min=0)
    reach = ((ours[2:] + theirs[2:]) / 2 - apart).clamp(min=0)
    width, height = torch.minimum(reach, torch.minimum(ours[2:], theirs[2:]))
    shared: Tensor = width * height
    return shared / (ours[2] * ours[3] + theirs[2] * theirs[3] - shared)


def paper_loss(logits: Tensor, offsets: Tensor, anchors: Tensor, labels: Labels) -> Tensor:
    """Equation 5: the softmax loss, plus half the squared error of the boxes."""
    overlap = overlaps(anchors, labels.boxes)
    share, index = (overlap / overlap.amax(2, keepdim=True).clamp(min=1e-6)).max(1)
    kind = labels.kinds.gather(1, index)
    close = share >= CLOSE_SHARE
    matched = (share >= MATCH_SHARE) & (kind != IGNORED)

    wrong = functional.cross_entropy(
        with_background(logits), (kind + 1) * matched, reduction="none"
    )
    class_loss = (wrong * (matched | ~close)).sum()

    # Close anchors may fire, so they learn the box too. Together they weigh as one.
    image, anchor = torch.where(close & (kind != IGNORED))
    box = index[image, anchor]
    error = offsets[image, :4, anchor].T - encode(labels.boxes[image, box].T, anchors[:, anchor])
    owner = image * labels.boxes.shape[1] + box
    box_loss = (error.square().sum(0) / owner.bincount()[owner]).sum()
    return (class_loss + PAPER_BOX_WEIGHT * box_loss) / len(logits)


def quality_loss(
    logits: Tensor,
    offsets: Tensor,
    anchors: Tensor,
    labels: Labels,
    other_kinds_weight: float = 1.0,
) -> Tensor:
    """A focal loss in which a score learns its own box's overlap, so the best box ranks first."""
    boxes = labels.boxes.permute(2, 0, 1)[..., None]
    reach = (REACH_SHARE * boxes[2:]).clamp(min=REACH_PX)
    distance = ((anchors[:2, None, None] - boxes[:2]).abs() / reach).amax(0)
    # Where boxes compete for a cell an enemy comes first, and one that is ignored last.
    rank = (labels.kinds != 0).float() + (labels.kinds == IGNORED)
    cost = torch.where((distance <= 1) & (boxes[2] > 0), distance + rank[..., None], torch.inf)
    cost, index = cost.min(1)
    kind = labels.kinds.gather(1, index)
    image, anchor = torch.where(cost.isfinite() & (kind != IGNORED))
    box, found_kind = index[image, anchor], kind[image, anchor]
    owner = image * labels.boxes.shape[1] + box
    chosen, truth = offsets[image, :, anchor].T, labels.boxes[image, box].T
    share = (CELLS_PER_BOX / owner.bincount()[owner]).clamp(max=1.0)
    share = share * (truth[2] * truth[3] / FULL_AREA_PX).clamp(max=1.0)

    predicted = decode(chosen, anchors[:, anchor])
    overlap, waste = overlap_and_waste(predicted, truth)
    depth_error = (depth_units(chosen[4], predicted[3].detach()) / labels.depths[image, box]).log()
    shift = (predicted[:2] - truth[:2]) / truth[2:].clamp(min=STRIDE_PX)
    edge_error = shift.abs().sum(0) + (predicted[2:] / truth[2:]).log().abs().sum(0) / 2
    errors = 1 - overlap + waste + EDGE_WEIGHT * edge_error + DEPTH_WEIGHT * depth_error.abs()
    errors = errors * (DOUBTED_WEIGHT + logits[image, found_kind, anchor].detach().sigmoid())
    kind_weights = torch.full(logits.shape[1:2], other_kinds_weight, device=logits.device)
    kind_weights[0] = 1.0
    box_loss = (errors * share * kind_weights[found_kind]).sum()

    target = torch.zeros_like(logits)
    target[image, found_kind, anchor] = overlap.detach()
    weight = (cost.isinf() | (kind != IGNORED)).float()
    weight[image, anchor] = share
    wrong = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
    focused = wrong * (logits.sigmoid() - target).square()
    class_loss = (focused * weight[:, None] * kind_weights[:, None]).sum()
    # Dividing by the area makes crops and whole frames weigh alike.
    return (1.5 * class_loss + box_loss) * (64 / weight.numel())
