"""The depth networks. A frame gives the 3 x 6 grid, the walkable distances and our pitch."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from combobot.world.geometry import DEPTH_COLUMNS, DEPTH_ROWS, WALK_COLUMNS, WALK_LIMIT_UNITS
from combobot_training.common.layers import Residual, Stem, as_planes, conv_norm, convolution
from combobot_training.vision.spaces import FAR_UNITS, Spaces, columns_to_grid

GRID = (DEPTH_ROWS, DEPTH_COLUMNS)


class ColumnNetwork(nn.Module):
    """It folds the picture into one row, a column for each direction of walking."""

    input_size = (90, 160)

    def __init__(self) -> None:
        super().__init__()
        self.columns = nn.Sequential(
            Stem(16),
            convolution(16, 24, stride=2),
            convolution(24, 32, stride=(2, 1)),
            convolution(32, 48, stride=(2, 1)),  # This leaves 6 x 40 cells.
            *conv_norm(48, 96, (6, 1)),
            nn.ReLU(inplace=True),
            *(Residual(96, rows=1, dilation=apart) for apart in (1, 3, 9, 2)),
        )
        self.head = nn.Conv2d(96, DEPTH_ROWS + 2, 1)
        nn.init.zeros_(self.head.weight)
        self.register_buffer("to_grid", columns_to_grid(), persistent=False)

    def forward(self, frames: Tensor) -> Spaces:
        rows = self.head(self.columns(frames))[:, :, 0]
        return Spaces(rows[:, 2:] @ self.to_grid, rows[:, 0], rows[:, 1].mean(1))


class PaperNetwork(nn.Module):
    """The paper's Table 1. It knows only the grid, so depth stands in for where one can walk."""

    input_size = (144, 256)

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, outputs in ((3, 32), (32, 16), (16, 8)):
            layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)]
        layers += [nn.Flatten(), nn.Linear(4608, 128), nn.ReLU(), nn.Dropout(0.5)]
        self.layers = nn.Sequential(*layers, nn.Linear(128, DEPTH_ROWS * DEPTH_COLUMNS))

    def forward(self, frames: Tensor) -> Spaces:
        grid = self.layers(as_planes(frames)).unflatten(1, GRID)
        eye_level = functional.interpolate(grid[:, 1:2].detach(), WALK_COLUMNS, mode="linear")
        walk = eye_level[:, 0] * (FAR_UNITS / WALK_LIMIT_UNITS) ** 0.5
        return Spaces(grid, walk, torch.zeros_like(walk[:, 0]))


DepthNetwork = ColumnNetwork | PaperNetwork
DESIGNS: dict[str, type[DepthNetwork]] = {"columns": ColumnNetwork, "paper": PaperNetwork}


class FrameDepth(nn.Module):
    """The module that is exported. It takes one frame, and gives map units and degrees."""

    def __init__(self, network: DepthNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, frame: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        depth, walk, pitch = self.network(frame[None]).in_units()
        return depth[0], walk[0], pitch
