"""One ONNX file, checked, on one thread of one device."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combobot.agent.vision.model_files import KEY, LAYOUTS, Metadata
from combobot.support import formats
from combobot.support.errors import BadInput

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"
DEVICES = ("auto", "cpu", "cuda")
WARM_UP_RUNS = 3
_FATAL_ONLY = 4
_GPU_DEVICES = (Path("/dev/nvidiactl"), Path("/dev/dxg"))  # The second is WSL's.


class Model:
    def __init__(self, path: Path, network: str, device: str = "auto") -> None:
        self.path = path
        self._session = _open_session(path, device)
        # Without a GPU, onnxruntime falls back to the CPU in silence. Only the session knows.
        self.provider: str = self._session.get_providers()[0]
        if device == "cuda" and self.provider != CUDA:
            why = _cuda_obstacle() or "its libraries did not load: install the `cuda` extra"
            raise BadInput(f"onnxruntime cannot use CUDA here: {why}")
        self.metadata = self._read_metadata(network)
        run = _on_blanks(self._session)
        for _ in range(WARM_UP_RUNS):  # The first runs are slow, and must not fall into a match.
            run()

    @property
    def frame_height(self) -> int:
        return self.metadata.inputs["frame"][0]

    @property
    def frame_width(self) -> int:
        return self.metadata.inputs["frame"][1]

    def __call__(self, **inputs: NDArray[Any]) -> list[NDArray[np.float32]]:
        outputs: list[NDArray[np.float32]] = self._session.run(None, inputs)
        if not all(np.isfinite(output).all() for output in outputs):
            raise FloatingPointError(f"{self.path.name} gave a number that is not finite")
        return outputs

    def _read_metadata(self, network: str) -> Metadata:
        try:
            about = json.loads(self._session.get_modelmeta().custom_metadata_map[KEY])
            formats.MODEL.check(about["format"], self.path)
            metadata = Metadata.model_validate(about)
        except BadInput:
            raise
        except (KeyError, TypeError, ValueError):
            raise BadInput(f"model {self.path} lacks the metadata of `bot export`") from None
        if metadata.network != network:
            raise BadInput(f"model {self.path} is a {metadata.network} network, not a {network}")
        inputs = {port.name: _shape(port) for port in self._session.get_inputs()}
        outputs = {port.name: _shape(port) for port in self._session.get_outputs()}
        declared = (inputs, outputs) == (metadata.inputs, metadata.outputs)
        if not declared or (tuple(inputs), tuple(outputs)) != LAYOUTS[network]:
            raise BadInput(f"model {self.path} lacks the inputs and outputs of a {network} network")
        return metadata


def blank_runner(path: Path, device: str) -> Callable[[], object]:
    """Return a call that runs any ONNX file on blank inputs, under the settings of our own."""
    return _on_blanks(_open_session(path, device))


def _shape(port: Any) -> list[int]:
    return [size if isinstance(size, int) else 0 for size in port.shape]


def _on_blanks(session: Any) -> Callable[[], object]:
    blanks = {
        port.name: np.zeros(
            [size or 1 for size in _shape(port)], np.uint8 if "uint8" in port.type else np.float32
        )
        for port in session.get_inputs()
    }
    return partial(session.run, None, blanks)


def _import_onnxruntime() -> Any:
    """Import it only with the first model, so that a parent process never loads it."""
    # Telemetry is on by default, and competition rules forbid all traffic but the game's.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


def _open_session(path: Path, device: str) -> Any:
    if device not in DEVICES:
        raise BadInput(f"no device is called {device!r}: choose {', '.join(DEVICES)}")
    onnxruntime = _import_onnxruntime()
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    providers = [CUDA, CPU] if device != "cpu" and not _cuda_obstacle() else [CPU]
    try:
        with redirect_stdout(sys.stderr):  # Both calls print to standard output.
            if CUDA in providers:
                onnxruntime.preload_dlls()
            return onnxruntime.InferenceSession(str(path), options, providers)
    except Exception:  # onnxruntime's exceptions share no base class.
        raise BadInput(f"model {path} is damaged, or is not an ONNX file") from None


def _cuda_obstacle() -> str | None:
    """Say why CUDA cannot work, if we can tell. Loading it in vain costs time and memory."""
    if CUDA not in _import_onnxruntime().get_available_providers():
        return "this build of it has no CUDA provider"
    if sys.platform == "linux" and not any(map(Path.exists, _GPU_DEVICES)):
        return "no NVIDIA GPU is visible"
    return None
