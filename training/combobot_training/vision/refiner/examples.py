"""What the refiner learns from: the sight network's own proposals, and the things it missed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from combobot.agent.vision.camera import sight_inputs
from combobot.agent.vision.detector import reads_band, scope_for, select_proposals
from combobot.agent.vision.model import Model
from combobot.agent.vision.refiner import CROP_PX, cut, window_round
from combobot.world.kinds import ENEMY, KINDS, WEAPONS
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH
from combobot_training.vision.boxes import VEILS, is_veiled
from combobot_training.vision.data.augment import Lighting
from combobot_training.vision.data.shard import Shard
from combobot_training.vision.sight.augment import painted

MOST_PER_FRAME = 12
MIN_SIDE_PX, MIN_AREA_PX = 1.5, 8.0  # Less of a thing is learnt only where it was proposed.
# A thing belongs to a window if its centre is within this share of the side from the middle, and
# its longer side within these shares.
REACH_SHARE, SIZE_SHARES = 0.3, (0.15, 1.6)
# These are the odds of drawing an enemy or a weapon, another pickup, and a wrong proposal that
# had a score of 1. Less sure ones are drawn less often.
SOUGHT_ODDS, OTHER_ODDS, WRONG_ODDS, WRONG_POWER = 1.0, 0.25, 1.5, 0.3
LEAST_SCORE = 0.001
EASY_SCORE, EASY_SHARE = 0.9, 0.5  # A thing that was proposed so surely is drawn less often.
SHIFT_SHARE, STRETCH = 0.06, 0.15  # These are the deviations by which a box is moved in training.

EXAMPLE = np.dtype(
    [
        ("shard", "i4"),
        ("frame", "i4"),
        ("coarse", "?"),  # The crop is cut from the frame, even where the band shows it too.
        ("box", "f4", 4),  # It is a proposal's, a true one or a random one.
        ("score", "f4"),  # It is 0 unless the box is a proposal's.
        ("enemy", "?"),
        ("kind", "i8"),  # This and the next two are the truth. With -1, nothing is there.
        ("truth", "f4", 4),
        ("depth", "f4"),
    ]
)
Examples = NDArray[np.void]


class Batch(NamedTuple):
    crops: Tensor
    enemies: Tensor
    kinds: Tensor
    truths: Tensor  # Each is centre x, centre y, width and height, in a window whose side is 1.
    depths: Tensor
    sides_px: Tensor


def find_examples(sight: Model, shard: Shard, number: int) -> Examples:
    kinds, sizes = shard.kind_numbers(KINDS), shard.box[:, 2:]
    plain = (sizes.min(1) >= MIN_SIDE_PX) & (sizes.prod(1) >= MIN_AREA_PX)
    plain &= ~is_veiled(shard, (*VEILS, ENEMY))
    scope = scope_for(sight)
    in_scope = np.isin(shard.box_kind, list(scope.least_scores))
    enemies_only = set(scope.least_scores) == {ENEMY}
    rows, size = [], (sight.frame_height, sight.frame_width)
    rng = np.random.default_rng(number)
    for index in range(len(shard.frames)):
        boxes, scores, *_ = sight(**sight_inputs(shard.frame(index), shard.band(index), size))
        own = np.arange(len(kinds))[shard.boxes_of(index)]
        own = own[in_scope[own]]
        for one in scope.proposals(select_proposals(boxes, scores, scope, 1.0))[:MOST_PER_FRAME]:
            box, enemy = (one.x, one.y, one.width, one.height), one.kind == ENEMY
            true = _true_box(box, shard.box, own[(kinds[own] == 0) == enemy])
            rows.append((index, box, one.score, enemy, true))
        box, enemy = _anywhere(rng), enemies_only or index % 2 == 0
        if _true_box(box, shard.box, own) is None:
            rows.append((index, box, 0.0, enemy, None))
        rows += [(index, tuple(shard.box[n]), 0.0, kinds[n] == 0, n) for n in own[plain[own]]]

    def truth(true: int | None) -> tuple[object, ...]:
        if true is None:
            return -1, (0, 0, 1, 1), 1
        return kinds[true], shard.box[true], shard.box_depth[true]

    coarse = not reads_band(sight)
    return np.array(
        [(number, index, coarse, *row, *truth(true)) for index, *row, true in rows], EXAMPLE
    )


def _anywhere(rng: np.random.Generator) -> tuple[float, float, float, float]:
    """Plain walls are never proposed. Without these, they would pass for things in the dark."""
    size = 6 * 2 ** rng.uniform(0, 3)
    return rng.uniform(0, FRAME_WIDTH - size), rng.uniform(0, FRAME_HEIGHT - size), size, size


def _true_box(
    box: tuple[float, float, float, float], boxes: NDArray[np.float32], among: NDArray[np.int64]
) -> int | None:
    """Of the things that belong to a box's window, return the one whose edges are nearest."""
    *corner, side = window_round(*box)
    corners, sizes = boxes[among, :2], boxes[among, 2:]
    off = np.abs(corners + sizes / 2 - corner - side / 2).max(1) / side
    shares = sizes.max(1) / side
    fits = (off <= REACH_SHARE) & (shares >= SIZE_SHARES[0]) & (shares <= SIZE_SHARES[1])
    apart = np.abs(corners - box[:2]).sum(1) + np.abs(corners + sizes - box[:2] - box[2:]).sum(1)
    return int(among[fits][apart[fits].argmin()]) if fits.any() else None


