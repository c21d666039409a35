"""Training batches cut from frames. Most of a frame is plain wall, so crops teach far faster."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from combobot.world.errors import BadInput
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH
from combobot.world.scene import ENEMY
from combobot_training.data.shard import Shard

# A label covers only what is visible of an enemy. Less than this cannot be told from noise.
MIN_WIDTH_PX = 3
MIN_HEIGHT_PX = 6
MIN_SHARE_IN_CROP = 0.4


@dataclass(frozen=True)
class CropMix:
    """What crops are centred near. The rest lie anywhere."""

    enemies: float = 0.5
    other_objects: float = 0.25  # the likeliest false alarms


def is_learnable(boxes: NDArray[np.number]) -> NDArray[np.bool_]:
    return (boxes[:, 2] >= MIN_WIDTH_PX) & (boxes[:, 3] >= MIN_HEIGHT_PX)


def crop_boxes(
    boxes: NDArray[np.int16], corner: NDArray[np.int64], size: NDArray[np.int64], flip: bool
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """What a crop shows of (x, y, width, height) boxes, by their centres, and which ones count."""
    low = np.clip(boxes[:, :2] - corner, 0, size)
    extent = np.clip(boxes[:, :2] + boxes[:, 2:] - corner, 0, size) - low
    cropped = np.hstack((low + extent / 2, extent))
    if flip:
        cropped[:, 0] = size[0] - cropped[:, 0]
    shown = extent.prod(1)
    counts = is_learnable(cropped) & (shown >= MIN_SHARE_IN_CROP * boxes[:, 2:].prod(1))
    return cropped[shown > 0], counts[shown > 0]


class Cropper:
    def __init__(self, shards: Sequence[Shard], mix: CropMix) -> None:
        self._shards = shards
        self._mix = mix
        kinds = np.concatenate([shard.box_kind[is_learnable(shard.box)] for shard in shards])
        places = np.concatenate(  # rows of (shard, box)
            [
                np.insert(np.argwhere(is_learnable(shard.box)), 0, number, axis=1)
                for number, shard in enumerate(shards)
            ]
        )
        self._enemies = places[kinds == ENEMY]
        # By kind, so that a rare statue is met as often as a common clip.
        self._others = [places[kinds == kind] for kind in np.unique(kinds) if kind != ENEMY]
        if not len(self._enemies):
            raise BadInput("the training frames show no enemy: collect more")

    def batch(
        self, rng: np.random.Generator, count: int, width_px: int, height_px: int
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Crops, flipped at random, with their padded boxes and labels."""
        size = np.array((width_px, height_px))
        crops, found = np.empty((count, height_px, width_px, 3), np.uint8), []
        for index in range(count):
            shard, frame, centre = self._pick(rng)
            wanted = (centre - size * rng.uniform(0.15, 0.85, 2)).astype(np.int64)
            x, y = corner = np.clip(wanted, 0, (FRAME_WIDTH, FRAME_HEIGHT) - size)
            flip = rng.random() < 0.5
            crop = shard.frames[frame, y : y + height_px, x : x + width_px]
            crops[index] = cv2.flip(crop, 1) if flip else crop
            span = shard.boxes_of(frame)
            enemies = shard.box[span][shard.box_kind[span] == ENEMY]
            found.append(crop_boxes(enemies, corner, size, flip))
        most = max(1, *(len(counts) for _, counts in found))
        boxes, labels = np.zeros((count, most, 4), np.float32), np.zeros((count, most), np.int64)
        for index, (cropped, counts) in enumerate(found):
            boxes[index, : len(counts)], labels[index, : len(counts)] = cropped, counts
        return torch.from_numpy(crops), torch.from_numpy(boxes), torch.from_numpy(labels)

    def _pick(self, rng: np.random.Generator) -> tuple[Shard, int, NDArray[np.float64]]:
        draw = rng.random()
        if draw < self._mix.enemies:
            places = self._enemies
        elif draw < self._mix.enemies + self._mix.other_objects and self._others:
            places = self._others[rng.integers(len(self._others))]
        else:
            shard = self._shards[int(rng.integers(len(self._shards)))]
            anywhere = rng.random(2) * (FRAME_WIDTH, FRAME_HEIGHT)
            return shard, int(rng.integers(len(shard.frames))), anywhere
        number, index = places[rng.integers(len(places))]
        shard = self._shards[number]
        return shard, shard.box_frame[index], shard.box[index, :2] + shard.box[index, 2:] / 2
