"""Changes of light and colour that leave the labels true. They act on palettes, which is cheap."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Lighting:
    """Each is the standard deviation of a log-normal factor."""

    brightness: float = 0.15
    tint: float = 0.08
    gamma: float = 0.08

    def vary(self, palettes: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.uint8]:
        """Relight a batch of palettes at random."""
        count = len(palettes)
        logs = rng.normal(0, self.brightness, (count, 1, 1)) + rng.normal(
            0, self.tint, (count, 1, 3)
        )
        gammas = np.exp(rng.normal(0, self.gamma, (count, 1, 1))).astype(np.float32)
        light = (palettes / np.float32(255)) ** gammas * np.exp(logs).astype(np.float32)
        return np.asarray(np.minimum(light, 1) * 255 + 0.5, np.uint8)
