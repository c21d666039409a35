"""Matching anchors to boxes by overlap, and the paper's loss (its equation 5)."""

import torch
from torch import Tensor
from torch.nn import functional

from combobot_training.detector.network import STRIDE_PX, encode

BOX_WEIGHT = 0.5
# Shares of a box's best overlap: anchors as good as the best answer for it too, and those that
# are merely close are neither right nor wrong.
MATCH_SHARE = 0.9
CLOSE_SHARE = 0.6


def overlaps(anchors: Tensor, boxes: Tensor) -> Tensor:
    """Jaccard overlap, batch x boxes x anchors, with each anchor at its best place in its cell.

    The smallest anchors are narrower than a cell: held at its centre they could miss a box.
    """
    ours, theirs = anchors.T.contiguous()[:, None, None], boxes.permute(2, 0, 1)[..., None]
    apart = ((ours[:2] - theirs[:2]).abs() - STRIDE_PX / 2).clamp(min=0)
    reach = ((ours[2:] + theirs[2:]) / 2 - apart).clamp(min=0)
    width, height = torch.minimum(reach, torch.minimum(ours[2:], theirs[2:]))
    shared: Tensor = width * height
    return shared / (ours[2] * ours[3] + theirs[2] * theirs[3] - shared)


def detection_loss(
    logits: Tensor, offsets: Tensor, anchors: Tensor, boxes: Tensor, labels: Tensor
) -> Tensor:
    """`boxes` is batch x n x 4. A label is a class, or 0 for a box that counts neither way.

    Boxes of no size are padding.
    """
    overlap = overlaps(anchors, boxes)
    share, index = (overlap / overlap.amax(2, keepdim=True).clamp(min=1e-6)).max(1)
    label = labels.gather(1, index)
    close = share >= CLOSE_SHARE
    matched = (share >= MATCH_SHARE) & (label > 0)

    wrong_class = functional.cross_entropy(logits.mT, label * matched, reduction="none")
    class_loss = (wrong_class * (matched | ~close)).sum()

    # Close anchors may fire, so they learn the box too; together they weigh as one.
    image, anchor = torch.where(close & (label > 0))
    box = index[image, anchor]
    error = offsets[image, anchor] - encode(boxes[image, box], anchors[anchor])
    owner = image * boxes.shape[1] + box
    box_loss = (error.square().sum(-1) / owner.bincount()[owner]).sum()
    return (class_loss + BOX_WEIGHT * box_loss) / len(logits)
