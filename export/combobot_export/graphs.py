"""From a checkpoint to a self-describing ONNX file."""

import logging
import warnings
from dataclasses import dataclass
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from combobot.inference.metadata import FORMAT, KEY, LAYOUTS, Metadata
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH
from combobot_training.checkpoint import Checkpoint
from combobot_training.depth import network as depth
from combobot_training.detector import network as detector
from combobot_training.drqn import network as drqn

OPSET = 18  # pinned: onnx's default is newer than onnxruntime accepts


@dataclass(frozen=True)
class Graph:
    checkpoint: Checkpoint
    module: nn.Module
    example: tuple[Tensor, ...]
    labels: list[str]


def load_graph(checkpoint: Checkpoint) -> Graph:
    module: nn.Module
    example: tuple[Tensor, ...]
    if checkpoint.network == "detector":
        module = detector.FrameDetector(detector.RpnMini(), FRAME_HEIGHT, FRAME_WIDTH)
        example, labels = (_frame(FRAME_HEIGHT, FRAME_WIDTH),), list(detector.CLASSES)
    elif checkpoint.network == "depth":
        module = depth.FrameDepth(depth.DepthNetwork())
        example, labels = (_frame(depth.INPUT_HEIGHT, depth.INPUT_WIDTH),), []
    else:
        labels = checkpoint.recipe["combos"]
        module = drqn.StepQNetwork(drqn.QNetwork(len(labels)))
        frame = _frame(drqn.INPUT_HEIGHT, drqn.INPUT_WIDTH)
        example = frame, torch.zeros(drqn.STATUS_SIZE), drqn.blank_state(1)
    checkpoint.restore("network", module.network)
    return Graph(checkpoint, module.eval(), example, labels)


def write_onnx(graph: Graph, path: Path) -> None:
    inputs, outputs = LAYOUTS[graph.checkpoint.network]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            graph.module,
            graph.example,
            input_names=inputs,
            output_names=outputs,
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter's notes hold stack traces, with the paths of whoever ran it.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        del part.metadata_props[:]
    metadata = Metadata(
        format=FORMAT,
        network=graph.checkpoint.network,
        inputs={port.name: _shape(port) for port in model.graph.input},
        outputs={port.name: _shape(port) for port in model.graph.output},
        labels=graph.labels,
        recipe={**graph.checkpoint.recipe, "steps_done": graph.checkpoint.step},
        metrics=graph.checkpoint.metrics,
    )
    onnx.helper.set_model_props(model, {KEY: metadata.model_dump_json()})
    onnx.save(model, path)


def _frame(height: int, width: int) -> Tensor:
    return torch.zeros(height, width, 3, dtype=torch.uint8)


def _shape(port: onnx.ValueInfoProto) -> list[int]:
    return [dimension.dim_value for dimension in port.type.tensor_type.shape.dim]
