"""The depth network: a frame in, the 3 x 6 grid of mean depth out."""

from torch import Tensor, nn

from combobot.world.scene import DEPTH_COLUMNS, DEPTH_ROWS
from combobot_training.layers import as_planes, convolution

INPUT_HEIGHT = 90
INPUT_WIDTH = 160
FAR_UNITS = 1900.0  # where the engine's depth buffer saturates


def normalise(depth_units: Tensor) -> Tensor:
    """To [0, 1]. The root spends the network's precision on near walls, where it matters."""
    return (depth_units / FAR_UNITS).sqrt()


def to_units(normalised: Tensor) -> Tensor:
    return normalised.clamp(0.0, 1.0).square() * FAR_UNITS


class DepthNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            convolution(3, 16, stride=2),
            convolution(16, 32, stride=2),
            convolution(32, 48, stride=2),
            convolution(48, 64, stride=2),
            convolution(64, 64),
            convolution(64, 16),  # 16 x 6 x 10
        )
        self.head = nn.Sequential(
            nn.Flatten(),
            nn.Linear(16 * 6 * 10, 128),
            nn.ReLU(),
            nn.Linear(128, DEPTH_ROWS * DEPTH_COLUMNS),
            nn.Unflatten(1, (DEPTH_ROWS, DEPTH_COLUMNS)),
        )

    def forward(self, frames: Tensor) -> Tensor:
        grids: Tensor = self.head(self.features(as_planes(frames)))
        return grids


class FrameDepth(nn.Module):
    """What is exported: one frame in, map units out."""

    def __init__(self, network: DepthNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, frame: Tensor) -> Tensor:
        return to_units(self.network(frame[None])[0])
