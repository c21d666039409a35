"""RPNmini: a grid of cells, each with a few anchors that predict a class and a box."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from combobot.world.scene import ENEMY
from combobot_training.layers import as_planes, convolution

CLASSES = (ENEMY,)  # class 0 is the background
STRIDE_PX = 8
ANCHORS_PX = ((6.0, 10.0), (12.0, 21.0), (25.0, 44.0), (55.0, 100.0))  # width, height
# Offsets are multiplied by these, so that a squared error weighs about as much as a wrong class.
CENTRE_GAIN = 5.0
SIZE_GAIN = 3.0
BACKGROUND_PRIOR = 6.0  # the logit that nearly every anchor should start with


def anchor_boxes(height_px: int, width_px: int) -> Tensor:
    """Rows x columns x anchors, flattened, as (centre x, centre y, width, height)."""
    rows, columns = -(-height_px // STRIDE_PX), -(-width_px // STRIDE_PX)
    y, x = torch.meshgrid(torch.arange(rows), torch.arange(columns), indexing="ij")
    centres = (torch.stack((x, y), -1).reshape(-1, 1, 2) + 0.5) * STRIDE_PX
    sizes = torch.tensor(ANCHORS_PX)[None]
    return torch.cat(torch.broadcast_tensors(centres, sizes), -1).reshape(-1, 4)


def encode(boxes: Tensor, anchors: Tensor) -> Tensor:
    centre = (boxes[..., :2] - anchors[..., :2]) / anchors[..., 2:] * CENTRE_GAIN
    return torch.cat((centre, (boxes[..., 2:] / anchors[..., 2:]).log() * SIZE_GAIN), -1)


def decode(offsets: Tensor, anchors: Tensor) -> Tensor:
    centre = anchors[..., :2] + offsets[..., :2] * (anchors[..., 2:] / CENTRE_GAIN)
    return torch.cat((centre, anchors[..., 2:] * (offsets[..., 2:] / SIZE_GAIN).exp()), -1)


class RpnMini(nn.Module):
    """A fine path at the grid's stride, and a coarse one that sees a near enemy whole."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            convolution(3, 16, stride=2),
            convolution(16, 32, stride=2),
            convolution(32, 48, stride=2),
            convolution(48, 48),
        )
        self.coarse = nn.Sequential(
            convolution(48, 64, stride=2), convolution(64, 64), convolution(64, 48, dilation=2)
        )
        self.merge = convolution(48, 48)
        self.head = nn.Conv2d(48, len(ANCHORS_PX) * (1 + len(CLASSES) + 4), 1)
        assert self.head.bias is not None
        self.head.bias.data.view(len(ANCHORS_PX), -1)[:, 0] = BACKGROUND_PRIOR

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Each anchor's class logits and box offsets, for frames of any size."""
        fine = self.fine(as_planes(frames))
        coarse = functional.interpolate(self.coarse(fine), scale_factor=2.0)
        cells = self.head(self.merge(fine + coarse[..., : fine.shape[2], : fine.shape[3]]))
        anchors = cells.permute(0, 2, 3, 1).reshape(len(frames), -1, 1 + len(CLASSES) + 4)
        return anchors[..., :-4], anchors[..., -4:]


class FrameDetector(nn.Module):
    """What is exported: one frame in, every anchor's box and class scores out."""

    anchors: Tensor

    def __init__(self, network: RpnMini, height_px: int, width_px: int) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("anchors", anchor_boxes(height_px, width_px))

    def forward(self, frame: Tensor) -> tuple[Tensor, Tensor]:
        logits, offsets = self.network(frame[None])
        boxes = decode(offsets[0], self.anchors)
        corners = torch.cat((boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, 2:]), -1)
        # Softmax runs along the short axis of a transposed copy, which is many times faster.
        return corners, logits[0].T.softmax(0)[1:]
