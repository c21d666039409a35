"""Telling our own reflection from an enemy, and a mirror from open space.

A reflection lies straight across the mirror from us. Its heading stays the same however we move,
and its range changes only as we move. Anyone else soon breaks one of these rules.
"""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from combobot.world.controls import wrap_deg
from combobot.world.geometry import vector
from combobot.world.scene import Enemy, Fan, Motion, Scene

# The noise in a reflection's heading is an angle, plus a width for when the mirror's edge cuts it.
HEADING_NOISE_DEG = 0.4
HEADING_NOISE_UNITS = 7.0
RANGE_NOISE_SHARE = 0.06
RANGE_NOISE_UNITS = 15.0
# Its range changes by twice our own step. That is only an upper limit, with a margin, because a
# mirror looks like open space and the odometer runs on through it.
MAX_RANGE_PER_STEP = 4.0
# These two are multiples of the heading's noise.
PROOF_SIDESTEP = 5.0  # A sidestep this large that leaves the heading unchanged proves a mirror.
PROOF_DEVIATION = 2.0  # Whoever leaves the heading by this much is real for good.
# Most walls, and the way that nearly every spawn point faces, are at multiples of this angle.
GRID_DEG = 45.0
MAX_MIRRORS = 8
# A mirror is taken for a wall of this half width, for this long after we last saw ourselves in it.
GLASS_HALF_WIDTH_UNITS = 160.0
GLASS_TICS = 140
BODY_RADIUS_UNITS = 16.0


@dataclass
class _Candidate:
    """A track, with its heading when we stood at `our_place`."""

    heading_deg: float
    nearest_units: float  # A reflection's range would now lie between these two.
    farthest_units: float
    our_place: complex
    doubted: bool
    proven_real: bool = False


class Mirrors:
    """Doubts an enemy who appears where a mirror is likely, until it moves unlike a reflection.

    It is reset at each death.
    """

    def __init__(self) -> None:
        self._mirrors_deg: deque[float] = deque(maxlen=MAX_MIRRORS)
        self._candidates: dict[int, _Candidate] = {}
        self._health = 0
        self._place = self._glass_place = 0j
        self._glass_deg, self._glass_tics = 0.0, 0  # It lies across this heading.

    def real(self, scene: Scene) -> tuple[Enemy, ...]:
        """Return the tracked enemies that are not reflections. Call it once a tic."""
        enemies, motion = scene.enemies, scene.motion
        if scene.status.health < self._health:  # The doubted one may be standing and shooting.
            for candidate in self._candidates.values():
                candidate.doubted, candidate.our_place = False, motion.place
        self._health = scene.status.health
        self._candidates = {enemy.track: self._judge(enemy, motion) for enemy in enemies}
        self._place, self._glass_tics = motion.place, self._glass_tics - 1
        for enemy in enemies:
            candidate = self._candidates[enemy.track]
            if candidate.doubted and candidate.heading_deg in self._mirrors_deg:
                self._glass_deg, self._glass_tics = candidate.heading_deg, GLASS_TICS
                self._glass_place = motion.place + vector(self._glass_deg, enemy.range_units / 2)
        return tuple(enemy for enemy in enemies if not self._candidates[enemy.track].doubted)

    def walled(self, walk: Fan, motion: Motion) -> Fan:
        """Return the walkable distances, cut short at the mirror that we last saw ourselves in."""
        if self._glass_tics <= 0:
            return walk
        glass = (self._glass_place - motion.place) / vector(self._glass_deg)
        ways = np.exp(1j * np.radians(walk.bearings_deg + motion.facing_deg - self._glass_deg))
        units = max(glass.real - BODY_RADIUS_UNITS, 0.0) / np.maximum(ways.real, 1e-3)
        meets = (ways.real > 0) & (np.abs(units * ways.imag - glass.imag) < GLASS_HALF_WIDTH_UNITS)
        cut = np.where(meets, np.minimum(walk.units, units), walk.units)
        return replace(walk, units=cut.astype(np.float32))

    def _judge(self, enemy: Enemy, motion: Motion) -> _Candidate:
        heading_deg = motion.facing_deg + enemy.bearing_deg
        noise_deg = HEADING_NOISE_DEG + math.degrees(HEADING_NOISE_UNITS / enemy.range_units)
        candidate = self._candidates.get(enemy.track)
        if candidate is None:
            likely = (GRID_DEG * round(heading_deg / GRID_DEG), *self._mirrors_deg)
            near = [one for one in likely if abs(wrap_deg(heading_deg - one)) <= noise_deg]
            heading_deg = near[0] if near else heading_deg
            noise_units = RANGE_NOISE_UNITS + RANGE_NOISE_SHARE * enemy.range_units
            ranges = enemy.range_units - noise_units, enemy.range_units + noise_units
            return _Candidate(heading_deg, *ranges, motion.place, doubted=bool(near))
        advance_units = ((motion.place - self._place) / vector(heading_deg)).real
        candidate.nearest_units -= MAX_RANGE_PER_STEP * max(advance_units, 0.0)
        candidate.farthest_units -= MAX_RANGE_PER_STEP * min(advance_units, 0.0)
        if candidate.proven_real or enemy.unseen_tics:
            return candidate
        moved = (motion.place - candidate.our_place) / vector(heading_deg)
        deviation = abs(wrap_deg(heading_deg - candidate.heading_deg)) / noise_deg
        in_range = candidate.nearest_units <= enemy.range_units <= candidate.farthest_units
        if deviation > 1 or not in_range:
            candidate.doubted, candidate.proven_real = False, deviation > PROOF_DEVIATION
        elif math.degrees(abs(moved.imag) / enemy.range_units) > PROOF_SIDESTEP * noise_deg:
            candidate.doubted = True
            if candidate.heading_deg not in self._mirrors_deg:
                self._mirrors_deg.append(candidate.heading_deg)
        return candidate
