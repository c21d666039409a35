"""From stored examples to a network's inputs and labels, with random changes. It runs on a GPU."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from combobot.world.geometry import WALK_COLUMNS
from combobot.world.kinds import WEAPONS
from combobot.world.observation import FRAME_WIDTH
from combobot_training.vision.data.augment import Lighting
from combobot_training.vision.sight.network import STRIDE, Design
from combobot_training.vision.sight.pool import SOUGHT_AREA_PX, Examples
from combobot_training.vision.spaces import Spaces

MOST_SHIFT_PX = 8
SHIFTED_SHARE = 0.7
MIN_SHARE_IN_VIEW = 0.4  # A box of which less is left is neither right nor wrong.
# These are the odds that a strip is cut round an enemy, a weapon, another thing, or nothing.
ENEMY_ODDS, WEAPON_ODDS, THING_ODDS, NOTHING_ODDS = 1.0, 0.7, 0.2, 0.35


class Batch(NamedTuple):
    frames: Tensor
    bands: Tensor
    columns: Tensor  # A strip spans these of the frame's cells.
    boxes: Tensor  # These are as in `Examples`.
    space: Spaces


def augmented(
    examples: Examples, design: Design, lighting: Lighting, coarse_share: float, width_px: int
) -> Batch:
    """Cut an upright strip of each frame. Half are flipped, most are shifted, and all are relit.

    `coarse_share` of the bands have only a frame's detail, as on a screen that someone else chose.
    """
    count, device = len(examples.frames), examples.frames.device
    flips = torch.arange(count, device=device)[:, None] % 2 == 1
    shifts_px = torch.randint(-MOST_SHIFT_PX, MOST_SHIFT_PX + 1, (count, 1), device=device)
    shifts_px = shifts_px * (torch.rand(count, 1, device=device) < SHIFTED_SHARE)
    x, *rest = examples.boxes.unbind(-1)
    boxes = torch.stack((torch.where(flips, FRAME_WIDTH - x, x) + shifts_px, *rest), -1)
    cell_px = STRIDE * design.shrink
    firsts = (_strip_starts(boxes, width_px) / cell_px).round().long()

    def sources(width: int) -> Tensor:
        """Where each column of a strip comes from, in a row of this width. The edges repeat."""
        columns = torch.arange(width * width_px // FRAME_WIDTH, device=device)
        columns = columns + (firsts * cell_px - shifts_px) * (width / FRAME_WIDTH)
        return torch.where(flips, width - 1 - columns, columns).clamp(0, width - 1)

    def cut(pixels: Tensor) -> Tensor:
        return pixels.gather(
            2, sources(pixels.shape[2]).long()[:, None].expand(*pixels.shape[:2], -1)
        )

    palettes = lighting.vary(examples.palettes)
    frames = painted(cut(examples.frames), palettes)
    bands = cut(examples.bands[:, 1::2, ::2])  # The engine draws these pixels at a frame's size.
    if design.shrink == 1:
        coarse = torch.rand(count, 1, 1, device=device) < coarse_share
        doubled = bands.repeat_interleave(2, 1).repeat_interleave(2, 2)
        bands = torch.where(coarse, doubled, cut(examples.bands))
    else:
        frames = functional.avg_pool2d(frames.permute(0, 3, 1, 2), 2).permute(0, 2, 3, 1)

    ways = sources(WALK_COLUMNS)
    lower, upper = (examples.walk.gather(1, one.long()) for one in (ways, ways.ceil()))
    depth = torch.where(flips[..., None], examples.depth.flip(-1), examples.depth)
    return Batch(
        frames,
        painted(bands, palettes),
        firsts + torch.arange(width_px // cell_px, device=device),
        _clipped(boxes, firsts * cell_px, width_px),
        Spaces(depth, lower.lerp(upper, ways.frac()), examples.pitch).normalised(),
    )


def _strip_starts(boxes: Tensor, width_px: int) -> Tensor:
    x, _, width, height, _, kinds, plain = boxes.unbind(-1)
    odds = torch.where(kinds <= len(WEAPONS), WEAPON_ODDS, THING_ODDS)
    odds = (
        torch.where(kinds == 0, ENEMY_ODDS, odds)
        * plain
        * (width * height / SOUGHT_AREA_PX).clamp(max=1)
    )
    ends = functional.pad(odds, (0, 1), value=NOTHING_ODDS).cumsum(1)
    choice, anywhere, within = torch.rand(3, len(boxes), 1, device=boxes.device)
    index = (ends[:, :-1] < choice * ends[:, -1:]).sum(1, keepdim=True)
    centres = torch.cat((x, FRAME_WIDTH * anywhere), 1).gather(1, index)
    return torch.clamp(centres - width_px * (0.2 + 0.6 * within), 0, FRAME_WIDTH - width_px)


def _clipped(boxes: Tensor, starts_px: Tensor, width_px: int) -> Tensor:
    x, y, width, height, *rest, plain = boxes.unbind(-1)
    left, right = ((x - starts_px + side * width / 2).clamp(0, width_px) for side in (-1, 1))
    plain = plain * (right - left >= MIN_SHARE_IN_VIEW * width)
    return torch.stack(
        ((left + right) / 2, y, right - left, height * (right > left), *rest, plain), -1
    )


def painted(pixels: Tensor, palettes: Tensor) -> Tensor:
    count, colours, _ = palettes.shape
    firsts = colours * torch.arange(count, dtype=torch.int32, device=pixels.device)
    return functional.embedding(firsts[:, None, None] + pixels, palettes.flatten(0, 1))
