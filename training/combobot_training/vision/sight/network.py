"""One network for boxes and free space, in two sizes.

One path reads the whole frame, and another the band round the horizon at twice its resolution.
Each path has a grid of cells that predict a kind, a box and a depth, and each informs the other.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from combobot.world.geometry import DEPTH_ROWS, WALK_COLUMNS
from combobot.world.kinds import KINDS
from combobot.world.observation import BAND_HEIGHT, BAND_TOP, FRAME_HEIGHT, FRAME_WIDTH
from combobot_training.common.layers import Residual, Separable, Stem, conv_norm, convolution
from combobot_training.common.precision import full_precision
from combobot_training.vision.boxes import OFFSETS, depth_units, start_at_prior
from combobot_training.vision.spaces import Spaces, columns_to_grid

STRIDE = 8  # A cell is this many pixels wide, in its path's own input.
MARGIN_PX = 6  # With this above and below the frame, the band is exactly its middle third.
SIZE_CELLS = 3.0  # A box starts as this many cells wide and high.
PRIOR_LOGIT = -7.0  # Nearly every cell is background.
# Training draws frames with enemies more often than they occur, which leaves their logit too high.
ENEMY_EXCESS_LOGIT = 1.0
_SPACE_ROWS = DEPTH_ROWS + 2


@dataclass(frozen=True)
class Design:
    shrink: Literal[1, 2] = 1  # Both inputs are this many times smaller than an observation's.
    stems: tuple[int, int] = (32, 16)  # These are the widths of the band's and of the frame's.
    band_width: int = 48
    band_blocks: tuple[int, int] = (2, 2)  # These work before and after it hears of the frame.
    frame_widths: tuple[int, int, int] = (32, 64, 96)  # These are at strides 8, 16 and 32.
    space_width: int = 96
    detail_width: int = 0  # Above 0, free space has layers of its own before the picture is folded.

    def __post_init__(self) -> None:
        widths = (*self.stems, self.band_width, *self.frame_widths, self.space_width)
        if not all(0 < width <= 1024 for width in (*widths, self.detail_width or 1)):
            raise ValueError("widths must lie between 1 and 1024")

    @property
    def frame_size(self) -> tuple[int, int]:
        return FRAME_HEIGHT // self.shrink, FRAME_WIDTH // self.shrink

    @property
    def band_size(self) -> tuple[int, int]:
        return 2 * BAND_HEIGHT // self.shrink, 2 * FRAME_WIDTH // self.shrink


class Answer(NamedTuple):
    logits: Tensor  # The shape is batch x kinds x cells.
    offsets: Tensor  # The shape is batch x OFFSETS x cells.
    columns: Tensor  # The shape is batch x (walk, pitch and the depth rows) x directions.


def cell_grid(design: Design, width_px: int = FRAME_WIDTH) -> Tensor:
    """Return each cell's x, y and width, in an observation's pixels. The band's cells are first."""
    grids, wide_px = [], STRIDE * design.shrink
    for cell_px, top, height in (
        (wide_px // 2, BAND_TOP, BAND_HEIGHT),
        (wide_px, -MARGIN_PX, FRAME_HEIGHT + 2 * MARGIN_PX),
    ):
        rows, columns = torch.arange(0, height, cell_px), torch.arange(0, width_px, cell_px)
        y, x = torch.meshgrid(top + rows, columns, indexing="ij")
        # The strided convolutions centre a cell's view a quarter of the way in.
        places = torch.stack((x, y)).flatten(1) + cell_px / 4
        grids.append(functional.pad(places, (0, 0, 0, 1), value=cell_px))
    return torch.cat(grids, 1)


def decode(offsets: Tensor, cells: Tensor) -> Tensor:
    """Return centre x, centre y, width and height. They run along the last axis but one."""
    centre = cells[:2] + offsets[..., :2, :] * cells[2]
    return torch.cat((centre, SIZE_CELLS * cells[2] * offsets[..., 2:4, :].clamp(max=6).exp()), -2)


def _blocks(width: int, count: int) -> list[nn.Module]:
    return [Separable(width) for _ in range(count)]


def _doubled(planes: Tensor) -> Tensor:
    return functional.interpolate(planes, scale_factor=2.0)


def _detail(inputs: int, width: int, rows: int, outputs: int) -> nn.Module:
    """Further layers for free space. They start at zero, so a trained network can take them on."""
    last = nn.BatchNorm2d(outputs)
    nn.init.zeros_(last.weight)
    return nn.Sequential(
        *conv_norm(inputs, width, 3, stride=(3, 1), padding=(0, 1)),
        nn.ReLU(inplace=True),
        Separable(width),
        nn.Conv2d(width, outputs, (rows // 3, 1), bias=False),
        last,
    )


class SightNetwork(nn.Module):
    to_grid: Tensor

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        band, (fine, middle, coarse) = design.band_width, design.frame_widths
        (band_stem, frame_stem), (early, late) = design.stems, design.band_blocks
        self.band = nn.Sequential(
            Stem(band_stem, 6, 4), convolution(band_stem, band, 2), *_blocks(band, early)
        )
        self.frame = nn.Sequential(
            Stem(frame_stem, 6, 4, MARGIN_PX // design.shrink),
            convolution(frame_stem, fine, 2),
            Separable(fine),
        )
        self.from_band = conv_norm(band, fine, 2, stride=2)
        self.middle = nn.Sequential(convolution(fine, middle, 2), Separable(middle))
        self.coarse = nn.Sequential(
            convolution(middle, coarse, 2), *_blocks(coarse, 2), conv_norm(coarse, middle)
        )
        self.middle_again = nn.Sequential(Separable(middle), conv_norm(middle, fine))
        self.fine_again = nn.Sequential(*_blocks(fine, 2))
        self.to_band = conv_norm(fine, band)
        self.band_again = nn.Sequential(*_blocks(band, late))
        self.band_head = nn.Conv2d(band, len(KINDS) + OFFSETS, 1)
        self.frame_head = nn.Conv2d(fine, len(KINDS) + OFFSETS, 1)
        for head in (self.band_head, self.frame_head):
            start_at_prior(head, len(KINDS), PRIOR_LOGIT)

        rows, width = (FRAME_HEIGHT + 2 * MARGIN_PX) // STRIDE // design.shrink, design.space_width
        self.fold = conv_norm(fine, width, (rows, 1))
        self.detail = (
            _detail(fine, design.detail_width, rows, width) if design.detail_width else None
        )
        # A column learns where it is, since the same wall is farther off at the frame's edge.
        self.bearings = nn.Parameter(torch.zeros(WALK_COLUMNS // design.shrink, width))
        self.along = nn.Sequential(
            *(Residual(width, rows=1, dilation=apart) for apart in (1, 3, 9 // design.shrink, 2)),
        )
        self.space_head = nn.Conv2d(width, _SPACE_ROWS * design.shrink, 1)
        nn.init.zeros_(self.space_head.weight)
        self.register_buffer("to_grid", columns_to_grid(), persistent=False)

    def forward(self, frames: Tensor, bands: Tensor, columns: Tensor | None = None) -> Answer:
        """For strips of frames, `columns` says which of the frame's cells each one spans."""
        band, fine, both = self.trunk(frames, bands)
        third = fine.shape[2] // 3
        band = self.band_again(band + _doubled(self.to_band(fine[:, :, third : 2 * third])))
        # The heads keep full precision when the rest trains at half, since they place boxes.
        with full_precision(frames.device):
            grids = self.band_head(band.float()), self.frame_head(fine.float())
            cells = torch.cat([grid.flatten(2) for grid in grids], 2)
        return Answer(cells[:, :-OFFSETS], cells[:, -OFFSETS:], self.space_columns(both, columns))

    def trunk(self, frames: Tensor, bands: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the planes of the band, of the frame, and of both, which free space reads."""
        band, fine = self.band(bands), self.frame(frames)
        third = fine.shape[2] // 3
        from_band = functional.pad(self.from_band(band), (0, 0, third, third))
        middle = self.middle(fine + from_band)
        middle = self.middle_again(middle + _doubled(self.coarse(middle)))
        fine = self.fine_again(fine + _doubled(middle))
        return band, fine, fine + from_band

    def space_columns(self, planes: Tensor, columns: Tensor | None = None) -> Tensor:
        """Return an answer's columns. The boxes depend on none of the layers that this uses."""
        bearings = self.bearings[None] if columns is None else self.bearings[columns]
        row = self.fold(planes) + bearings.mT[:, :, None]
        row = self.along((row if self.detail is None else row + self.detail(planes)).relu())
        with full_precision(planes.device):
            rows: Tensor = self.space_head(row.float()).unflatten(1, (_SPACE_ROWS, -1))[:, :, :, 0]
        return rows.mT.flatten(2)

    def space(self, columns: Tensor) -> Spaces:
        """Return what an answer's columns say, normalised. A strip has no depth grid."""
        whole = columns.shape[2] == WALK_COLUMNS
        grid = columns[:, 2:] @ self.to_grid if whole else columns[:, 2:, :0]
        return Spaces(grid, columns[:, 0], columns[:, 1].mean(1))


class FrameSight(nn.Module):
    """The module that is exported. Boxes are in an observation's pixels, whatever the size."""

    cells: Tensor
    excess: Tensor

    def __init__(self, network: SightNetwork) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("cells", cell_grid(network.design))
        self.register_buffer("excess", ENEMY_EXCESS_LOGIT * torch.eye(len(KINDS), 1))

    def forward(self, frame: Tensor, band: Tensor) -> tuple[Tensor, ...]:
        logits, offsets, columns = self.network(frame[None], band[None])
        box = decode(offsets[0], self.cells)
        depth, walk, pitch = self.network.space(columns).in_units()
        boxes = torch.cat((box[:2] - box[2:] / 2, box[2:], depth_units(offsets[0, 4:], box[3:])))
        return boxes, (logits[0] - self.excess).sigmoid(), depth[0], walk[0], pitch
