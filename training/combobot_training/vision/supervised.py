"""The start, the optimisation loop and the end of every run that learns from labelled frames."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from combobot.support.errors import CheckFailed
from combobot.support.terminal import progress_bar
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.muon import Muon
from combobot_training.common.overrides import check_ranges
from combobot_training.common.run import Run
from combobot_training.vision.data.shard import Shard, describe, open_shards

SAVE_EVERY_S = 30.0
MIN_MUON_INPUTS = 16
MIN_WARM_UP_STEPS = 20  # AdamW's first steps, at the full rate, would undo a trained network.
READ_LOSS_EVERY_STEPS = 20  # Each reading waits until a GPU has caught up.

Network = TypeVar("Network", bound=nn.Module)
BatchLoss = Callable[[int, np.random.Generator], Tensor]

Order = TypeVar("Order")
Batch = TypeVar("Batch")


@dataclass(frozen=True)
class Schedule:
    """A linear warm-up and a cosine decay."""

    BUDGET = ("steps",)  # With more of them, a finished run goes on.
    # A subclass names its own settings that must be at least 1, and those that must be at most 1.
    COUNTS: ClassVar[tuple[str, ...]] = ()
    SHARES: ClassVar[tuple[str, ...]] = ()

    steps: int
    seed: int = 0
    learning_rate: float = 3e-3  # This is AdamW's.
    muon_rate: float = 6e-3  # Muon trains the inner convolutions. With 0, AdamW trains them too.
    weight_decay: float = 0.02
    warm_up: float = 0.02  # This is a share of the steps.
    max_gradient_norm: float = 10.0
    minutes: float | None = None  # The schedule speeds up where it must, to end within this time.

    def __post_init__(self) -> None:
        check_ranges(self, ("steps", *self.COUNTS), ("warm_up", *self.SHARES))

    def rng(self, step: int, purpose: int = 0) -> np.random.Generator:
        """Seed each step by its number, so a resumed run goes on as an unbroken one would."""
        return np.random.default_rng((self.seed, step, purpose))

    def progress(self, step: int, minutes: float) -> float:
        return max((step + 0.5) / self.steps, minutes / self.minutes if self.minutes else 0.0)

    def share_of_rate(self, progress: float) -> float:
        return progress / max(progress, self.warm_up) * (1 + math.cos(math.pi * progress)) / 2


class Training(Generic[Network]):
    """A run on a data set, newly started or resumed from its checkpoint."""

    def __init__(
        self,
        name: str,
        build: Callable[[], Network],
        data: Path,
        schedule: Schedule,
        run: Run,
        **inputs: object,
    ) -> None:
        self._schedule, self._run = schedule, run
        self.shards, self._checking = open_shards(data)
        torch.manual_seed(schedule.seed)
        self.network = build()
        inputs = {"data": describe(self.shards), **inputs}
        self.checkpoint = run.open(name, self.network, schedule, **inputs)
        self.network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def finish(
        self, batch_loss: BatchLoss, check: Callable[[Network, list[Shard]], dict[str, float]]
    ) -> Checkpoint:
        """Train to the schedule's end, check the network on the maps kept for that, and save it."""
        fit(self.network, batch_loss, self._schedule, self.checkpoint, self._run)
        with torch.no_grad():
            metrics = check(self.network, self._checking) if self._checking else {}
        self.checkpoint.finish(self.network, metrics)
        self.checkpoint.save(self._run.out)
        return self.checkpoint


def fit(
    network: nn.Module, batch_loss: BatchLoss, schedule: Schedule, checkpoint: Checkpoint, run: Run
) -> None:
    """Train on from the checkpoint's step."""
    network.train()
    optimisers = _optimisers(network, schedule)
    for name, optimiser in optimisers.items():
        checkpoint.restore_optimiser(name, optimiser)
    saved_at, mean_loss = time.monotonic(), None
    started = saved_at - 60 * checkpoint.metrics.get("minutes", 0.0)
    with progress_bar(checkpoint.network, schedule.steps, checkpoint.step) as advance:
        for step in range(checkpoint.step, schedule.steps):
            checkpoint.metrics["minutes"] = (time.monotonic() - started) / 60
            if (progress := schedule.progress(step, checkpoint.metrics["minutes"])) >= 1:
                break
            rng = schedule.rng(step)
            torch.manual_seed(int(rng.integers(2**31)))
            loss = batch_loss(step, rng)
            saving = time.monotonic() - saved_at >= SAVE_EVERY_S
            if saving or step % READ_LOSS_EVERY_STEPS == 0 or not loss.is_cuda:
                if not math.isfinite(value := loss.item()):
                    raise CheckFailed(f"training diverged at step {step}: the loss is {value}")
                mean_loss = value if mean_loss is None else 0.99 * mean_loss + 0.01 * value
            network.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), schedule.max_gradient_norm)
            share = min(schedule.share_of_rate(progress), (step + 1) / MIN_WARM_UP_STEPS)
            for optimiser in optimisers.values():
                optimiser.param_groups[0]["lr"] = share * optimiser.defaults["lr"]
                optimiser.step()

            checkpoint.step = step + 1
            if saving:
                checkpoint.keep("network", network)
                for name, optimiser in optimisers.items():
                    checkpoint.keep_optimiser(name, optimiser)
                checkpoint.save(run.out)
                saved_at = time.monotonic()
            advance(f"loss {mean_loss or 0:.3f}")
    network.eval()


def _optimisers(network: nn.Module, schedule: Schedule) -> dict[str, torch.optim.Optimizer]:
    inner = [  # The layers without a bias are those that a normalisation follows.
        layer.weight
        for layer in network.modules()
        if isinstance(layer, nn.Conv2d) and layer.bias is None and schedule.muon_rate
        if layer.in_channels // layer.groups >= MIN_MUON_INPUTS
    ]
    rest = [weights for weights in network.parameters() if not any(weights is w for w in inner)]
    decay = schedule.weight_decay
    adamw = torch.optim.AdamW(rest, schedule.learning_rate, weight_decay=decay, foreach=True)
    if not inner:
        return {"adamw": adamw}
    return {"adamw": adamw, "muon": Muon(inner, schedule.muon_rate, decay)}


class _Maker(Dataset[Batch], Generic[Order, Batch]):
    def __init__(self, make: Callable[[Order], Batch]) -> None:
        self._make = make

    def __getitem__(self, order: Order) -> Batch:
        return self._make(order)


def parallel_batches(
    make: Callable[[Order], Batch], orders: Iterable[Order], run: Run
) -> Iterator[Batch]:
    """Yield each order's batch in turn. Each worker prepares two batches ahead.

    One process alone would leave a GPU idle most of the time.
    """
    if not run.workers:
        yield from map(make, orders)
        return
    cv2.setNumThreads(0)  # OpenCV's thread pool does not survive a fork.
    yield from DataLoader(
        _Maker(make),
        batch_size=None,
        sampler=orders,
        num_workers=run.workers,
        pin_memory=run.device.type == "cuda",
        multiprocessing_context="fork",  # Forked workers share the memory-mapped frames.
    )
