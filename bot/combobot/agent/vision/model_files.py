"""Where the ONNX files lie, and what each says about itself. This loads no onnxruntime."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from combobot.support.errors import BadInput
from combobot.support.files import check_file, shipped

KEY = "combobot"
Q_NETWORKS = ("supervisor", "champion", "drqn")  # "supervisor" is the `paper` profile's.

# Each kind of network's inputs and outputs, in order. `frame` is height x width x 3 RGB bytes.
LAYOUTS = {
    "detector": (("frame",), ("boxes", "scores")),
    "depth": (("frame",), ("depth", "walk", "pitch")),
    "ace": (("features", "state"), ("logits", "next_state")),
    **dict.fromkeys(Q_NETWORKS, (("frame", "status", "state"), ("q", "next_state"))),
}


LIMIT_MB = 256
_LATER_MODELS = ("champion", "ace")  # A model folder from an earlier release lacks these.


class Metadata(BaseModel):
    format: int
    network: str
    inputs: dict[str, list[int]]  # Each input and output has its shape.
    outputs: dict[str, list[int]]
    labels: list[str]  # These are a detector's kinds, or a Q-network's actions.
    # These feature sets follow health and ammunition in a Q-network's `status`. The ace has one.
    senses: list[str] = []
    recipe: dict[str, Any]
    metrics: dict[str, float]


def shipped_models() -> Path:
    return shipped("models")


def model_path(folder: Path | str | None, name: str) -> Path:
    if folder is not None and not Path(folder).is_dir():
        raise BadInput(f"there is no model folder {folder}")
    path = Path(folder or shipped_models()).absolute() / f"{name}.onnx"
    if name in _LATER_MODELS and not path.exists():
        path = shipped_models().absolute() / path.name
    check_file(path, "model", LIMIT_MB)
    return path
