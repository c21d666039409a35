"""What every ONNX file says about itself."""

from typing import Any

from pydantic import BaseModel

FORMAT = 1
KEY = "combobot"
Q_NETWORKS = ("supervisor", "champion", "drqn")  # the first is the `paper` profile's

# Each kind of network's inputs and outputs, in order. `frame` is height x width x 3 RGB bytes.
LAYOUTS = {
    "detector": (("frame",), ("boxes", "scores")),
    "depth": (("frame",), ("depth", "walk", "pitch")),
    **dict.fromkeys(Q_NETWORKS, (("frame", "status", "state"), ("q", "next_state"))),
}


class Metadata(BaseModel):
    format: int
    network: str
    inputs: dict[str, list[int]]  # shapes
    outputs: dict[str, list[int]]
    labels: list[str]  # a detector's kinds, or a Q-network's actions
    senses: list[str] = []  # what a Q-network's `status` holds after health and ammunition
    recipe: dict[str, Any]
    metrics: dict[str, float]
