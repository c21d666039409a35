"""The optimisation loop that the detector and the depth network share."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from combobot.support.errors import CheckFailed
from combobot.support.terminal import progress_bar
from combobot_training.checkpoint import Checkpoint
from combobot_training.muon import Muon
from combobot_training.overrides import check_ranges
from combobot_training.run import Run

SAVE_EVERY_S = 30.0
MIN_MUON_INPUTS = 16


@dataclass(frozen=True)
class Schedule:
    """A linear warm-up and a cosine decay."""

    steps: int
    seed: int = 0
    learning_rate: float = 3e-3  # This is AdamW's.
    muon_rate: float = 6e-3  # Muon trains the inner convolutions. With 0, AdamW trains them too.
    weight_decay: float = 0.02
    warm_up: float = 0.02  # This is a share of the steps.
    max_gradient_norm: float = 10.0

    def __post_init__(self) -> None:
        check_ranges(self, ("steps",), ("warm_up",))

    def rng(self, step: int, purpose: int = 0) -> np.random.Generator:
        """Seed each step by its number, so a resumed run goes on as an unbroken one would."""
        return np.random.default_rng((self.seed, step, purpose))

    def share_of_rate(self, step: int) -> float:
        progress = (step + 0.5) / self.steps
        return progress / max(progress, self.warm_up) * (1 + math.cos(math.pi * progress)) / 2


def fit(
    network: nn.Module,
    batch_loss: Callable[[int, np.random.Generator], Tensor],
    schedule: Schedule,
    checkpoint: Checkpoint,
    run: Run,
) -> None:
    """Train on from the checkpoint's step."""
    network.train()
    optimisers = _optimisers(network, schedule)
    for name, optimiser in optimisers.items():
        checkpoint.restore_optimiser(name, optimiser)
    saved_at, mean_loss = time.monotonic(), None
    with progress_bar(checkpoint.network, schedule.steps, checkpoint.step) as advance:
        for step in range(checkpoint.step, schedule.steps):
            rng = schedule.rng(step)
            torch.manual_seed(int(rng.integers(2**31)))
            loss = batch_loss(step, rng)
            if not loss.isfinite():
                raise CheckFailed(f"training diverged at step {step}: the loss is {loss.item()}")
            network.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), schedule.max_gradient_norm)
            for optimiser in optimisers.values():
                rate = optimiser.defaults["lr"] * schedule.share_of_rate(step)
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()

            checkpoint.step = step + 1
            if time.monotonic() - saved_at >= SAVE_EVERY_S:
                checkpoint.keep("network", network)
                for name, optimiser in optimisers.items():
                    checkpoint.keep_optimiser(name, optimiser)
                checkpoint.save(run.out)
                saved_at = time.monotonic()
            mean_loss = loss.item() if mean_loss is None else 0.99 * mean_loss + 0.01 * loss.item()
            advance(f"loss {mean_loss:.3f}")
    network.eval()


def _optimisers(network: nn.Module, schedule: Schedule) -> dict[str, torch.optim.Optimizer]:
    inner = [  # The layers without a bias are those that a normalisation follows.
        layer.weight
        for layer in network.modules()
        if isinstance(layer, nn.Conv2d) and layer.bias is None and schedule.muon_rate
        if layer.in_channels >= MIN_MUON_INPUTS
    ]
    rest = [weights for weights in network.parameters() if not any(weights is w for w in inner)]
    decay = schedule.weight_decay
    adamw = torch.optim.AdamW(rest, schedule.learning_rate, weight_decay=decay, foreach=True)
    if not inner:
        return {"adamw": adamw}
    return {"adamw": adamw, "muon": Muon(inner, schedule.muon_rate, decay)}
