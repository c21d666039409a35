"""One ONNX file, checked, on one thread of the device that runs it fastest."""

import logging
from base64 import b64decode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combobot.agent.vision.model_files import KEY, LAYOUTS, Metadata
from combobot.agent.vision.sessions import (
    CPU,
    CudaUnusable,
    Inputs,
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
# These two devices leave nothing to a measurement. A file without int8 still runs on the first.
CPU_INT8, CPU_FLOAT = "cpu-int8", "cpu-float"
# Beside its own graph, a file's metadata may hold the same network in int8, in base64. A sight
# network's then reads pictures of any width, and has its layers for free space in a second graph.
INT8_KEY, SPACE_KEY = "combobot_int8", "combobot_int8_space"


class Model:
    def __init__(self, path: Path, network: str, device: str = "auto") -> None:
        self.path = path
        try:
            session = open_session(path)
            notes = session.get_modelmeta().custom_metadata_map
            held = [open_session(b64decode(notes[k])) for k in (INT8_KEY, SPACE_KEY) if k in notes]
        except Exception:  # onnxruntime's exceptions share no base class.
            raise BadInput(f"model {path} is damaged, or is not an ONNX file") from None
        self.metadata = self._read_metadata(session, notes, network)
        on_cpu = [Runner(session)]
        if held and device != CPU_FLOAT:
            in_int8 = Runner(held[0], held[1] if held[1:] else None, int8=True)
            on_cpu = [in_int8] if device == CPU_INT8 else [in_int8, *on_cpu]
        self._runner = choose_runner(path, device, on_cpu, blanks_for(session))
        self.provider, self.int8 = self._runner.provider, self._runner.int8
        # As a device, this repeats the choice.
        self.arithmetic = CPU_INT8 if self.int8 else CPU_FLOAT if self.provider == CPU else "cuda"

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
        complaint = "lacks the metadata of `bot export`"
        with formats.MODEL.reading(notes.get(KEY, ""), self.path, complaint) as about:
            metadata = Metadata.model_validate(about)
        if metadata.network != network:
            raise BadInput(f"model {self.path} is a {metadata.network} network, not a {network}")
        inputs = {port.name: shape_of(port) for port in session.get_inputs()}
        outputs = {port.name: shape_of(port) for port in session.get_outputs()}
        declared = (inputs, outputs) == (metadata.inputs, metadata.outputs)
        if not declared or (tuple(inputs), tuple(outputs)) != LAYOUTS[network]:
            raise BadInput(f"model {self.path} lacks the inputs and outputs of a {network} network")
        return metadata


def open_alike(paths: Sequence[Path], device: str) -> list[Model]:
    """On the CPU the others compute as the first does, so one word can repeat a whole choice."""
    first = Model(paths[0], paths[0].stem, device)
    device = first.arithmetic if first.provider == CPU else device
    return [first, *(Model(path, path.stem, device) for path in paths[1:])]


def choose_runner(path: Path, device: str, on_cpu: list[Runner], blanks: Inputs) -> Runner:
    """Return the fastest runner that the device allows, warmed up."""
    if device not in (*DEVICES, CPU_INT8, CPU_FLOAT):
        raise BadInput(f"no device is called {device!r}: choose {', '.join(DEVICES)}")
    try:
        if device == "cuda":
            return fastest([on_cuda(path)], blanks)
        best = fastest(on_cpu, blanks)
        return fastest([best, on_cuda(path)], blanks) if device == "auto" else best
    except CudaUnusable as error:
        if device == "cuda":
            raise BadInput(f"onnxruntime cannot use CUDA here: {error}") from None
        log.debug("%s runs on the CPU: %s", path.name, error)
        return best
