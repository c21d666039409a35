"""Pieces that the networks share."""

from torch import Tensor, nn


def convolution(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def as_planes(frames: Tensor) -> Tensor:
    """Batch x height x width x 3 in 0 to 255, to channels first and about unit variance."""
    return (frames.permute(0, 3, 1, 2).float() - 64.0) / 48.0
