"""The training frames that lie on the device, so that no processor has to feed a GPU."""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
import psutil
import torch
from numpy.typing import NDArray
from torch import Tensor

from combobot.world.kinds import ENEMY, KINDS, WEAPONS
from combobot.world.observation import BAND_HEIGHT, BAND_TOP
from combobot_training.vision.boxes import VEILS, is_veiled
from combobot_training.vision.data.shard import Shard

MOST_BOXES = 40  # In a frame with more, the smallest pickups count as background.
MEMORY_SHARE = 0.5  # The pool takes at most this share of the device's free memory.
SOUGHT_AREA_PX = 20.0
RENEW_EVERY_FRAMES = 8000  # After so many, a pool that is too small takes in another shard.


class Examples(NamedTuple):
    """Each has a row for each frame. Pixels are rows of the frame's palette."""

    frames: Tensor
    bands: Tensor
    palettes: Tensor
    # Each box is its centre's x and y, its width, height, depth and kind, and whether it is in
    # plain sight. Boxes of no size pad the list.
    boxes: Tensor
    depth: Tensor
    walk: Tensor
    pitch: Tensor
    weights: Tensor  # A frame is drawn this often.


class Pool:
    """A ring of frames. Where the shards do not all fit, new ones replace the oldest."""

    def __init__(self, shards: Sequence[Shard], device: torch.device, seed: int) -> None:
        order = np.random.default_rng(seed).permutation(len(shards))
        self._shards, self._next_row = cycle(shards[number] for number in order), 0
        first, frames = examples_of(shards[0]), sum(len(shard.frames) for shard in shards)
        on_gpu = device.type == "cuda"
        free_bytes = torch.cuda.mem_get_info()[0] if on_gpu else psutil.virtual_memory().available
        self._size = min(
            frames, int(MEMORY_SHARE * free_bytes // sum(part[0].nbytes for part in first))
        )
        self._whole = self._size == frames
        self._examples = Examples(
            *(part.new_empty((self._size, *part.shape[1:]), device=device) for part in first)
        )
        filled = 0
        while filled < self._size:
            filled += self._add(next(self._shards))

    def draw(self, count: int) -> Examples:
        ends = self._examples.weights.cumsum(0)
        rows = torch.searchsorted(ends, ends[-1] * torch.rand(count, device=ends.device))
        return Examples(*(part[rows] for part in self._examples))

    def renew_if_due(self, step: int, frames_per_step: int) -> None:
        if not self._whole and step * frames_per_step % RENEW_EVERY_FRAMES < frames_per_step:
            self._add(next(self._shards))

    def _add(self, shard: Shard) -> int:
        device, count = self._examples.frames.device, len(shard.frames)
        rows = (self._next_row + torch.arange(count, device=device)) % self._size
        for ring, part in zip(self._examples, examples_of(shard), strict=True):
            ring[rows] = part.to(device)
        self._next_row += count
        return count


def examples_of(shard: Shard) -> Examples:
    bands = shard.bands
    if bands is None:
        bands = shard.frames[:, BAND_TOP : BAND_TOP + BAND_HEIGHT].repeat(2, 1).repeat(2, 2)
    palettes = np.broadcast_to(shard.palette, (len(bands), *shard.palette.shape))
    large = shard.box[:, 2:].prod(1) >= SOUGHT_AREA_PX
    sought = shard.box_frame[large & np.isin(shard.box_kind, (ENEMY, *WEAPONS))]
    weights = 1 + np.minimum(np.bincount(sought, minlength=len(bands)), 3).astype(np.float32)
    arrays = shard.frames, bands, palettes, _boxes(shard), shard.depth, shard.walk, shard.pitch
    return Examples(*(torch.from_numpy(np.array(array)) for array in (*arrays, weights)))


def _boxes(shard: Shard) -> NDArray[np.float32]:
    kinds = shard.kind_numbers(KINDS)
    corners, sizes = shard.box[:, :2], shard.box[:, 2:]
    plain = ~is_veiled(shard, (*VEILS, ENEMY))  # The engine also labels what a player hides.
    rows = np.column_stack((corners + sizes / 2, sizes, shard.box_depth, kinds, plain))
    order = np.lexsort((-sizes.prod(1), kinds != 0, shard.box_frame))
    order = order[kinds[order] >= 0]
    frames = shard.box_frame[order]
    ranks = np.arange(len(order)) - frames.searchsorted(frames)
    table, kept = np.zeros((len(shard.frames), MOST_BOXES, 7), np.float32), ranks < MOST_BOXES
    table[frames[kept], ranks[kept]] = rows[order[kept]]
    return table
