"""Networks of the shapes that other bots use, for `bot bench --peers`.

Their weights are random: they are only ever timed. Each is exported in its fastest form, and
without the work around it, such as scaling pixels and decoding boxes.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from combobot_export.graphs import to_onnx
from combobot_training.drqn import network as drqn
from combobot_training.vision.rpnmini.depth.network import PaperNetwork
from combobot_training.vision.rpnmini.detector.network import RpnMini
from combobot_training.vision.rpnmini.detector.train import PRESETS

MATRIX_SIZE = 512
CHANNEL_BLOCK = 16  # onnxruntime's fast convolution takes its channels in whole blocks.
LARGE_LAYER_WEIGHTS = 100_000  # A smaller layer stays in the processor's cache.


class Pointwise(nn.Module):
    """A dense layer for one row, as a 1 x 1 convolution.

    With one row, a large layer spends its time waiting for its weights to come from memory.
    onnxruntime's `Conv` reads them faster than its `Gemm` and `MatMul`, which suit many rows.
    """

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.padding = -weight.shape[1] % CHANNEL_BLOCK
        self.weight = nn.Parameter(functional.pad(weight, (0, self.padding))[..., None, None])
        self.bias = nn.Parameter(bias)

    def forward(self, row: Tensor) -> Tensor:
        if self.padding:
            row = functional.pad(row, (0, self.padding))
        return functional.conv2d(row.reshape(1, -1, 1, 1), self.weight, self.bias).flatten(1)


class PointwiseLstm(nn.Module):
    """An LSTM cell whose gates come from one `Pointwise` layer."""

    def __init__(self, cell: nn.LSTMCell) -> None:
        super().__init__()
        weight = torch.cat((cell.weight_ih, cell.weight_hh), 1)
        self.gates = Pointwise(weight, cell.bias_ih + cell.bias_hh)

    def forward(self, row: Tensor, state: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        hidden, cell = state
        admit, keep, new, show = self.gates(torch.cat((row, hidden), 1)).chunk(4, 1)
        cell = keep.sigmoid() * cell + admit.sigmoid() * new.tanh()
        return show.sigmoid() * cell.tanh(), cell


def make_pointwise(module: nn.Module) -> None:
    """Replace the LSTM cells and large dense layers inside a network that takes one row."""
    for name, layer in module.named_children():
        if isinstance(layer, nn.LSTMCell):
            setattr(module, name, PointwiseLstm(layer))
        elif isinstance(layer, nn.Linear) and layer.weight.numel() >= LARGE_LAYER_WEIGHTS:
            setattr(module, name, Pointwise(layer.weight, layer.bias))
        else:
            make_pointwise(layer)


class _Arnold(nn.Module):
    """One step of our Q-network at Arnold's size."""

    def __init__(self) -> None:
        super().__init__()
        network = drqn.QNetwork(3, drqn.ARNOLD)
        assert network.enemy is not None
        self.features, self.enemy = network.features, network.enemy
        self.memory, self.values = network.memory, network.values

    def forward(
        self, planes: Tensor, status: Tensor, hidden: Tensor, cell: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        seen = self.features(planes)
        given = torch.cat((seen, status, self.enemy(seen).sigmoid()), 1)
        hidden, cell = self.memory(given, (hidden, cell))
        return self.values(hidden), hidden, cell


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

    def forward(
        self, planes: Tensor, status: Tensor, hidden: Tensor, cell: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        seen = torch.cat((self.frame(planes), self.status(status)), 1)
        hidden, cell = self.memory(seen, (hidden, cell))
        return self.head(hidden), hidden, cell


def build_peers() -> dict[str, tuple[nn.Module, tuple[Tensor, ...]]]:
    """Return each peer as its authors wrote it, with inputs of the right shapes."""

    def planes(height: int, width: int) -> Tensor:
        return torch.zeros(1, 3, height, width)

    detector = RpnMini(PRESETS["paper"]["design"])
    nn.init.normal_(detector.head.weight)
    state = torch.zeros(1, 512), torch.zeros(1, 512)
    return {
        "paper_detector": (detector, (torch.zeros(1, 576, 1024, 3, dtype=torch.uint8),)),
        "paper_depth": (PaperNetwork().layers, (planes(*PaperNetwork.input_size),)),
        "arnold_drqn": (_Arnold(), (planes(60, 108), torch.zeros(1, 2), *state)),
        "sample_factory": (_SampleFactory(), (planes(72, 128), torch.zeros(1, 23), *state)),
        # This one measures the core. It has no layers inside, so it stays a matrix product.
        "matrix_multiply": (
            nn.Linear(MATRIX_SIZE, MATRIX_SIZE, bias=False),
            (torch.zeros(MATRIX_SIZE, MATRIX_SIZE),),
        ),
    }


def write_peer(module: nn.Module, example: tuple[Tensor, ...], path: Path) -> float:
    """Write a peer's ONNX file, and return its GFLOP. The module is changed."""
    make_pointwise(module)
    model, gflop = to_onnx(module.eval(), example)
    path.write_bytes(model.SerializeToString())
    return gflop


def write_peers(folder: Path) -> dict[str, tuple[Path, float]]:
    """Write each peer's ONNX file, and return its path and its GFLOP."""
    written = {}
    for name, (module, example) in build_peers().items():
        path = folder / f"{name}.onnx"
        written[name] = path, write_peer(module, example, path)
    return written
