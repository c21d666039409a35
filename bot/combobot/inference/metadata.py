"""What every ONNX file says about itself."""

from typing import Any

from pydantic import BaseModel

FORMAT = 1
KEY = "combobot"

# Each kind of network's inputs and outputs, in order. `frame` is height x width x 3 RGB bytes.
LAYOUTS = {
    "detector": (("frame",), ("boxes", "scores")),
    "depth": (("frame",), ("depth", "walk", "pitch")),
    "supervisor": (("frame", "status", "state"), ("q", "next_state")),
    "drqn": (("frame", "status", "state"), ("q", "next_state")),
}


class Metadata(BaseModel):
    format: int
    network: str
    inputs: dict[str, list[int]]  # shapes
    outputs: dict[str, list[int]]
    labels: list[str]  # a detector's kinds, or a Q-network's actions
    recipe: dict[str, Any]
    metrics: dict[str, float]
