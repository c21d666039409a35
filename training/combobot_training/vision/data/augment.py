"""Changes of light and colour that leave the labels true. They act on palettes, which is cheap."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


@dataclass(frozen=True)
class Lighting:
    """Each is the standard deviation of a log-normal factor."""

    brightness: float = 0.15
    tint: float = 0.08
    gamma: float = 0.08

    def vary(self, palettes: Tensor, generator: torch.Generator | None = None) -> Tensor:
        """Relight a batch of palettes at random. The result has whole numbers, as floats."""

        def normal(deviation: float, channels: int) -> Tensor:
            shape = len(palettes), 1, channels
            return deviation * torch.randn(shape, generator=generator, device=palettes.device)

        gains = (normal(self.brightness, 1) + normal(self.tint, 3)).exp()
        light = (palettes / 255) ** normal(self.gamma, 1).exp() * gains
        return (255 * light.clamp(max=1)).round()

    def vary_bytes(
        self, palettes: NDArray[np.uint8], rng: np.random.Generator
    ) -> NDArray[np.uint8]:
        """This is for a batch's worker, whose global generator does not follow the run's seed."""
        generator = torch.Generator().manual_seed(int(rng.integers(2**31)))
        return self.vary(torch.from_numpy(palettes), generator).byte().numpy()
