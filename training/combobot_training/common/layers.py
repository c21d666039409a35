"""Pieces that the networks share."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

Size = int | tuple[int, int]  # A pair is for the rows and the columns.


def conv_norm(inputs: int, outputs: int, kernel: Size = 1, **layout: Any) -> nn.Sequential:
    """A convolution and its batch normalisation. `layout` is passed to `nn.Conv2d`."""
    layer = nn.Conv2d(inputs, outputs, kernel, bias=False, **layout)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs))


def convolution(inputs: int, outputs: int, stride: Size = 1, dilation: int = 1) -> nn.Sequential:
    layers = conv_norm(inputs, outputs, 3, stride=stride, padding=dilation, dilation=dilation)
    return layers.append(nn.ReLU(inplace=True))


def as_planes(frames: Tensor) -> Tensor:
    """Turn batch x height x width x 3 bytes into channels first, with about unit variance."""
    return frames.to(torch.float32, copy=True).sub_(64.0).div_(48.0).permute(0, 3, 1, 2)


class Stem(nn.Module):
    """The first layer, from RGB bytes to smaller planes. A square root brings out the dark."""

    def __init__(self, outputs: int, kernel: int = 3, stride: int = 2, margin: int = 0) -> None:
        """`margin` adds this many black rows above the picture, and as many below."""
        super().__init__()
        self.convolution = nn.Conv2d(3, outputs, kernel, stride, (1 + margin, 1), bias=False)
        self._stride, self._padding = (stride, 3 * stride), (1 + margin, 3)
        self.finish = nn.Sequential(nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
        self.interleaved = False

    def forward(self, frames: Tensor) -> Tensor:
        light = frames.float().sqrt()
        if self.interleaved:
            # Doing the same sums over one plane, three times as wide, saves onnxruntime a
            # transpose.
            kernel = self.convolution.weight.permute(0, 2, 3, 1).flatten(2)[:, None]
            plane = light.flatten(2)[:, None]
            planes = functional.conv2d(plane, kernel, None, self._stride, self._padding)
        else:
            planes = self.convolution(light.permute(0, 3, 1, 2))
        finished: Tensor = self.finish(planes)
        return finished


class Residual(nn.Module):
    def __init__(self, width: int, rows: int = 3, dilation: int = 1) -> None:
        """Its kernel has this many rows, and three columns that lie `dilation` apart."""
        super().__init__()
        padding = rows // 2, dilation
        self.change = conv_norm(width, width, (rows, 3), padding=padding, dilation=(1, dilation))

    def forward(self, planes: Tensor) -> Tensor:
        return functional.relu_(self.change(planes) + planes)


class Separable(nn.Module):
    """A residual block that mixes neighbours within each plane, and then the planes.

    With 48 planes it takes less than half the work of a `Residual`.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.change = nn.Sequential(
            nn.Conv2d(width, width, 3, padding=1, groups=width, bias=False),
            *conv_norm(width, 2 * width),
            nn.ReLU(inplace=True),
            *conv_norm(2 * width, width),
        )

    def forward(self, planes: Tensor) -> Tensor:
        changed: Tensor = self.change(planes) + planes
        return changed
