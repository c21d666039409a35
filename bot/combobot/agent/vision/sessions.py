"""onnxruntime's sessions: opening them, feeding them, and finding the fastest."""

import os
import sys
import time
import timeit
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"
CUDA_NEEDS = "the `cuda` extra, NVIDIA's driver 580 or later, and a Turing card or a newer one"
# On CUDA each new shape starts a slow search for algorithms, so a batch is filled up to this size.
FULL_BATCH = 8
WARM_UP_RUNS = 6
CLEAR_GAIN = 0.85  # A runner must take under this share of a preferred one's time to replace it.
# A graph in int8 reads the square roots of a picture's bytes, in steps of this size.
ROOT_STEP = 255**-0.5

_ROOTS = (np.sqrt(np.arange(256)) / ROOT_STEP).round().astype(np.uint8)
_PAIRS_ROOTS = _ROOTS[np.arange(2**16, dtype=np.uint16).view(np.uint8)].view(np.uint16)
_FATAL_ONLY = 4
_GPU_DEVICES = (Path("/dev/nvidiactl"), Path("/dev/dxg"))  # The second is WSL's.

Inputs = Mapping[str, NDArray[Any]]


class CudaUnusable(Exception):
    """Its message says why."""


@dataclass(frozen=True)
class Runner:
    """A session, and the form in which it takes its inputs."""

    session: Any
    second: Any = None  # It turns all but the first two outputs into the network's last ones.
    int8: bool = False
    fills_batch: bool = False

    @property
    def provider(self) -> str:
        # Without a GPU, onnxruntime falls back to the CPU in silence. Only the session knows.
        return str(self.session.get_providers()[0])

    def __call__(self, inputs: Inputs) -> list[NDArray[np.float32]]:
        outputs = self.first_part(inputs)
        if self.second is not None:
            planes = zip((port.name for port in self.second.get_inputs()), outputs[2:], strict=True)
            outputs[2:] = self.second.run(None, dict(planes))
        return outputs

    def first_part(self, inputs: Inputs) -> list[NDArray[np.float32]]:
        if self.int8:
            inputs = {n: _roots(x) if x.dtype == np.uint8 else x for n, x in inputs.items()}
        if not self.fills_batch:
            return list(self.session.run(None, inputs))
        count = len(next(iter(inputs.values())))
        full = {n: np.resize(x, (max(count, FULL_BATCH), *x.shape[1:])) for n, x in inputs.items()}
        return [output[:count] for output in self.session.run(None, full)]


def blanks_for(session: Any) -> Inputs:
    """Return inputs of zeros. A batch is half full, as it usually is."""
    return {
        port.name: np.zeros(
            [size or FULL_BATCH // 2 for size in shape_of(port)],
            np.uint8 if "uint8" in port.type else np.float32,
        )
        for port in session.get_inputs()
    }


def shape_of(port: Any) -> list[int]:
    return [size if isinstance(size, int) else 0 for size in port.shape]


def open_session(graph: Path | bytes, provider: str = CPU) -> Any:
    """Open it on one thread."""
    onnxruntime = _import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    # Between two tics the caches go cold. Without a plan, layers reuse the memory just touched.
    options.enable_mem_pattern = False
    with redirect_stdout(sys.stderr):  # Both calls print to standard output.
        if provider == CUDA:
            onnxruntime.preload_dlls()
        return onnxruntime.InferenceSession(graph, options, [provider], enable_fallback=0)


def on_cuda(path: Path) -> Runner:
    """Return a runner that has run once, since a missing library may show only then."""
    if obstacle := _cuda_obstacle():
        raise CudaUnusable(obstacle)
    try:
        session = open_session(path, CUDA)
        runner = Runner(session, fills_batch=0 in shape_of(session.get_inputs()[0]))
        runner(blanks_for(session))
    except Exception as error:  # onnxruntime's exceptions share no base class.
        said = " ".join(str(error).split())[:300]
        raise CudaUnusable(f"it needs {CUDA_NEEDS}. It said: {said}") from None
    if runner.provider != CUDA:
        raise CudaUnusable(f"it needs {CUDA_NEEDS}")
    return runner


def fastest(runners: Sequence[Runner], inputs: Inputs) -> Runner:
    """Warm the runners up, and return the first, unless a later one is clearly faster.

    Each one's best run counts. Processor time does not grow while other work interrupts us, so it
    gives the same choice every time. But it would leave out the wait for a GPU.
    """
    on_cpu = all(runner.provider == CPU for runner in runners)
    clock = time.thread_time if on_cpu else time.perf_counter
    best_s = [
        min(timeit.repeat(partial(one, inputs), "", clock, WARM_UP_RUNS, 1)) for one in runners
    ]
    best_s[0] *= CLEAR_GAIN
    return runners[int(np.argmin(best_s))]


def _cuda_obstacle() -> str | None:
    """Say why CUDA cannot work, if we can tell. Loading it in vain costs time and memory."""
    if CUDA not in _import_onnxruntime().get_available_providers():
        return "this platform's build of it has no CUDA provider"
    if sys.platform == "linux" and not any(map(Path.exists, _GPU_DEVICES)):
        return "no NVIDIA GPU is visible"
    return None


def _roots(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Looking up two bytes at a time takes half as long."""
    pairs = cv2.LUT(picture.reshape(len(picture), -1).view(np.uint16), _PAIRS_ROOTS)
    return np.asarray(pairs).view(np.uint8).reshape(picture.shape)


def _import_onnxruntime() -> Any:
    """Import it only with the first model, so that a parent process never loads it."""
    # Telemetry is on by default, and competition rules forbid all traffic but the game's.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    return onnxruntime
