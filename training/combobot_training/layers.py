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
    """The first layer, from RGB bytes to half-size planes. A square root brings out the dark."""

    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(3, outputs, 3, 2, 1, bias=False)
        self.finish = nn.Sequential(nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
        self.interleaved = False

    def forward(self, frames: Tensor) -> Tensor:
        light = frames.float().sqrt()
        if self.interleaved:
            # Doing the same sums over one plane, three times as wide, saves onnxruntime a
            # transpose.
            kernel = self.convolution.weight.permute(0, 2, 3, 1).flatten(2)[:, None]
            planes = functional.conv2d(light.flatten(2)[:, None], kernel, None, (2, 6), (1, 3))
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
