"""Training batches cut from frames. Most of a frame is plain wall, so crops teach far faster."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from combobot.support.errors import BadInput
from combobot.world.kinds import ENEMY
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH
from combobot_training.vision.boxes import is_veiled
from combobot_training.vision.data.augment import Lighting
from combobot_training.vision.data.shard import Shard, painted
from combobot_training.vision.rpnmini.detector.loss import IGNORED, Labels

# A label covers only what is visible of a thing. Less than this cannot be told from noise.
MIN_SIDE_PX = 2
MIN_AREA_PX = 15
MIN_SHARE_IN_CROP = 0.4
MIN_ENEMY_PX = 8  # Crops are centred only on enemies of at least this size.
MIN_SOUGHT_AREA_PX = 36
SMALL_CROP_PX = 64
SOFTENED_SHARE = 0.08  # This share is blurred, like a frame that was scaled down from a larger one.

Places = NDArray[np.int64]  # Each row is a shard, a frame, x and y.


@dataclass(frozen=True)
class CropMix:
    """The shares of crops that are centred near each sort of place. The rest lie anywhere."""

    enemies: float = 0.44
    other_kinds: float = 0.28  # These are the other kinds that the detector is to find.
    objects: float = 0.05  # These are of any kind, since scenery gives the likeliest false alarms.
    mistakes: float = 0.21


def is_learnable(boxes: NDArray[np.number]) -> NDArray[np.bool_]:
    sides = boxes[:, 2:].astype(np.float32)
    return np.asarray((sides.min(1) >= MIN_SIDE_PX) & (sides.prod(1) >= MIN_AREA_PX))


def crop_boxes(
    boxes: NDArray[np.float32], corner: NDArray[np.int64], size: NDArray[np.int64], flip: bool
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Clip (x, y, width, height) boxes to a crop.

    Returns the visible parts, given by their centres, and which of them count.
    """
    low = np.minimum(np.maximum(boxes[:, :2] - corner, 0), size)
    extent = np.minimum(np.maximum(boxes[:, :2] + boxes[:, 2:] - corner, 0), size) - low
    cropped = np.concatenate((low + extent / 2, extent), 1)
    if flip:
        cropped[:, 0] = size[0] - cropped[:, 0]
    whole = boxes[:, 2:].prod(1)
    return cropped, is_learnable(cropped) & (extent.prod(1) >= MIN_SHARE_IN_CROP * whole)


@dataclass(frozen=True)
class _Pool:
    places: Places
    cumulative: NDArray[np.float64] | None = None  # These are summed weights. None means even ones.

    @classmethod
    def by_kind(cls, places: Places, names: NDArray[np.str_]) -> "_Pool":
        """Weight the places so that rare kinds of object are drawn more often than they occur."""
        _, kind, counts = np.unique(names, return_inverse=True, return_counts=True)
        return cls(places, np.cumsum(counts[kind] ** -0.6))

    def draw(self, rng: np.random.Generator, count: int) -> Places:
        if self.cumulative is None:
            return self.places[rng.integers(len(self.places), size=count)]
        rows = self.cumulative.searchsorted(rng.random(count) * self.cumulative[-1])
        return np.asarray(self.places[rows])


