"""From checkpoints to a self-describing ONNX file."""

import logging
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from combobot.agent.ace import features_6
from combobot.agent.vision.model_files import KEY, LAYOUTS, Q_NETWORKS, Metadata
from combobot.agent.vision.refiner import CROP_PX
from combobot.agent.vision.sparks import PATCH_PX, PLACE_SIZE, SPECKS
from combobot.support import formats
from combobot.world.kinds import KINDS
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH
from combobot_training.ace.ppo import network as ace
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.layers import Stem
from combobot_training.drqn.actor import load_ensemble
from combobot_training.vision.refiner import network as refiner
from combobot_training.vision.rpnmini.depth import network as depth
from combobot_training.vision.rpnmini.detector import network as detector
from combobot_training.vision.sight import network as sight
from combobot_training.vision.sparks import network as sparks

OPSET = 18  # It is pinned because onnx's default is newer than onnxruntime accepts.
USUAL_CROPS = 4  # The refiner's GFLOP are counted for this many.
USUAL_ENEMIES = 2  # The sparks network's are counted for this many.


@dataclass(frozen=True)
class Graph:
    checkpoints: Sequence[Checkpoint]
    module: nn.Module
    example: tuple[Tensor, ...]
    labels: list[str]
    senses: Sequence[str] = ()
    batched: bool = False  # The first axis of each input and output may have any length.


def load_graph(*checkpoints: Checkpoint) -> Graph:
    """Build the module to export. Several checkpoints of a Q-network make an ensemble."""
    last = checkpoints[-1]
    if last.network in Q_NETWORKS:
        members = load_ensemble(checkpoints)
        shape, labels = members.design, last.recipe["labels"]
        status = torch.zeros(shape.status_size(len(labels)))
        example = _frame(*shape.frame_size), status, members.blank_state
        return Graph(checkpoints, members, example, labels, shape.senses)
    if last.network == "ace":
        design = last.design(ace.Design)
        model = ace.ActorCritic(design)
        last.restore("network", model)
        inputs = torch.zeros(2, features_6.SIZE), torch.zeros(2, design.memory)
        decision = ace.OneDecision(model.policy).eval()
        return Graph(checkpoints, decision, inputs, [], [features_6.VERSION], batched=True)
    module, pictures, labels = _vision_module(last)
    last.restore("network", module.get_submodule("network"))
    batched = last.network in ("refiner", "sparks")
    return Graph(checkpoints, module.eval(), pictures, list(labels), batched=batched)


def _vision_module(checkpoint: Checkpoint) -> tuple[nn.Module, tuple[Tensor, ...], Sequence[str]]:
    """Return the module to export, still with random weights, its example inputs and its labels."""
    match checkpoint.network:
        case "sight":
            joint = sight.SightNetwork(checkpoint.design(sight.Design))
            pictures = _frame(*joint.design.frame_size), _frame(*joint.design.band_size)
            return sight.FrameSight(joint), pictures, KINDS
        case "refiner":
            boxes = refiner.BoxRefiner(refiner.RefinerNetwork(checkpoint.design(refiner.Design)))
            crops = torch.stack([_frame(CROP_PX, CROP_PX)] * USUAL_CROPS)
            return boxes, (crops, torch.ones(USUAL_CROPS, 5)), boxes.labels
        case "sparks":
            specks = sparks.SparksNetwork(checkpoint.design(sparks.Design))
            patches = _frame(PATCH_PX, PATCH_PX).repeat(USUAL_ENEMIES, SPECKS, 1, 1, 1)
            places = torch.ones(USUAL_ENEMIES, SPECKS, PLACE_SIZE)
            return sparks.ProtectionChance(specks), (patches, places), ()
        case "detector":
            rpn = detector.RpnMini(checkpoint.design(detector.Design))
            frame = _frame(FRAME_HEIGHT, FRAME_WIDTH)
            return detector.FrameDetector(rpn), (frame,), rpn.design.kinds
        case _:
            network = depth.DESIGNS[checkpoint.recipe["design"]]()
            return depth.FrameDepth(network), (_frame(*network.input_size),), ()


def to_onnx(
    module: nn.Module,
    example: tuple[Tensor, ...],
    inputs: Sequence[str] | None = None,
    outputs: Sequence[str] | None = None,
    batched: bool = False,
) -> tuple[onnx.ModelProto, float]:
    """Return the graph, and the GFLOP of its convolutions and matrix products."""
    stems = [layer for layer in module.modules() if isinstance(layer, Stem)]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        module(*example)
    for stem in stems:
        stem.interleaved = True
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module,
            example,
            input_names=inputs,
            output_names=outputs,
            opset_version=OPSET,
            dynamic_shapes=[{0: "count"}] * len(example) if batched else None,
            verbose=False,
        )
    for stem in stems:
        stem.interleaved = False  # Parity is checked against the network as it was trained.
    assert program is not None
    model = program.model_proto
    # The exporter's notes hold stack traces, with the paths of whoever ran it.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        del part.metadata_props[:]
    return model, counter.get_total_flops() / 1e9


def write_onnx(graph: Graph, path: Path) -> None:
    last = graph.checkpoints[-1]
    model, gflop = to_onnx(graph.module, graph.example, *LAYOUTS[last.network], graph.batched)
    metadata = Metadata(
        format=formats.MODEL.version,
        network=last.network,
        inputs={port.name: _shape(port) for port in model.graph.input},
        outputs={port.name: _shape(port) for port in model.graph.output},
        labels=graph.labels,
        senses=list(graph.senses),
        recipe={**last.recipe, "steps_done": [one.step for one in graph.checkpoints]},
        metrics={**last.metrics, "gflop": gflop},
    )
    onnx.helper.set_model_props(model, {KEY: metadata.model_dump_json()})
    onnx.save(model, path)


def _frame(height: int, width: int) -> Tensor:
    return torch.zeros(height, width, 3, dtype=torch.uint8)


def _shape(port: onnx.ValueInfoProto) -> list[int]:
    return [dimension.dim_value for dimension in port.type.tensor_type.shape.dim]
