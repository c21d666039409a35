"""Where and on what a training run happens, as opposed to what it learns."""

import ctypes
import platform
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

from combobot.arena.jobs.executor import usable_cores
from combobot.support.errors import BadInput
from combobot.support.files import make_folder, sha256
from combobot_training.common.checkpoint import Checkpoint

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # These are glibc's numbers for the two options.


@dataclass(frozen=True)
class Run:
    out: Path
    device: torch.device
    init: Path | None = None  # We start from this checkpoint instead of random weights.
    workers: int = 0  # This many processes make batches.
    partly: bool = False  # A layer that `init` has in another shape keeps its random weights.

    @classmethod
    def prepare(
        cls,
        out: Path,
        device: str,
        threads: int | None,
        init: Path | None,
        workers: int | None = None,
    ) -> "Run":
        forks = sys.platform == "linux"
        if workers and not forks:
            raise BadInput("--workers: batches are made in other processes only on Linux")
        on_cuda = uses_cuda(device)
        if threads:
            torch.set_num_threads(threads)
        _keep_freed_memory()
        torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
        if workers is None:
            workers = max(usable_cores() - 2, 0) if on_cuda and forks else 0
        return cls(make_folder(out), torch.device("cuda" if on_cuda else "cpu"), init, workers)

    def open(self, name: str, network: nn.Module, settings: Any, **inputs: object) -> Checkpoint:
        """Return this run's checkpoint. `network` is moved to the device and given its weights."""
        start = Checkpoint.load(self.init, name) if self.init else None
        inputs["init"] = self.init and sha256(self.init)
        checkpoint = Checkpoint.resume_or_start(self.out, name, settings, inputs)
        if weights := checkpoint if checkpoint.tensors else start:
            weights.restore("network", network, self.partly and weights is start)
        network.to(self.device)
        return checkpoint


def uses_cuda(device: str) -> bool:
    if device == "cuda" and not torch.cuda.is_available():
        raise BadInput("--device cuda: torch finds no CUDA device")
    return device != "cpu" and torch.cuda.is_available()


def _keep_freed_memory() -> None:
    """Stop glibc from returning each batch's buffers, which costs a third of the time."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_TRIM_THRESHOLD, 1 << 30)
        mallopt(_MMAP_THRESHOLD, 32 << 20)
