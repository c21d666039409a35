"""The free space all round us, pieced together from recent frames, and where we have been."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from combobot.world.geometry import bearing_of, vector
from combobot.world.scene import AROUND_BEARINGS_DEG, Fan, Motion

UNKNOWN_UNITS = 100.0  # The distance in a direction that we do not look in drifts towards this.
FADING = 0.02  # It drifts by this share in each tic.
FRESH_WEIGHT = 0.8  # A new measurement has this weight, and the remembered one has the rest.

TRAIL_EVERY_TICS = 7
TRAIL_POINTS = 90
RECENT_TRAIL_POINTS = 50
TRAIL_RADIUS_UNITS = 170.0
# A floor that hurts is as unwelcome as a place where we have long stayed.
FLOOR_DANGER_WEIGHT = 30.0
BUMP_TICS = 70  # We believe for this long in an unseen obstacle that stopped us.
BUMP_HALF_WIDTH_UNITS = 36.0

_DIRECTIONS = np.exp(1j * np.radians(AROUND_BEARINGS_DEG))
_STEP_DEG = 360 / len(_DIRECTIONS)
_RING = np.arange(len(_DIRECTIONS) + 1)
_TRAIL_WEIGHTS = np.linspace(0.45, 0.1, TRAIL_POINTS)  # The newest place on our trail comes first.


class Surroundings:
    """Distances are kept along fixed directions of the odometer's frame, so turns lose nothing."""

    def __init__(self) -> None:
        self._units = np.full(len(_DIRECTIONS), UNKNOWN_UNITS)
        self._floor_danger = np.zeros(len(_DIRECTIONS))
        self._place = 0j
        self._trail = np.zeros(1, complex)
        self._bumps: deque[tuple[int, complex]] = deque(maxlen=4)
        self._tics = 0

    def around(self, facing_deg: float) -> Fan:
        units = self._units
        for tic, place in self._bumps:
            if self._tics - tic < BUMP_TICS:
                offset = (place - self._place) / _DIRECTIONS
                hit = (offset.real > 0) & (np.abs(offset.imag) < BUMP_HALF_WIDTH_UNITS)
                units = np.where(hit, np.minimum(units, offset.real), units)
        steps, part = divmod(facing_deg / _STEP_DEG, 1)
        turned = units.take(_RING + int(steps), mode="wrap").astype(np.float32)
        return Fan(AROUND_BEARINGS_DEG, turned[:-1] + part * (turned[1:] - turned[:-1]))

    def free_units(self, way: complex) -> float:
        """Return how far we could walk along a vector in the odometer's frame."""
        return float(self._units[round((bearing_of(way) + 180) / _STEP_DEG) % len(_DIRECTIONS)])

    def add_view(self, walk: Fan, facing_deg: float, danger: NDArray[np.float64] | None) -> None:
        bearings_deg = (AROUND_BEARINGS_DEG - facing_deg + 180) % 360 - 180
        seen = np.interp(bearings_deg, walk.bearings_deg, walk.units, np.nan, np.nan)
        self._units += np.where(np.isnan(seen), 0.0, FRESH_WEIGHT * (seen - self._units))
        if danger is not None:
            in_view = np.interp(bearings_deg, walk.bearings_deg, danger, np.nan, np.nan)
            self._floor_danger = np.where(np.isnan(in_view), self._floor_danger, in_view)

    def follow(self, motion: Motion) -> None:
        step, self._place = motion.place - self._place, motion.place
        units = np.maximum(self._units - (step / _DIRECTIONS).real, 0.0)
        self._units = units + FADING * (UNKNOWN_UNITS - units)
        self._floor_danger *= 1 - FADING
        self._tics += 1
        if self._tics % TRAIL_EVERY_TICS == 0:
            self._trail = np.append(motion.place, self._trail[: TRAIL_POINTS - 1])

    def bumped(self, heading_deg: float) -> None:
        """Note an obstacle just ahead on this heading, which is in the odometer's frame."""
        self._bumps.append((self._tics, self._place + vector(heading_deg, 12.0)))

    def roamed_units(self) -> float:
        return float(np.abs(self._trail[:RECENT_TRAIL_POINTS] - self._place).max())

    def novelty(self, around: Fan, facing_deg: float) -> NDArray[np.float32]:
        ways = _DIRECTIONS.astype(complex) * vector(facing_deg, 0.85 / TRAIL_RADIUS_UNITS)
        ends = around.units * ways
        trail = (self._trail - self._place) * (1 / TRAIL_RADIUS_UNITS)
        # This is 1 less each squared distance. As a matrix product, it takes a third of the time.
        nearness = (2 * ends).view(float).reshape(-1, 2) @ trail.view(float).reshape(-1, 2).T
        nearness += 1 - np.abs(trail) ** 2
        nearness -= np.abs(ends)[:, None] ** 2
        visited = np.maximum(nearness, 0.0, out=nearness) @ _TRAIL_WEIGHTS[: len(trail)]
        return np.asarray(1 / (1 + (visited + self._floor_penalty(facing_deg))), np.float32)

    def floor_safety(self, facing_deg: float) -> NDArray[np.float32]:
        return np.asarray(1 / (1 + self._floor_penalty(facing_deg)), np.float32)

    def _floor_penalty(self, facing_deg: float) -> NDArray[np.float64]:
        turned = self._floor_danger.take(_RING[:-1] + round(facing_deg / _STEP_DEG), mode="wrap")
        return np.asarray(FLOOR_DANGER_WEIGHT * turned**2)
