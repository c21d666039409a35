"""Telling from the picture whether we are getting anywhere."""

from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray

from combobot.world.controls import wrap_deg
from combobot.world.geometry import FOCAL_X_PX
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH, Frame

EARLIEST_TICS = 14
LATEST_TICS = 6  # By then a run has changed the picture far more than the head's bobbing does.
MAX_TURN_DEG = 40
STILL_CHANGE = 0.22

_HALVINGS = 2
# The frame is projected onto a cylinder with a column for each degree, where a turn is a plain
# shift.
_ANGLES = np.radians(np.arange(-52, 53))
_ROWS = np.linspace(-1, 1, 24)[:, None] * FRAME_HEIGHT / 2 * np.cos(_ANGLES[0])
_X, _Y = (
    (px / 2**_HALVINGS - 0.5).astype(np.float32)
    for px in np.broadcast_arrays(
        FRAME_WIDTH / 2 + FOCAL_X_PX * np.tan(_ANGLES), FRAME_HEIGHT / 2 + _ROWS / np.cos(_ANGLES)
    )
)

Detail = NDArray[np.float32]


def detail_of(frame: Frame) -> Detail:
    """Keep the frame's detail, and drop the broad shading that is the same all along a corridor."""
    small = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    for _ in range(_HALVINGS):  # Halving twice is far quicker than one larger resize.
        small = cv2.resize(small, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    band = cv2.remap(small.astype(np.float32), _X, _Y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return np.asarray(cv2.blur(band, (3, 3)) - cv2.blur(band, (15, 9)), np.float32)


class Stillness:
    def __init__(self) -> None:
        self._earlier: deque[tuple[int, float, Detail]] = deque(maxlen=EARLIEST_TICS)

    def change(self, frame: Frame, tic: int, facing_deg: float) -> float | None:
        """Compare with a recent frame that faced about this way, or return None if none did.

        The result is 0 for the same picture, and about 0.7 for an unrelated one.
        """
        now = detail_of(frame)
        turns = [
            (abs(turn), turn, then)
            for when, faced_deg, then in self._earlier
            if LATEST_TICS <= tic - when <= EARLIEST_TICS
            if abs(turn := round(wrap_deg(facing_deg - faced_deg))) <= MAX_TURN_DEG
        ]
        self._earlier.append((tic, facing_deg, now))
        if not turns:
            return None
        size, turn, then = min(turns, key=lambda candidate: candidate[0])
        left, right = (now, then) if turn >= 0 else (then, now)
        left, right = left[:, : len(_ANGLES) - size], right[:, size:]
        detail = cv2.norm(left, cv2.NORM_L1) + cv2.norm(right, cv2.NORM_L1)
        return cv2.norm(left, right, cv2.NORM_L1) / (detail + 1.0)
