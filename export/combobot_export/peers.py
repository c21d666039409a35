"""Networks of the shapes that other bots use, for `bot bench --peers`.

Their weights are random: they are only ever timed.
"""

from pathlib import Path

import torch
from torch import Tensor, nn

from combobot_export.graphs import to_onnx
from combobot_training.depth.network import PaperNetwork
from combobot_training.detector.network import FrameDetector, RpnMini
from combobot_training.detector.train import PRESETS
from combobot_training.drqn import network as drqn
from combobot_training.layers import as_planes

MATRIX_SIZE = 512


class _Table1(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = PaperNetwork().layers

    def forward(self, frame: Tensor) -> Tensor:
        grid: Tensor = self.layers(as_planes(frame[None]))
        return grid


class _SampleFactory(nn.Module):
    """Sample Factory's Doom policy.

    It has three convolutions on 72 x 128 pixels, two dense inputs, and an LSTM of 512.
    """

    def __init__(self) -> None:
        super().__init__()
        self.frame = nn.Sequential(
            *(nn.Conv2d(3, 32, 8, 4), nn.ELU(), nn.Conv2d(32, 64, 4, 2), nn.ELU()),
            *(nn.Conv2d(64, 128, 3, 2), nn.ELU(), nn.Flatten(), nn.Linear(2304, 512), nn.ELU()),
        )
        self.status = nn.Sequential(nn.Linear(23, 128), nn.ELU(), nn.Linear(128, 128), nn.ELU())
        self.memory = nn.LSTMCell(640, 512)
        self.head = nn.Linear(512, 42)

    def forward(self, frame: Tensor, status: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        seen = torch.cat((self.frame(as_planes(frame[None])), self.status(status)), 1)
        hidden, cell = self.memory(seen, (state[0], state[1]))
        return self.head(hidden), cell


def write_peers(folder: Path) -> dict[str, tuple[Path, float]]:
    """Write each peer's ONNX file, and return its path and its GFLOP."""

    def frame(height: int, width: int) -> Tensor:
        return torch.zeros(height, width, 3, dtype=torch.uint8)

    arnold = drqn.Ensemble([drqn.QNetwork(3, drqn.ARNOLD)])
    detector = FrameDetector(RpnMini(PRESETS["paper"]["design"]), 576, 1024)
    nn.init.normal_(detector.network.head.weight)
    peers: dict[str, tuple[nn.Module, tuple[Tensor, ...]]] = {
        "paper_detector": (detector, (frame(576, 1024),)),
        "paper_depth": (_Table1(), (frame(*PaperNetwork.input_size),)),
        "arnold_drqn": (arnold, (frame(60, 108), torch.zeros(2), arnold.blank_state)),
        "sample_factory": (
            _SampleFactory(),
            (frame(72, 128), torch.zeros(1, 23), torch.zeros(2, 1, 512)),
        ),
        "matrix_multiply": (
            nn.Linear(MATRIX_SIZE, MATRIX_SIZE, bias=False),
            (torch.zeros(MATRIX_SIZE, MATRIX_SIZE),),
        ),
    }
    written = {}
    for name, (module, example) in peers.items():
        model, gflop = to_onnx(module.eval(), example)
        (folder / f"{name}.onnx").write_bytes(model.SerializeToString())
        written[name] = folder / f"{name}.onnx", gflop
    return written
