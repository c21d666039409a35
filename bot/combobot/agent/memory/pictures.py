"""What the memory reads from the picture: whether it stands still, and the floor's colour."""

from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray

from combobot.agent.memory.percept import UNKNOWN
from combobot.world.controls import wrap_deg
from combobot.world.geometry import FOCAL_X_PX, WALK_COLUMNS
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH, Frame

EARLIEST_TICS = 14
LATEST_TICS = 6  # By then a run has changed the picture far more than the head's bobbing does.
MAX_TURN_DEG = 40

NEAR_ROWS = 72  # In a level view, these bottom rows show the floor up to 330 units away.
# A colour is binned by its shares of red and green, which light does not change. Each share has
# this many bins.
HUES = 14
SAFE_PRIOR = 0.15  # Each colour starts with this much evidence of being safe, counted in frames.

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
_PIXELS, _FRACTIONS = cv2.convertMaps(_X, _Y, cv2.CV_16SC2)

Detail = NDArray[np.float32]


def detail_of(frame: Frame) -> Detail:
    """Keep the frame's detail, and drop the broad shading that is the same all along a corridor."""
    small = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    for _ in range(_HALVINGS):  # Halving twice is far quicker than one larger resize.
        small = cv2.resize(small, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    grey = small.astype(np.float32)
    band = cv2.remap(grey, _PIXELS, _FRACTIONS, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return np.asarray(cv2.blur(band, (3, 3)) - cv2.blur(band, (15, 9)), np.float32)


class Stillness:
    def __init__(self) -> None:
        self._earlier: deque[tuple[int, float, Detail]] = deque(maxlen=EARLIEST_TICS)

    def change(self, frame: Frame, tic: int, facing_deg: float) -> float:
        """Compare with a recent frame that faced about this way, or return `UNKNOWN`.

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
            return UNKNOWN
        size, turn, then = min(turns, key=lambda candidate: candidate[0])
        left, right = (now, then) if turn >= 0 else (then, now)
        left, right = left[:, : len(_ANGLES) - size], right[:, size:]
        detail = cv2.norm(left, cv2.NORM_L1) + cv2.norm(right, cv2.NORM_L1)
        return cv2.norm(left, right, cv2.NORM_L1) / (detail + 1.0)


class FloorColours:
    def __init__(self) -> None:
        self._burnt = np.zeros(HUES**2)
        self._safe = np.full(HUES**2, SAFE_PRIOR)

    def stood_on(self, frame: Frame, burnt: bool) -> None:
        nearest = _hues(frame)[-3:].ravel()
        tally = self._burnt if burnt else self._safe
        tally += np.bincount(nearest, minlength=HUES**2) / len(nearest)

    def danger(self, frame: Frame) -> list[float]:
        """Return each direction's danger from 0 to 1."""
        if not self._burnt.any():
            return [0.0] * WALK_COLUMNS
        return list((self._burnt / (self._burnt + self._safe))[_hues(frame)].max(0).tolist())


def _hues(frame: Frame) -> NDArray[np.int64]:
    near = cv2.resize(frame[-NEAR_ROWS:], (WALK_COLUMNS, 9), interpolation=cv2.INTER_AREA)
    shares = (HUES * near[..., :2].astype(int)) // (near.sum(2, int, keepdims=True) + 1)
    return np.asarray(shares[..., 0] * HUES + shares[..., 1])
