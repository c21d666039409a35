"""The refiner: a small, dense network that scores and places what lies in the middle of a crop."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from combobot.agent.vision.refiner import CROP_PX
from combobot.world.kinds import KINDS, PICKUPS
from combobot_training.common.layers import Residual, Stem, conv_norm, convolution
from combobot_training.common.precision import full_precision
from combobot_training.vision.boxes import OFFSETS, start_at_prior

REFINED_KINDS = 1 + len(PICKUPS)  # They are the first of `KINDS`: the enemy and the pickups.
USUAL_SHARE = 0.5  # A box starts as this share of its window's side.
SIDE_TIMES_DEPTH = 8000.0  # It is about that of a window round an enemy.
PRIOR_LOGIT = -3.0


@dataclass(frozen=True)
class Design:
    # A fast sight's crops hold half of the detail, so its refiner's strides are twice as long.
    shrink: Literal[1, 2] = 1
    widths: tuple[int, int, int] = (32, 48, 64)  # These are at strides 2, 4 and 8.
    hidden: int = 128

    def __post_init__(self) -> None:
        if not all(0 < width <= 1024 for width in (*self.widths, self.hidden)):
            raise ValueError("widths must lie between 1 and 1024")


class RefinerNetwork(nn.Module):
    blend: Tensor

    def __init__(self, design: Design) -> None:
        super().__init__()
        (fine, middle, coarse), stride = design.widths, 2 * design.shrink
        self.body = nn.Sequential(
            *(Stem(fine, stride + 2, stride), Residual(fine)),
            *(convolution(fine, middle, 2), Residual(middle)),
            *(convolution(middle, coarse, 2), Residual(coarse)),
            *conv_norm(coarse, design.hidden, CROP_PX // stride // 4),
            *(nn.ReLU(inplace=True), nn.Flatten()),
        )
        self.head = nn.Linear(design.hidden, REFINED_KINDS + 2 * OFFSETS)
        start_at_prior(self.head, REFINED_KINDS, PRIOR_LOGIT)
        # For pickups and for enemies: the weights of our own logit and the proposal's, and a bias.
        self.register_buffer("blend", torch.tensor([[1.0, 0.0, 0.0]] * 2))

    def forward(self, crops: Tensor, enemies: Tensor) -> tuple[Tensor, Tensor]:
        """Return the kinds' logits, and the offsets of the enemy or the pickup, as proposed."""
        hidden = self.body(crops)
        with full_precision(crops.device):
            answers = self.head(hidden.float())
        logits, enemy, pickup = answers.split((REFINED_KINDS, OFFSETS, OFFSETS), 1)
        return logits, torch.where(enemies[:, None], enemy, pickup)


def kinds_asked(enemies: Tensor) -> Tensor:
    """An enemy's proposal asks only about an enemy, and a pickup's only about pickups."""
    return (torch.arange(REFINED_KINDS, device=enemies.device) == 0) == enemies[:, None]


def decode(offsets: Tensor) -> Tensor:
    """Return centre x, centre y, width and height, in a window whose side is 1."""
    return torch.cat(
        (0.5 + offsets[:, :2] / 4, USUAL_SHARE * offsets[:, 2:4].clamp(max=3).exp()), 1
    )


def depth_units(offsets: Tensor, sides_px: Tensor) -> Tensor:
    return SIDE_TIMES_DEPTH * offsets[:, 4].clamp(-5, 5).exp() / sides_px


class BoxRefiner(nn.Module):
    """The module that is exported. A proposal is a window, its score, and 1 for an enemy."""

    labels = KINDS[:REFINED_KINDS]

    def __init__(self, network: RefinerNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, crops: Tensor, proposals: Tensor) -> tuple[Tensor, Tensor]:
        corners, sides, scores, flags = proposals.split((2, 1, 1, 1), 1)
        enemies = flags[:, 0] > 0.5
        logits, offsets = self.network(crops, enemies)
        centres, sizes = (sides * decode(offsets)).split(2, 1)
        depths = depth_units(offsets, sides[:, 0])[:, None]
        own, proposed, bias = self.network.blend[enemies.long()].split(1, 1)
        chances = (own * logits + proposed * scores.logit(1e-4) + bias).sigmoid()
        boxes = torch.cat((corners + centres - sizes / 2, sizes, depths), 1)
        return boxes, chances * kinds_asked(enemies)
