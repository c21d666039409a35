"""One ONNX file, checked, on one thread of the device that runs it fastest."""

import json
import logging
from base64 import b64decode
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combobot.agent.vision.model_files import KEY, LAYOUTS, Metadata
from combobot.agent.vision.sessions import (
    CudaUnusable,
    Runner,
    blanks_for,
    fastest,
    on_cuda,
    open_session,
    shape_of,
)
from combobot.support import formats
from combobot.support.errors import BadInput

log = logging.getLogger(__name__)

DEVICES = ("auto", "cpu", "cuda")
# Beside its own graph, a file's metadata may hold the same network in int8, in base64. A sight
# network's then reads pictures of any width, and has its layers for free space in a second graph.
INT8_KEY, SPACE_KEY = "combobot_int8", "combobot_int8_space"


class Model:
    def __init__(self, path: Path, network: str, device: str = "auto", int8: bool = True) -> None:
        """Without `int8`, it computes in floating point even where that is slower."""
        self.path = path
        try:
            session = open_session(path)
            notes = session.get_modelmeta().custom_metadata_map
            held = [open_session(b64decode(notes[k])) for k in (INT8_KEY, SPACE_KEY) if k in notes]
        except Exception:  # onnxruntime's exceptions share no base class.
            raise BadInput(f"model {path} is damaged, or is not an ONNX file") from None
        self.metadata = self._read_metadata(session, notes, network)
        on_cpu = [Runner(session)]
        if held and int8:
            on_cpu.insert(0, Runner(*held, int8=True))
        self._runner = choose_runner(path, device, on_cpu)
        self.provider, self.int8 = self._runner.provider, self._runner.int8

    @property
    def frame_height(self) -> int:
        return self.metadata.inputs["frame"][0]

    @property
    def frame_width(self) -> int:
        return self.metadata.inputs["frame"][1]

    def __call__(self, **inputs: NDArray[Any]) -> list[NDArray[np.float32]]:
        return self._finite(self._runner(inputs))

    def boxes(self, **inputs: NDArray[Any]) -> list[NDArray[np.float32]]:
        """Return only the boxes and scores. In int8, the pictures may be upright strips."""
        return self._finite(self._runner.first_part(inputs)[:2])

    def _finite(self, outputs: list[NDArray[np.float32]]) -> list[NDArray[np.float32]]:
        # Bytes are bounded, and so is all that is computed from them.
        if not (self.int8 or all(np.isfinite(output).all() for output in outputs)):
            raise FloatingPointError(f"{self.path.name} gave a number that is not finite")
        return outputs

    def _read_metadata(self, session: Any, notes: dict[str, str], network: str) -> Metadata:
        try:
            about = json.loads(notes[KEY])
            formats.MODEL.check(about["format"], self.path)
            metadata = Metadata.model_validate(about)
        except BadInput:
            raise
        except (KeyError, TypeError, ValueError):
            raise BadInput(f"model {self.path} lacks the metadata of `bot export`") from None
        if metadata.network != network:
            raise BadInput(f"model {self.path} is a {metadata.network} network, not a {network}")
        inputs = {port.name: shape_of(port) for port in session.get_inputs()}
        outputs = {port.name: shape_of(port) for port in session.get_outputs()}
        declared = (inputs, outputs) == (metadata.inputs, metadata.outputs)
        if not declared or (tuple(inputs), tuple(outputs)) != LAYOUTS[network]:
            raise BadInput(f"model {self.path} lacks the inputs and outputs of a {network} network")
        return metadata


def choose_runner(path: Path, device: str, on_cpu: list[Runner]) -> Runner:
    """Return the fastest runner that the device allows, warmed up.

    The last of `on_cpu` runs the file's own graph.
    """
    if device not in DEVICES:
        raise BadInput(f"no device is called {device!r}: choose {', '.join(DEVICES)}")
    blanks = blanks_for(on_cpu[-1].session)
    try:
        if device == "cuda":
            return fastest([on_cuda(path)], blanks)
        best = fastest(on_cpu, blanks)
        return best if device == "cpu" else fastest([best, on_cuda(path)], blanks)
    except CudaUnusable as error:
        if device == "cuda":
            raise BadInput(f"onnxruntime cannot use CUDA here: {error}") from None
        log.debug("%s runs on the CPU: %s", path.name, error)
        return best
