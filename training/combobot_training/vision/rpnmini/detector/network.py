"""RPNmini: a grid of cells, each with anchors that predict a kind, a box and a depth."""

from dataclasses import dataclass
from itertools import chain

import torch
from torch import Tensor, nn
from torch.nn import functional

from combobot.world.kinds import ENEMY, KINDS
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH
from combobot_training.common.layers import Residual, Stem, convolution
from combobot_training.vision.boxes import OFFSETS, depth_units, start_at_prior

STRIDE_PX = 8
# Offsets are multiplied by these, so that a squared error weighs about as much as a wrong class.
CENTRE_GAIN = 5.0
SIZE_GAIN = 3.0
PRIOR_LOGIT = -5.0  # Nearly every anchor is background.


@dataclass(frozen=True)
class Design:
    kinds: tuple[str, ...] = KINDS
    anchors_px: tuple[tuple[float, float], ...] = ((14.0, 18.0),)  # Each is a width and a height.
    # With softmax, kinds compete with each other and the background. Without, each has a sigmoid.
    softmax: bool = False
    widths: tuple[int, int, int, int] = (16, 32, 64, 64)  # These are at strides 2, 4, 8 and 16.
    sharp_layers: int = 1  # These work at stride 4, and place the edges of small boxes.

    def __post_init__(self) -> None:
        if self.kinds[:1] != (ENEMY,) or not set(self.kinds) <= set(KINDS):
            raise ValueError(f"kinds are {ENEMY}, and then any of {', '.join(KINDS[1:])}")
        if not self.anchors_px or not all(n > 0 for n in chain(self.widths, *self.anchors_px)):
            raise ValueError("widths and anchors must be positive")


def anchor_boxes(design: Design, height_px: int, width_px: int) -> Tensor:
    """Return centre x, centre y, width and height, flattened over anchors x rows x columns."""
    rows, columns = -(-height_px // STRIDE_PX), -(-width_px // STRIDE_PX)
    y, x = torch.meshgrid(torch.arange(rows), torch.arange(columns), indexing="ij")
    # Strided convolutions centre a cell's view on its first pixel.
    centres = torch.stack((x, y)).reshape(2, 1, -1) * STRIDE_PX + 0.5
    sizes = torch.tensor(design.anchors_px).T[..., None]
    return torch.cat(torch.broadcast_tensors(centres, sizes)).flatten(1)


def encode(boxes: Tensor, anchors: Tensor) -> Tensor:
    """Here and in `decode`, the four numbers of a box run along the first axis."""
    centre = (boxes[:2] - anchors[:2]) / anchors[2:] * CENTRE_GAIN
    return torch.cat((centre, (boxes[2:] / anchors[2:]).log() * SIZE_GAIN))


def decode(offsets: Tensor, anchors: Tensor) -> Tensor:
    centre = anchors[:2] + offsets[:2] * (anchors[2:] / CENTRE_GAIN)
    return torch.cat((centre, anchors[2:] * (offsets[2:4] / SIZE_GAIN).exp()))


class RpnMini(nn.Module):
    """A fine path at the grid's stride, and a coarse one that sees a near enemy whole."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        half, quarter, fine, coarse = design.widths
        self.fine = nn.Sequential(
            *(Stem(half), convolution(half, quarter, 2)),
            *(Residual(quarter) for _ in range(design.sharp_layers)),
            *(convolution(quarter, fine, 2), Residual(fine)),
        )
        self.coarse = nn.Sequential(
            convolution(fine, coarse, 2), Residual(coarse), convolution(coarse, fine, dilation=2)
        )
        self.merge = Residual(fine)
        anchors, kinds = len(design.anchors_px), len(design.kinds)
        self.head = nn.Conv2d(fine, (kinds + OFFSETS) * anchors, 1)
        start_at_prior(self.head, kinds * anchors, PRIOR_LOGIT)

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Return logits (batch x kinds x anchors) and offsets (batch x 5 x anchors)."""
        fine = self.fine(frames)
        coarse = functional.interpolate(self.coarse(fine), scale_factor=2.0)
        outputs = self.head(self.merge(fine + coarse[..., : fine.shape[2], : fine.shape[3]]))
        outputs = outputs.reshape(len(frames), len(self.design.kinds) + OFFSETS, -1)
        return outputs[:, :-OFFSETS], outputs[:, -OFFSETS:]

    def scores(self, logits: Tensor) -> Tensor:
        return (
            with_background(logits).softmax(1)[:, 1:] if self.design.softmax else logits.sigmoid()
        )


def with_background(logits: Tensor) -> Tensor:
    return functional.pad(logits, (0, 0, 1, 0))


class FrameDetector(nn.Module):
    """The module that is exported. It gives each anchor's box, depth and scores for one frame."""

    anchors: Tensor

    def __init__(self, network: RpnMini) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("anchors", anchor_boxes(network.design, FRAME_HEIGHT, FRAME_WIDTH))

    def forward(self, frame: Tensor) -> tuple[Tensor, Tensor]:
        logits, offsets = self.network(frame[None])
        box = decode(offsets[0], self.anchors)
        depth = depth_units(offsets[0, 4:], box[3:])
        return torch.cat((box[:2] - box[2:] / 2, box[2:], depth)), self.network.scores(logits)[0]