def odds(examples: Examples) -> NDArray[np.float64]:
    kinds, scores = examples["kind"], examples["score"].astype(np.float64)
    right = np.where(kinds <= len(WEAPONS), SOUGHT_ODDS, OTHER_ODDS)
    right *= np.where(scores > EASY_SCORE, EASY_SHARE, 1.0)
    return np.where(kinds < 0, WRONG_ODDS * scores.clip(LEAST_SCORE) ** WRONG_POWER, right)


def plain_batch(shards: Sequence[Shard], examples: Examples) -> Batch:
    """Return the crops just as they would be cut in play."""
    pixels, windows = _cut(shards, examples, examples["box"], examples["coarse"])
    return _batch(examples, pixels, _palettes(shards, examples), windows, examples["truth"])


def random_batch(
    shards: Sequence[Shard],
    examples: Examples,
    lighting: Lighting,
    coarse_share: float,
    rng: np.random.Generator,
) -> Batch:
    """The boxes are moved, and the crops relit. No pickup is flipped, since each has one sprite."""
    count, corners, sizes = len(examples), examples["box"][:, :2], examples["box"][:, 2:]
    spread = np.where(examples["score"] == 0, 1.5, 1.0)[:, None]
    shifts = (
        SHIFT_SHARE * sizes.max(1, keepdims=True).clip(CROP_PX / 3) * rng.normal(size=(count, 2))
    )
    stretched = sizes * np.exp(STRETCH * spread * rng.normal(size=(count, 1)))
    boxes = np.hstack((corners + (sizes - stretched) / 2 + spread * shifts, stretched))
    coarse = examples["coarse"] | (rng.random(count) < coarse_share)
    pixels, windows = _cut(shards, examples, boxes, coarse)
    flips, truths = (examples["kind"] <= 0) & (rng.random(count) < 0.5), examples["truth"].copy()
    pixels[flips] = pixels[flips, :, ::-1]
    truths[flips, 0] = (2 * windows[:, 0] + windows[:, 2] - truths[:, 0] - truths[:, 2])[flips]
    return _batch(examples, pixels, lighting.vary(_palettes(shards, examples)), windows, truths)


def _cut(
    shards: Sequence[Shard],
    examples: Examples,
    boxes: NDArray[np.float32],
    coarse: NDArray[np.bool_],
) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    pixels = np.empty((len(examples), CROP_PX, CROP_PX), np.uint8)
    windows = [window_round(*box) for box in boxes.tolist()]
    for row, (number, index) in enumerate(examples[["shard", "frame"]].tolist()):
        shard = shards[number]
        band = None if shard.bands is None or coarse[row] else shard.bands[index]
        cut(shard.frames[index], band, windows[row], pixels[row])
    return pixels, np.array(windows, np.float32)


def _palettes(shards: Sequence[Shard], examples: Examples) -> Tensor:
    return torch.from_numpy(np.stack([shards[n].palette for n in examples["shard"]])).float()


def _batch(
    examples: Examples,
    pixels: NDArray[np.uint8],
    palettes: Tensor,
    windows: NDArray[np.float32],
    truths: NDArray[np.float32],
) -> Batch:
    centres = truths[:, :2] + truths[:, 2:] / 2 - windows[:, :2]
    truths = np.divide(np.hstack((centres, truths[:, 2:])), windows[:, 2:])
    labels = examples["enemy"], examples["kind"], truths, examples["depth"], windows[:, 2]
    return Batch(
        painted(torch.from_numpy(pixels), palettes), *(torch.tensor(part.copy()) for part in labels)
    )
