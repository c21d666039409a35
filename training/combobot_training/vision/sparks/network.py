"""The sparks network: it rates each speck alone, and then the enemy by all of its specks."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from combobot.agent.vision.sparks import PATCH_PX, PLACE_SIZE

USUAL_ACROSS_UNITS, USUAL_DOWN_UNITS, USUAL_DEPTH_UNITS = 30.0, 25.0, 300.0


@dataclass(frozen=True)
class Design:
    width: int = 64

    def __post_init__(self) -> None:
        if not 1 < self.width <= 1024:
            raise ValueError("width must lie between 2 and 1024")


class SparksNetwork(nn.Module):
    """Its inputs are those of `find_specks`, for a batch of enemies. It gives their logits."""

    contrasts: Tensor
    place_gains: Tensor
    usual_place: Tensor

    def __init__(self, design: Design) -> None:
        super().__init__()
        width, half = design.width, design.width // 2
        self.look = nn.Sequential(nn.Linear(3 * (PATCH_PX**2 + 1), width))
        self.speck = nn.Sequential(
            *(nn.Linear(width + PLACE_SIZE, width), nn.ReLU(), nn.Linear(width, half), nn.ReLU())
        )
        self.enemy = nn.Sequential(nn.Linear(2 * half, half), nn.ReLU(), nn.Linear(half, 1))
        # The first layer reads each pixel less the middle one, and then the middle one itself.
        pixels = torch.eye(3 * PATCH_PX**2).unflatten(0, (-1, 3))
        middle = pixels[PATCH_PX**2 // 2]
        for name, values in {
            "contrasts": torch.cat((((pixels - middle) / 3).flatten(0, 1), middle / 4)),
            "place_gains": torch.tensor((1 / USUAL_ACROSS_UNITS, 1 / USUAL_DOWN_UNITS, 1, 1)),
            "usual_place": torch.tensor((1, 0, math.log(USUAL_DEPTH_UNITS), 1)),
        }.items():
            self.register_buffer(name, values, persistent=False)

    def forward(self, patches: Tensor, places: Tensor) -> Tensor:
        # In play each operation costs more than its sums do, so the contrasts are made part of the
        # first layer's weights, which an export works out once.
        weight, bias = self.look[0].weight, self.look[0].bias
        assert isinstance(weight, Tensor) and isinstance(bias, Tensor)
        weight, bias = weight @ self.contrasts, bias - 2 * weight[:, -3:].sum(1)
        looks = functional.linear(patches.float().sqrt().flatten(2), weight, bias).relu()
        across, down, depth, in_band = places.split(1, 2)
        where = torch.cat((across.abs(), down, depth.clamp(min=1).log(), in_band), 2)
        specks = self.speck(torch.cat((looks, where * self.place_gains - self.usual_place), 2))
        logits: Tensor = self.enemy(torch.cat((specks.sum(1) / 4, specks.amax(1)), 1))
        return logits[:, 0]


class ProtectionChance(nn.Module):
    """The module that is exported."""

    def __init__(self, network: SparksNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, patches: Tensor, places: Tensor) -> Tensor:
        return torch.sigmoid(self.network(patches, places))
