"""The sparks network: it rates each speck alone, and then the enemy by all of its specks."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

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

    def __init__(self, design: Design) -> None:
        super().__init__()
        width, half = design.width, design.width // 2
        self.look = nn.Sequential(nn.Linear(3 * (PATCH_PX**2 + 1), width), nn.ReLU())
        self.speck = nn.Sequential(
            *(nn.Linear(width + PLACE_SIZE, width), nn.ReLU(), nn.Linear(width, half), nn.ReLU())
        )
        self.enemy = nn.Sequential(nn.Linear(2 * half, half), nn.ReLU(), nn.Linear(half, 1))

    def forward(self, patches: Tensor, places: Tensor) -> Tensor:
        light = patches.float().sqrt().flatten(2, 3)
        middle = light[:, :, PATCH_PX**2 // 2]
        contrast = (light - middle[:, :, None]).flatten(2) / 3
        across, down, depth, in_band = places.unbind(2)
        where = (
            across.abs() / USUAL_ACROSS_UNITS - 1,
            down / USUAL_DOWN_UNITS,
            (depth.clamp(min=1) / USUAL_DEPTH_UNITS).log(),
            in_band - 1,
        )
        looks = self.look(torch.cat((contrast, middle / 4 - 2), 2))
        specks = self.speck(torch.cat((looks, torch.stack(where, 2)), 2))
        logits: Tensor = self.enemy(torch.cat((specks.sum(1) / 4, specks.amax(1)), 1))
        return logits[:, 0]


class ProtectionChance(nn.Module):
    """The module that is exported."""

    def __init__(self, network: SparksNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, patches: Tensor, places: Tensor) -> Tensor:
        return torch.sigmoid(self.network(patches, places))
