"""Rewrites a graph so that a vision network's convolutions, or a policy's products, work on bytes.

The heads still answer in floating point, and the boxes are decoded by the same nodes as before.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnxscript.optimizer import remove_unused_nodes

from combobot.agent.vision.sessions import ROOT_STEP
from combobot_export.calibration import LARGEST_WEIGHT, Calibration, Scale, attributes

MICROSOFT = "com.microsoft"  # These are onnxruntime's own operators.
GROUP_BYTES = 12  # onnxruntime's fast convolution reads four bytes at a time: here, four pixels.
EDGE_BYTES = 6  # Two black pixels go on each side of a picture.
_LAST, _FIRST = [0, 2, 3, 1], [0, 3, 1, 2]  # These move the channels there.

LEAST_WEIGHTS = 2**14  # A smaller layer would gain less than the rounding of its inputs costs.


def in_bytes(model: onnx.ModelProto, calibration: Calibration) -> onnx.ModelProto:
    """Return the new graph. It reads pictures as the square roots of their bytes."""
    rewriter = _Rewriter(model.graph, calibration)
    for node in model.graph.node:
        rewriter.rewrite(node)
    constants = [*model.graph.initializer, *rewriter.constants]
    graph = helper.make_graph(
        rewriter.nodes, "int8", model.graph.input, model.graph.output, constants
    )
    opsets = [*model.opset_import, helper.make_opsetid(MICROSOFT, 1)]
    rewritten = helper.make_model(graph, opset_imports=opsets, ir_version=model.ir_version)
    remove_unused_nodes(rewritten)
    return rewritten


def products_in_bytes(model: onnx.ModelProto) -> onnx.ModelProto | None:
    """Return a policy's new graph, or None if no layer is large enough.

    A decision reads each weight once, so its time is that of fetching them. Inputs are rounded as
    they come, by their own range, which needs no calibration.
    """
    rewritten = onnx.ModelProto.FromString(model.SerializeToString())
    graph, changed = rewritten.graph, False
    constants = {one.name: numpy_helper.to_array(one) for one in graph.initializer}
    for node in graph.node:
        weights = constants.get(node.input[1]) if node.op_type in ("Gemm", "MatMul") else None
        if weights is None or weights.size < LEAST_WEIGHTS:
            continue
        weights = weights.T if attributes(node).get("transB") else weights
        steps = np.maximum(np.abs(weights).max(0), 1e-12) / LARGEST_WEIGHT
        parts = (weights / steps).round().astype(np.int8), steps, np.zeros(len(steps), np.int8)
        names = [f"{node.output[0]}_{part}" for part in ("weights", "steps", "zeros")]
        graph.initializer.extend(map(numpy_helper.from_array, parts, names))
        inputs, changed = [node.input[0], *names, *node.input[2:]], True
        node.CopyFrom(
            helper.make_node("DynamicQuantizeMatMul", inputs, node.output, domain=MICROSOFT)
        )
    rewritten.opset_import.append(helper.make_opsetid(MICROSOFT, 1))
    del rewritten.metadata_props[:], graph.value_info[:]
    remove_unused_nodes(rewritten)
    return rewritten if changed else None


def split_off_space(sight: onnx.ModelProto) -> tuple[onnx.ModelProto, onnx.ModelProto]:
    """Split a sight network in bytes into one graph for the boxes and one for free space.

    After the boxes and scores, the first gives the planes that the second reads.
    """
    boxes, space = (onnx.ModelProto.FromString(sight.SerializeToString()) for _ in range(2))
    del boxes.graph.output[2:], space.graph.output[:2]
    for part in (boxes, space):
        remove_unused_nodes(part)
    made = {name for node in boxes.graph.node for name in node.output}
    own = [node for node in space.graph.node if node.output[0] not in made]
    del space.graph.node[:], space.graph.input[:]
    for name in sorted(made.intersection(name for node in own for name in node.input)):
        port = helper.make_tensor_value_info(f"{name}_planes", onnx.TensorProto.UINT8, [None] * 4)
        boxes.graph.node.append(helper.make_node("Transpose", [name], [port.name], perm=_LAST))
        boxes.graph.output.append(port)
        space.graph.input.append(port)
        space.graph.node.append(helper.make_node("Transpose", [port.name], [name], perm=_FIRST))
    space.graph.node.extend(own)
    remove_unused_nodes(space)
    return boxes, space


def allow_any_width(boxes: onnx.ModelProto, columns: NDArray[np.int64]) -> None:
    """Let the graph for boxes read narrower pictures too.

    `columns` has each cell's column in the network's frame. A strip has the cells left of its edge.
    """
    graph = boxes.graph
    del graph.value_info[:]
    for port in (*graph.input, *graph.output[:2]):
        port.type.tensor_type.shape.dim[1].dim_param = f"{port.name}_width"
    heads = {node.output[0] for node in graph.node if node.op_type == "Transpose"}
    flat = {n.input[1] for n in graph.node if n.op_type == "Reshape" and n.input[0] in heads}
    first = [
        helper.make_node("Shape", ["frame"], ["width"], start=1, end=2),
        helper.make_node("Less", ["columns", "width"], ["inside"]),
    ]
    for constant in graph.initializer:
        if constant.name in flat and constant.dims == [3]:
            any_count = np.array([*numpy_helper.to_array(constant)[:2], -1])
            constant.CopyFrom(numpy_helper.from_array(any_count, constant.name))
        elif constant.dims[-1:] == [len(columns)]:
            name, constant.name = constant.name, f"all_{constant.name}"
            first.append(helper.make_node("Compress", [constant.name, "inside"], [name], axis=-1))
    graph.initializer.append(numpy_helper.from_array(columns, "columns"))
    for node in reversed(first):
        graph.node.insert(0, node)


class _Rewriter:
    """Each tensor that is now in bytes is also offered in floating point, under its old name."""

    def __init__(self, graph: onnx.GraphProto, calibration: Calibration) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._calibration = calibration
        self._inputs = {port.name: port.type.tensor_type.shape for port in graph.input}
        self._makers = {name: node for node in graph.node for name in node.output}
        self._readers = defaultdict(list)
        for node in graph.node:
            for name in node.input:
                self._readers[name].append(node)
        self._bytes: dict[str, tuple[str, Scale]] = {}

    def rewrite(self, node: onnx.NodeProto) -> None:
        kind, (first, *rest) = node.op_type, node.input
        if first not in self._bytes:
            if kind != "Conv":
                self.nodes.append(node)
                return
            made, scale = self._stem(node), self._scale_after(node)
        elif kind == "Conv" and self._readers[node.output[0]][0].op_type == "Reshape":
            self._head(node)
            return
        elif kind == "Conv":
            weights = self._calibration.rounded(node)
            scale = self._scale_after(node)
            made = self._convolution(*self._bytes[first], *weights, scale, **attributes(node))
        elif kind == "Add":
            scale = self._scale_after(node)
            terms = (*self._term(first), *self._term(rest[0]), *self._numbers(scale))
            made = self._add("QLinearAdd", *terms, domain=MICROSOFT)
        else:
            made, scale = self._bytes[first]
            if kind == "Resize":
                made = self._doubled(made, self._calibration.shapes[first])
            elif kind == "Pad":
                made = self._add("Pad", made, rest[0], np.uint8(scale.zero))
            elif kind == "Slice":
                made = self._add("Slice", made, *rest)
            elif kind != "Relu" or scale.zero:  # With a zero of 0, the bytes end at 0 anyway.
                self.nodes.append(node)
                return
        self._bytes[node.output[0]] = made, scale
        self._add("DequantizeLinear", made, *self._numbers(scale), output=node.output[0])

    def _stem(self, node: onnx.NodeProto) -> str:
        """The first layer reads four pixels as one, and makes two neighbouring outputs at once."""
        picture = node.input[0]
        while picture not in self._inputs:
            picture = self._makers[picture].input[0]
        about, rows = attributes(node), self._inputs[picture].dim[-3].dim_value
        (down, across), (top, left) = about["strides"], about["pads"][:2]
        weights, steps, bias = self._calibration.rounded(node)
        outputs, _, height, width = weights.shape
        start = EDGE_BYTES - left
        groups = -(-(start + across + width) // GROUP_BYTES)
        paired = np.zeros((2, outputs, height, groups * GROUP_BYTES), np.int8)
        for one, begin in zip(paired, (start, start + across), strict=True):
            one[..., begin : begin + width] = weights[:, 0]
        paired = paired.reshape(2 * outputs, height, groups, -1).transpose(0, 3, 1, 2)
        if len(self._inputs[picture].dim) == 3:
            picture = self._add("Unsqueeze", picture, np.array([0]))
        made = self._add("Reshape", picture, np.array([0, rows, -1]))
        made = self._add("Pad", made, np.array([0, 0, EDGE_BYTES] * 2))
        made = self._add("Reshape", made, np.array([0, rows, -1, GROUP_BYTES]))
        made = self._convolution(
            self._channels_first(made),
            Scale(ROOT_STEP, 0),
            *(paired, np.tile(steps, 2), np.tile(bias, 2), self._scale_after(node)),
            strides=[down, 2 * across // GROUP_BYTES],
            pads=[top, 0, top, 0],
        )
        made = self._add("Reshape", self._channels_last(made), np.array([0, 0, -1, outputs]))
        return self._channels_first(made)

    def _convolution(
        self,
        planes: str,
        given: Scale,
        weights: NDArray[np.int8],
        steps: NDArray[Any],
        bias: NDArray[Any],
        wanted: Scale,
        **about: Any,
    ) -> str:
        return self._add(
            "QLinearConv",
            *(planes, *self._numbers(given)),
            *(weights, steps.astype(np.float32), np.zeros(len(steps), np.int8)),
            *self._numbers(wanted),
            (bias / (steps * given.step)).round().clip(-(2**30), 2**30).astype(np.int32),
            **about,
        )

    def _head(self, node: onnx.NodeProto) -> None:
        planes, scale = self._bytes[node.input[0]]
        weights, steps, bias = self._calibration.rounded(node)
        step, zero = self._numbers(scale)
        made = self._add(
            "MatMulIntegerToFloat",
            *(self._channels_last(planes), weights[:, :, 0, 0].T, step, steps.astype(np.float32)),
            *(zero, np.int8(0), bias.astype(np.float32)),
            domain=MICROSOFT,
        )
        self._channels_first(made, node.output[0])

    def _doubled(self, planes: str, size: Sequence[int]) -> str:
        """Repeating whole pixels and whole rows is several times as fast as `Resize`."""
        channels, rows = size[1:3]
        made = self._channels_last(planes)
        made = self._add("Concat", made, made, axis=3)
        made = self._add("Reshape", made, np.array([0, rows, -1]))
        made = self._add("Concat", made, made, axis=2)
        made = self._add("Reshape", made, np.array([0, 2 * rows, -1, channels]))
        return self._channels_first(made)

    def _scale_after(self, node: onnx.NodeProto) -> Scale:
        """What a ReLU would cut off gets none of the bytes."""
        reader, *others = self._readers[node.output[0]]
        last = reader if reader.op_type == "Relu" and not others else node
        return self._calibration.scale(last.output[0])

    def _term(self, name: str) -> Sequence[Any]:
        if name in self._bytes:
            made, scale = self._bytes[name]
            return made, *self._numbers(scale)
        values = self._calibration.constants[name]
        scale = Scale.spanning(float(values.min()), float(values.max()))
        whole = (values / scale.step + scale.zero).round().clip(0, 255).astype(np.uint8)
        return whole, *self._numbers(scale)

    @staticmethod
    def _numbers(scale: Scale) -> tuple[np.float32, np.uint8]:
        return np.float32(scale.step), np.uint8(scale.zero)

    # onnxruntime keeps bytes with their channels last, so it cancels these against its own.
    def _channels_last(self, planes: str) -> str:
        return self._add("Transpose", planes, perm=_LAST)

    def _channels_first(self, planes: str, output: str | None = None) -> str:
        return self._add("Transpose", planes, perm=_FIRST, output=output)

    def _add(self, kind: str, *inputs: Any, output: str | None = None, **about: Any) -> str:
        """Add a node, whose inputs are names or constants, and return its output's name."""
        names = []
        for given in inputs:
            if not isinstance(given, str):
                name = f"c{len(self.constants)}"
                self.constants.append(numpy_helper.from_array(np.asarray(given), name))
                given = name
            names.append(given)
        output = output or f"b{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **about))
        return output
