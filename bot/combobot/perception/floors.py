"""Learning, over a match, what the floors that hurt look like."""

import cv2
import numpy as np
from numpy.typing import NDArray

from combobot.world.observation import Frame
from combobot.world.view import WALK_COLUMNS

NEAR_ROWS = 72  # in a level view, they show the floor up to 330 units away
HUES = 14  # steps in red's and in green's share of a colour, which light does not change
DOUBT = 0.15  # a colour counts as safe by this much of a frame, before any evidence


class Floors:
    def __init__(self) -> None:
        self._burnt = np.zeros(HUES**2)
        self._safe = np.full(HUES**2, DOUBT)

    def stood_on(self, frame: Frame, burnt: bool) -> None:
        nearest = _hues(frame)[-3:].ravel()
        tally = self._burnt if burnt else self._safe
        tally += np.bincount(nearest, minlength=HUES**2) / len(nearest)

    def dread(self, frame: Frame) -> NDArray[np.float64] | None:
        """From 0 to 1 for each direction of walking in view, once a floor has hurt us."""
        if not self._burnt.any():
            return None
        return np.asarray((self._burnt / (self._burnt + self._safe))[_hues(frame)].max(0))


def _hues(frame: Frame) -> NDArray[np.int64]:
    near = cv2.resize(frame[-NEAR_ROWS:], (WALK_COLUMNS, 9), interpolation=cv2.INTER_AREA)
    shares = (HUES * near[..., :2].astype(int)) // (near.sum(2, int, keepdims=True) + 1)
    return np.asarray(shares[..., 0] * HUES + shares[..., 1])
