"""The optimisation loop that the detector and the depth network share."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from combobot.cli.terminal import progress_bar
from combobot.world.errors import CheckFailed
from combobot_training.checkpoint import Checkpoint
from combobot_training.run import Run

SAVE_EVERY_S = 30.0


@dataclass(frozen=True)
class Schedule:
    """AdamW with a linear warm-up and a cosine decay."""

    steps: int
    seed: int = 0
    batch: int = 32
    learning_rate: float = 3e-3
    weight_decay: float = 0.02
    warm_up: float = 0.03  # share of the steps
    max_gradient_norm: float = 10.0

    def rate_at(self, step: int) -> float:
        progress = (step + 0.5) / self.steps
        ramp = min(1.0, progress / self.warm_up)
        return self.learning_rate * ramp * (1 + math.cos(math.pi * progress)) / 2


def fit(
    network: nn.Module,
    batch_loss: Callable[[int, np.random.Generator], Tensor],
    schedule: Schedule,
    checkpoint: Checkpoint,
    run: Run,
) -> None:
    """Train on from the checkpoint's step.

    Each step is seeded by its number, so a resumed run ends with the same weights as an unbroken.
    """
    network.train()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=schedule.weight_decay)
    checkpoint.restore_optimiser(optimiser)
    saved_at, mean_loss = time.monotonic(), None
    with progress_bar(checkpoint.network, schedule.steps, checkpoint.step) as advance:
        for step in range(checkpoint.step, schedule.steps):
            rng = np.random.default_rng((schedule.seed, step))
            torch.manual_seed(int(rng.integers(2**31)))
            optimiser.param_groups[0]["lr"] = schedule.rate_at(step)
            loss = batch_loss(step, rng)
            if not loss.isfinite():
                raise CheckFailed(f"training diverged at step {step}: the loss is {loss.item()}")
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), schedule.max_gradient_norm)
            optimiser.step()

            checkpoint.step = step + 1
            if time.monotonic() - saved_at >= SAVE_EVERY_S:
                checkpoint.keep("network", network)
                checkpoint.keep_optimiser(optimiser)
                checkpoint.save(run.out)
                saved_at = time.monotonic()
            mean_loss = loss.item() if mean_loss is None else 0.99 * mean_loss + 0.01 * loss.item()
            advance(f"loss {mean_loss:.3f}")
    network.eval()
