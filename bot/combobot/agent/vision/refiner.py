"""The second stage of the detector: a close look at each doubtful box of the sight network's."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from combobot.agent.vision.model import Model
from combobot.agent.vision.sessions import FULL_BATCH
from combobot.world.detections import Detection
from combobot.world.kinds import ENEMY, KINDS, PICKUPS, WEAPONS
from combobot.world.observation import BAND_HEIGHT, BAND_TOP, FRAME_HEIGHT, Frame

CROP_PX = 32
LEAST_SIDE_PX = CROP_PX / 2  # A window of this size shows the band pixel for pixel.
SIDE_RATIO = 1.35  # A window is this many times as wide as its box's longer side.
BAND_OVERHANG = 0.2  # A window that sticks out of the band by this share is still cut from it.

SURE_SCORE = 0.85  # A pickup with this score needs no second look.
MAX_OVERLAP = 0.45  # Two refined boxes that overlap more show the same thing.

Window = tuple[float, float, float]  # It is a square: its left, top and side, in a frame's pixels.


@dataclass(frozen=True)
class Scope:
    """Which of a frame's boxes get a close look."""

    least_scores: Mapping[str, float]  # From these scores on, a box is a proposal.
    most_crops: int

    @cached_property
    def least_column(self) -> NDArray[np.float32]:
        """The least scores, with a row for each of `KINDS`."""
        return np.array([[self.least_scores.get(kind, 1.0)] for kind in KINDS], np.float32)

    def proposals(self, found: Sequence[Detection]) -> list[Detection]:
        """Return the boxes that deserve a close look, the most deserving first."""
        doubtful = (
            box
            for box in found
            if box.score >= self.least_scores.get(box.kind, math.inf)
            if box.kind == ENEMY or box.score < SURE_SCORE
        )
        return sorted(doubtful, key=lambda box: self.least_scores[box.kind] / box.score)


FULL_SCOPE = Scope(
    dict.fromkeys(PICKUPS, 0.08) | dict.fromkeys(WEAPONS, 0.005) | {ENEMY: 0.002}, FULL_BATCH
)
FAST_SCOPE = Scope({ENEMY: 0.03}, 3)  # The fast size has no time for pickups.


def window_round(x: float, y: float, width: float, height: float) -> Window:
    """Its corner lies on the band's grid of pixels."""
    side = max(SIDE_RATIO * width, SIDE_RATIO * height, LEAST_SIDE_PX)
    return round(2 * x + width - side) / 2, round(2 * y + height - side) / 2, side


def cut(frame: Frame, band: Frame | None, window: Window, out: NDArray[np.uint8]) -> None:
    """Write a window's pixels to `out`. As in the engine, shrinking smooths nothing."""
    left, top, side = window
    reach_px = abs(top + side / 2 - FRAME_HEIGHT / 2) + (0.5 - BAND_OVERHANG) * side
    if band is not None and reach_px <= BAND_HEIGHT / 2:
        frame, left, top, side = band, 2 * left, 2 * (top - BAND_TOP), 2 * side
    step = side / CROP_PX
    sources = np.array(((step, 0, left + (step - 1) / 2), (0, step, top + (step - 1) / 2)))
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    cv2.warpAffine(frame, sources, (CROP_PX, CROP_PX), out, flags, cv2.BORDER_REPLICATE)


def refiner_inputs(
    proposals: Sequence[Detection], frame: Frame, band: Frame | None
) -> dict[str, NDArray[Any]]:
    crops, rows = np.empty((len(proposals), CROP_PX, CROP_PX, 3), np.uint8), []
    for box, crop in zip(proposals, crops, strict=True):
        window = window_round(box.x, box.y, box.width, box.height)
        cut(frame, band, window, crop)
        rows.append((*window, box.score, box.kind == ENEMY))
    return {"crops": crops, "proposals": np.array(rows, np.float32)}


def refined(
    model: Model, chosen: list[Detection], found: list[Detection], frame: Frame, band: Frame | None
) -> list[Detection]:
    """Return the boxes with new scores, kinds and edges for the chosen ones among them."""
    if not chosen:
        return list(found)
    boxes, scores = model(**refiner_inputs(chosen, frame, band))
    answers = zip(boxes.tolist(), scores.tolist(), strict=True)
    kinds = model.metadata.labels
    again = [
        Detection(kinds[row.index(max(row))], x, y, width, height, max(row), depth_units)
        for (x, y, width, height, depth_units), row in answers
    ]
    done = set(map(id, chosen))
    return [*again, *(box for box in found if id(box) not in done)]


def distinct(found: Sequence[Detection], min_score: float) -> list[Detection]:
    """Drop low scores and duplicates, and put the surest first. An enemy may stand on a pickup."""
    places = [(box.x, box.y, box.width, box.height) for box in found]
    scores, groups = [box.score for box in found], [int(box.kind == ENEMY) for box in found]
    kept = cv2.dnn.NMSBoxesBatched(places, scores, groups, min_score, MAX_OVERLAP)
    return [found[index] for index in kept]
