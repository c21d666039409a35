"""Telling our own reflection from an enemy.

It lies straight across the mirror from us, so its heading stays the same however we move.
Anyone else's changes when one of us steps aside.
"""

import math
from collections import deque
from dataclasses import dataclass

from combobot.world.controls import wrap_deg
from combobot.world.geometry import vector
from combobot.world.scene import Enemy, Motion, Scene

WAVER_DEG = 0.4  # of a reflection's heading,
WAVER_UNITS = 7.0  # and more when the mirror's edge cuts it
PROOF_WAVERS = 5.0  # how far we step aside, with the heading unchanged, to be sure
STRAY_WAVERS = 2.0  # whoever has moved off so far is real
# Most walls, and the way that nearly every spawn point faces, are at multiples of this.
GRID_DEG = 45.0
MOST_MIRRORS = 8


@dataclass
class _Watch:
    heading_deg: float
    place: complex  # ours
    doubted: bool
    strayed: bool = False


class Mirrors:
    """One life's. Whoever appears where a mirror is likely is believed only once it moves off."""

    def __init__(self) -> None:
        self._mirrors_deg: deque[float] = deque(maxlen=MOST_MIRRORS)
        self._watches: dict[int, _Watch] = {}
        self._health = 0

    def real(self, scene: Scene) -> tuple[Enemy, ...]:
        """Call it once a tic with the tracked enemies."""
        enemies, motion = scene.enemies, scene.motion
        if scene.status.health < self._health:  # it may be someone who stands and shoots
            for watch in self._watches.values():
                watch.doubted, watch.place = False, motion.place
        self._health = scene.status.health
        self._watches = {enemy.track: self._watch(enemy, motion) for enemy in enemies}
        return tuple(enemy for enemy in enemies if not self._watches[enemy.track].doubted)

    def _watch(self, enemy: Enemy, motion: Motion) -> _Watch:
        heading_deg = motion.facing_deg + enemy.bearing_deg
        waver_deg = WAVER_DEG + math.degrees(WAVER_UNITS / enemy.range_units)
        watch = self._watches.get(enemy.track)
        if watch is None:
            likely = (GRID_DEG * round(heading_deg / GRID_DEG), *self._mirrors_deg)
            near = [one for one in likely if abs(wrap_deg(heading_deg - one)) <= waver_deg]
            return _Watch(near[0] if near else heading_deg, motion.place, doubted=bool(near))
        if watch.strayed or enemy.unseen_tics:
            return watch
        wavers = abs(wrap_deg(heading_deg - watch.heading_deg)) / waver_deg
        aside_units = abs(((motion.place - watch.place) / vector(heading_deg)).imag)
        if wavers > 1:
            watch.doubted, watch.strayed = False, wavers > STRAY_WAVERS
        elif math.degrees(aside_units / enemy.range_units) > PROOF_WAVERS * waver_deg:
            watch.doubted = True
            if watch.heading_deg not in self._mirrors_deg:
                self._mirrors_deg.append(watch.heading_deg)
        return watch
