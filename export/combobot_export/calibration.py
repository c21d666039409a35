"""What a network's tensors hold on real frames, and the whole numbers that stand for them best."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from combobot.agent.vision.sessions import Inputs, open_session

# Without VNNI, a processor adds two products of a byte and a weight in 16 bits. With weights up to
# this size the sum cannot overflow, so every processor computes the same whole numbers.
LARGEST_WEIGHT = 64
SAMPLED_PLACES = 128  # A convolution's input is sampled at this many places of each picture.
DAMPING = 0.01
LEAST_SPAN = 1e-3  # With finer steps, the bias of a plane without weights would not fit 32 bits.


@dataclass(frozen=True)
class Scale:
    """A byte `b` stands for `step * (b - zero)`."""

    step: float
    zero: int

    @classmethod
    def spanning(cls, low: float, high: float) -> "Scale":
        low, high = min(low, 0.0), max(high, 0.0)
        step = (high - low) / 255 or 1.0
        return cls(step, round(-low / step))


def attributes(node: onnx.NodeProto) -> dict[str, Any]:
    return {one.name: onnx.helper.get_attribute_value(one) for one in node.attribute}


class Calibration:
    """Runs a graph, and keeps each tensor's range and each convolution's second moments."""

    def __init__(self, model: onnx.ModelProto, examples: Iterable[Inputs]) -> None:
        self.constants = {t.name: onnx.numpy_helper.to_array(t) for t in model.graph.initializer}
        convolutions = [node for node in model.graph.node if node.op_type == "Conv"]
        planes = (n.output[0] for n in model.graph.node if n.op_type in ("Conv", "Add", "Relu"))
        names = list({*planes, *(node.input[0] for node in convolutions)})
        exposed = onnx.ModelProto.FromString(model.SerializeToString())
        exposed.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
        session = open_session(exposed.SerializeToString())
        self._ranges = dict.fromkeys(names, (0.0, 0.0))
        self._moments: dict[str, Tensor | float] = {node.name: 0.0 for node in convolutions}
        generator = torch.Generator().manual_seed(0)
        for inputs in examples:
            tensors = dict(zip(names, session.run(names, inputs), strict=True))
            for name, tensor in tensors.items():
                low, high = self._ranges[name]
                self._ranges[name] = min(low, float(tensor.min())), max(high, float(tensor.max()))
            for node in convolutions:
                read = self._windows(node, torch.from_numpy(tensors[node.input[0]]), generator)
                self._moments[node.name] += (read @ read.mT).double()
        self.shapes = {name: tensor.shape for name, tensor in tensors.items()}

    def scale(self, tensor: str) -> Scale:
        return Scale.spanning(*self._ranges[tensor])

    def rounded(self, node: onnx.NodeProto) -> tuple[NDArray[np.int8], NDArray[Any], NDArray[Any]]:
        """Return a convolution's weights as whole numbers, each output's step, and the bias.

        The weights are rounded one input at a time, and those that are left make up for the error
        as far as their inputs go with that one. This is GPTQ (Frantar and others, 2022).
        """
        weights, moments = self.constants[node.input[1]], torch.as_tensor(self._moments[node.name])
        bias = self.constants[node.input[2]] if node.input[2:] else np.zeros(len(weights))
        groups, size = moments.shape[:2]
        left = np.column_stack((weights.reshape(len(weights), -1), bias)).reshape(groups, -1, size)
        left = left.astype(float)
        steps = np.abs(left[..., :-1]).max(2).clip(LEAST_SPAN) / LARGEST_WEIGHT
        damping = DAMPING * moments.diagonal(dim1=1, dim2=2).mean(1)[:, None, None]
        inverse = torch.linalg.inv(moments + damping * torch.eye(size))
        shares = torch.linalg.cholesky(inverse, upper=True).numpy()
        whole = np.empty((*left.shape[:2], size - 1), np.int8)
        for at in range(size - 1):
            whole[..., at] = (left[..., at] / steps).round().clip(-LARGEST_WEIGHT, LARGEST_WEIGHT)
            error = (left[..., at] - steps * whole[..., at]) / shares[:, None, at, at]
            left[..., at:] -= error[..., None] * shares[:, None, at, at:]
        return whole.reshape(weights.shape), steps.ravel(), left[..., -1].ravel()

    def _windows(self, node: onnx.NodeProto, planes: Tensor, generator: torch.Generator) -> Tensor:
        """Return groups x inputs x places. The last input is always 1, for the bias."""
        about, kernel = attributes(node), self.constants[node.input[1]].shape[2:]
        read = functional.unfold(
            planes, kernel, about["dilations"], about["pads"][:2], about["strides"]
        )
        places = torch.randperm(read.shape[2], generator=generator)[:SAMPLED_PLACES]
        read = read[:, :, places].transpose(0, 1).flatten(1).unflatten(0, (about["group"], -1))
        return functional.pad(read, (0, 0, 0, 1), value=1.0)
