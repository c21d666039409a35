"""The free space all round us, pieced together from recent frames, and where we have been."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from combobot.world.geometry import bearing_of, vector
from combobot.world.scene import AROUND_BEARINGS_DEG, Fan, Motion

UNKNOWN_UNITS = 100.0  # what a direction tends to while we do not look
FADING = 0.02  # a tic
FRESH_WEIGHT = 0.8  # of this frame's distances, beside the remembered ones

CRUMB_EVERY_TICS = 7
CRUMBS = 90
RECENT_CRUMBS = 50
CRUMB_REACH_UNITS = 170.0
DREAD_WEIGHT = 30.0  # a floor that hurts is as unwelcome as a whole trail of crumbs
BUMP_TICS = 70  # for so long, we believe in what stopped us though we could not see it
BUMP_HALF_WIDTH_UNITS = 36.0

_WAYS = np.exp(1j * np.radians(AROUND_BEARINGS_DEG))
_STEP_DEG = 360 / len(_WAYS)
_RING = np.arange(len(_WAYS) + 1)
_CRUMB_WEIGHTS = np.linspace(0.45, 0.1, CRUMBS)  # the newest first


class Surroundings:
    """Distances are kept along fixed directions of the odometer's, so a turn costs no accuracy."""

    def __init__(self) -> None:
        self._units = np.full(len(_WAYS), UNKNOWN_UNITS)
        self._dread = np.zeros(len(_WAYS))  # of the floor
        self._place = 0j
        self._crumbs = np.zeros(1, complex)
        self._bumps: deque[tuple[int, complex]] = deque(maxlen=4)
        self._tics = 0

    def around(self, facing_deg: float) -> Fan:
        units = self._units
        for tic, place in self._bumps:
            if self._tics - tic < BUMP_TICS:
                offset = (place - self._place) / _WAYS
                hit = (offset.real > 0) & (np.abs(offset.imag) < BUMP_HALF_WIDTH_UNITS)
                units = np.where(hit, np.minimum(units, offset.real), units)
        steps, part = divmod(facing_deg / _STEP_DEG, 1)
        turned = units.take(_RING + int(steps), mode="wrap").astype(np.float32)
        return Fan(AROUND_BEARINGS_DEG, turned[:-1] + part * (turned[1:] - turned[:-1]))

    def free_units(self, way: complex) -> float:
        """`way` is the odometer's."""
        return float(self._units[round((bearing_of(way) + 180) / _STEP_DEG) % len(_WAYS)])

    def add_view(self, walk: Fan, facing_deg: float, dread: NDArray[np.float64] | None) -> None:
        bearings_deg = (AROUND_BEARINGS_DEG - facing_deg + 180) % 360 - 180
        seen = np.interp(bearings_deg, walk.bearings_deg, walk.units, np.nan, np.nan)
        self._units += np.where(np.isnan(seen), 0.0, FRESH_WEIGHT * (seen - self._units))
        if dread is not None:
            feared = np.interp(bearings_deg, walk.bearings_deg, dread, np.nan, np.nan)
            self._dread = np.where(np.isnan(feared), self._dread, feared)

    def follow(self, motion: Motion) -> None:
        step, self._place = motion.place - self._place, motion.place
        units = np.maximum(self._units - (step / _WAYS).real, 0.0)
        self._units = units + FADING * (UNKNOWN_UNITS - units)
        self._dread *= 1 - FADING
        self._tics += 1
        if self._tics % CRUMB_EVERY_TICS == 0:
            self._crumbs = np.append(motion.place, self._crumbs[: CRUMBS - 1])

    def bumped(self, heading_deg: float) -> None:
        """`heading_deg` is the odometer's."""
        self._bumps.append((self._tics, self._place + vector(heading_deg, 12.0)))

    def roamed_units(self) -> float:
        return float(np.abs(self._crumbs[:RECENT_CRUMBS] - self._place).max())

    def novelty(self, around: Fan, facing_deg: float) -> NDArray[np.float32]:
        ends = self._place + 0.85 * around.units * _WAYS * vector(facing_deg)
        apart = ends[:, None] - self._crumbs
        nearness = 1 - (apart.real**2 + apart.imag**2) / CRUMB_REACH_UNITS**2
        worn = np.maximum(nearness, 0.0) @ _CRUMB_WEIGHTS[: len(self._crumbs)]
        return np.asarray(1 / (1 + (worn + self._floor_penalty(facing_deg))), np.float32)

    def floor_safety(self, facing_deg: float) -> NDArray[np.float32]:
        return np.asarray(1 / (1 + self._floor_penalty(facing_deg)), np.float32)

    def _floor_penalty(self, facing_deg: float) -> NDArray[np.float64]:
        return DREAD_WEIGHT * np.roll(self._dread, -round(facing_deg / _STEP_DEG)) ** 2
