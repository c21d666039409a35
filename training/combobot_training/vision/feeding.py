"""Making batches in several processes. One alone would leave a GPU idle most of the time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

import cv2
from torch.utils.data import DataLoader, Dataset

from combobot_training.common.run import Run

Order = TypeVar("Order")
Batch = TypeVar("Batch")


class _Maker(Dataset[Batch], Generic[Order, Batch]):
    def __init__(self, make: Callable[[Order], Batch]) -> None:
        self._make = make

    def __getitem__(self, order: Order) -> Batch:
        return self._make(order)


def parallel_batches(
    make: Callable[[Order], Batch], orders: Iterable[Order], run: Run
) -> Iterator[Batch]:
    """Yield each order's batch in turn. Each worker prepares two batches ahead."""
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
