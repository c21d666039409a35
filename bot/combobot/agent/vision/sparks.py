"""Telling who has spawn protection, by the sparks that the engine draws round such a player.

A spark is one pixel, and a frame shows about five. So the specks that stand out most near an enemy
are found first, and a small network then judges them together.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from combobot.agent.vision.model import Model
from combobot.world.detections import Detection
from combobot.world.geometry import FOCAL_X_PX, FOCAL_Y_PX
from combobot.world.kinds import ENEMY
from combobot.world.observation import BAND_HEIGHT, BAND_TOP, FRAME_HEIGHT, Frame

SPECKS = 24
PATCH_PX = 5
PLACE_SIZE = 4  # These say where a speck lies across and down, how far away, and in which picture.
MOST_ENEMIES = 3  # The nearest are judged, as only they are told to the ace.
WINDOW_UNITS = (80.0, 48.0)  # Sparks stay where they were shed, so they trail behind a runner.
LEAST_WINDOW_PX = 6
BAND_FROM_UNITS = 110.0  # In the band, a nearer spark is too wide to stand out as a speck.

_MARGIN_PX = PATCH_PX // 2
# A spark may be two pixels tall, so the pixels just above and below it do not count against it.
_NEIGHBOURS = np.array([[0, 1, 0], [1, 0, 1], [1, 0, 1], [1, 0, 1], [0, 1, 0]], np.uint8)
_ROOTS = (16 * np.sqrt(np.arange(256))).astype(np.uint8)  # They bring out sparks in the dark.


def find_specks(
    frame: Frame, band: Frame, enemy: Detection
) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Return the pixels round each of the `SPECKS` clearest specks, and their places."""
    x, y = enemy.x + enemy.width / 2, enemy.y + enemy.height / 2
    in_band = abs(y - FRAME_HEIGHT / 2) < BAND_HEIGHT / 2 and enemy.depth_units > BAND_FROM_UNITS
    picture, scale, y = (band, 2, y - BAND_TOP) if in_band else (frame, 1, y)
    across_px, down_px = (scale * focal / enemy.depth_units for focal in (FOCAL_X_PX, FOCAL_Y_PX))
    columns = _span(scale * x, WINDOW_UNITS[0] * across_px, picture.shape[1])
    rows = _span(scale * y, WINDOW_UNITS[1] * down_px, picture.shape[0])
    red, green, _ = cv2.split(picture[rows, columns])
    light = cv2.LUT(cv2.min(red, green), _ROOTS)  # Sparks are white or yellow.
    peaks = cv2.subtract(light, cv2.dilate(light, _NEIGHBOURS), dtype=cv2.CV_16S)
    peaks = peaks[_MARGIN_PX:-_MARGIN_PX, _MARGIN_PX:-_MARGIN_PX]
    tops, lefts = np.divmod(_highest(peaks.ravel()), peaks.shape[1])
    tops, lefts, width = tops + rows.start, lefts + columns.start, picture.shape[1]
    pixels = (tops * width + lefts)[:, None, None] + _patch_offsets(width)
    patches = picture.reshape(-1, 3).take(pixels, 0)
    places = np.empty((SPECKS, PLACE_SIZE), np.float32)
    places[:, 0] = (lefts + (PATCH_PX / 2 - scale * x)) / across_px
    places[:, 1] = (tops + (PATCH_PX / 2 - scale * y)) / down_px
    places[:, 2:] = enemy.depth_units, in_band
    return patches, places


def _highest(peaks: NDArray[Any]) -> NDArray[np.intp]:
    """Return the indices of the `SPECKS` highest. This is many times as fast as argpartition.

    Each of that many parts has a highest peak, and the lowest of these rules out nearly all others.
    """
    least = peaks[len(peaks) % SPECKS :].reshape(SPECKS, -1).max(1).min()
    high: NDArray[np.intp] = (peaks >= least).nonzero()[0]
    return high.take(peaks[high].argsort(kind="stable")[-SPECKS:])


@cache
def _patch_offsets(width_px: int) -> NDArray[np.intp]:
    return np.add.outer(width_px * np.arange(PATCH_PX), np.arange(PATCH_PX))


def _span(middle_px: float, reach_px: float, size_px: int) -> slice:
    """Even for a box off the picture, it is long enough to hold all the specks."""
    middle = min(max(round(middle_px), LEAST_WINDOW_PX), size_px - LEAST_WINDOW_PX)
    reach = max(round(reach_px), LEAST_WINDOW_PX)
    return slice(max(middle - reach, 0), middle + reach)


def sparks_inputs(
    frame: Frame, band: Frame, enemies: Sequence[Detection]
) -> dict[str, NDArray[Any]]:
    patches, places = zip(*(find_specks(frame, band, enemy) for enemy in enemies), strict=True)
    return {"patches": np.array(patches), "places": np.array(places)}


def with_protection(
    model: Model, found: Sequence[Detection], frame: Frame, band: Frame
) -> list[Detection]:
    """Return the boxes, with the nearest enemies' chances of spawn protection."""
    enemies = (index for index, box in enumerate(found) if box.kind == ENEMY)
    nearest = sorted(enemies, key=lambda index: found[index].depth_units)[:MOST_ENEMIES]
    boxes = list(found)
    if nearest:
        (chances,) = model(**sparks_inputs(frame, band, [found[index] for index in nearest]))
        for index, chance in zip(nearest, chances.tolist(), strict=True):
            boxes[index] = replace(boxes[index], protected=chance)
    return boxes
