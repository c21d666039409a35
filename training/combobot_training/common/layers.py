"""Pieces that the networks share."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def convolution(
    inputs: int, outputs: int, stride: int | tuple[int, int] = 1, dilation: int = 1
) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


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
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.change = convolution(width, width, dilation=dilation)[:2]

    def forward(self, planes: Tensor) -> Tensor:
        return functional.relu_(self.change(planes) + planes)


def pointwise(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs))


class Separable(nn.Module):
    """A residual block that mixes neighbours within each plane, and then the planes.

    With 48 planes it takes less than half the work of a `Residual`.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.change = nn.Sequential(
            nn.Conv2d(width, width, 3, padding=1, groups=width, bias=False),
            *pointwise(width, 2 * width),
            nn.ReLU(inplace=True),
            *pointwise(2 * width, width),
        )

    def forward(self, planes: Tensor) -> Tensor:
        changed: Tensor = self.change(planes) + planes
        return changed


class AlongRow(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.change = nn.Sequential(
            nn.Conv2d(width, width, (1, 3), 1, (0, dilation), (1, dilation), bias=False),
            nn.BatchNorm2d(width),
        )

    def forward(self, row: Tensor) -> Tensor:
        return functional.relu_(self.change(row) + row)
