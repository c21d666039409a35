"""Changes of light and colour that leave the labels true. They act on palettes, which is cheap."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Lighting:
    """Each is the standard deviation of a log-normal factor."""

    brightness: float = 0.15
    tint: float = 0.08
    gamma: float = 0.08

    def vary(self, palettes: Tensor) -> Tensor:
        """Relight a batch of palettes at random. The result has whole numbers, as floats."""

        def normal(deviation: float, channels: int) -> Tensor:
            return deviation * torch.randn(len(palettes), 1, channels, device=palettes.device)

        gains = (normal(self.brightness, 1) + normal(self.tint, 3)).exp()
        light = (palettes / 255) ** normal(self.gamma, 1).exp() * gains
        return (255 * light.clamp(max=1)).round()