class Cropper:
    def __init__(
        self, shards: Sequence[Shard], kinds: Sequence[str], mix: CropMix, lighting: Lighting
    ) -> None:
        self.shards = shards
        self._mix = mix
        self._lighting = lighting
        self._limits = np.array([(len(one.frames), FRAME_WIDTH, FRAME_HEIGHT) for one in shards])
        self._suited: dict[int, Places] = {}
        self._numbers = [shard.kind_numbers(kinds) for shard in shards]
        self._clear = [is_learnable(shard.box) & ~is_veiled(shard) for shard in shards]
        clear = np.concatenate(self._clear)
        names = np.concatenate([shard.box_kind for shard in shards])[clear]
        heights = np.concatenate([shard.box[:, 3] for shard in shards])[clear]
        places = np.concatenate([_places(n, shard) for n, shard in enumerate(shards)])[clear]
        self._enemies, self._heights = places[names == ENEMY], heights[names == ENEMY]
        if not len(self._enemies):
            raise BadInput("the training frames show no enemy: collect more")
        areas = np.concatenate([shard.box[:, 2:].prod(1) for shard in shards])[clear]
        sought = np.isin(names, kinds[1:]) & (areas >= MIN_SOUGHT_AREA_PX)
        self._other_kinds = _Pool.by_kind(places[sought], names[sought])
        self._objects = _Pool.by_kind(places[names != ENEMY], names[names != ENEMY])

    def anywhere(self, rng: np.random.Generator, count: int) -> Places:
        numbers = rng.integers(len(self.shards), size=count)
        return np.column_stack((numbers, rng.integers(self._limits[numbers])))

    def pick(self, rng: np.random.Generator, count: int, crop_px: int, mistakes: Places) -> Places:
        """Small crops go to the enemies that fit them, and large ones to those that need them."""
        places, mix = self.anywhere(rng, count), self._mix
        if crop_px not in self._suited:
            shortest_px = MIN_ENEMY_PX if crop_px <= SMALL_CROP_PX else 0.4 * crop_px
            suits = (self._heights >= shortest_px) & (self._heights <= crop_px)
            self._suited[crop_px] = self._enemies[suits] if suits.any() else self._enemies
        shares = mix.enemies, mix.other_kinds, mix.objects, mix.mistakes
        pools = _Pool(self._suited[crop_px]), self._other_kinds, self._objects, _Pool(mistakes)
        source = np.cumsum(shares).searchsorted(rng.random(count))
        for number, pool in enumerate(pools):
            if len(pool.places):
                places[source == number] = pool.draw(rng, int((source == number).sum()))
        return places

    def batch(
        self, rng: np.random.Generator, places: Places, width_px: int, height_px: int
    ) -> tuple[Tensor, Labels]:
        """Cut crops near these places, and flip and relight them at random."""
        size, count = np.array((width_px, height_px)), len(places)
        wanted = (places[:, 2:] - size * rng.uniform(0.2, 0.8, (count, 2))).astype(np.int64)
        corners = np.clip(wanted, 0, (FRAME_WIDTH, FRAME_HEIGHT) - size)
        palettes = np.stack([self.shards[number].palette for number in places[:, 0]])
        palettes = self._lighting.vary_bytes(palettes, rng)
        crops, found = np.empty((count, height_px, width_px, 3), np.uint8), []
        for index, (number, frame, _, _) in enumerate(places.tolist()):
            shard, (x, y), flip = self.shards[number], corners[index], rng.random() < 0.5
            pixels = shard.frames[frame, y : y + height_px, x : x + width_px]
            crops[index] = painted(pixels[:, ::-1] if flip else pixels, palettes[index])
            if rng.random() < SOFTENED_SHARE:
                crops[index] = cv2.GaussianBlur(crops[index], (3, 3), 0.5)
            span = shard.boxes_of(frame)
            boxes, counts = crop_boxes(shard.box[span], corners[index], size, flip)
            kinds, counts = self._numbers[number][span], counts & self._clear[number][span]
            rows = np.column_stack((boxes, np.where(counts, kinds, IGNORED), shard.box_depth[span]))
            found.append(rows[(kinds >= 0) & (boxes[:, 2] * boxes[:, 3] > 0)])
        table = torch.zeros(count, max(1, *map(len, found)), 6)
        table[..., 4] = IGNORED
        for index, rows in enumerate(found):
            table.numpy()[index, : len(rows)] = rows
        return torch.from_numpy(crops), Labels(table[..., :4], table[..., 4].long(), table[..., 5])


def _places(number: int, shard: Shard) -> Places:
    centres = shard.box[:, :2] + shard.box[:, 2:] // 2
    places = np.column_stack((np.full(len(centres), number), shard.box_frame, centres))
    return np.asarray(places, np.int64)
