"""Changes of light and colour that leave the labels true."""

import numpy as np
import torch
from torch import Tensor


def relight(frames: Tensor, rng: np.random.Generator, brightness: float, tint: float) -> Tensor:
    """Scale each frame, and each of its channels, by log-normal factors of these deviations."""
    count = len(frames)
    logs = rng.normal(0, brightness, (count, 1, 1, 1)) + rng.normal(0, tint, (count, 1, 1, 3))
    gains = torch.from_numpy(np.exp(logs).astype(np.float32)).to(frames.device)
    # Laid out along a whole row, the gains multiply several times faster than three at a time.
    rows = frames.flatten(2).float() * gains.expand(-1, -1, frames.shape[2], -1).flatten(2)
    return rows.clamp_(max=255.0).view(frames.shape)
