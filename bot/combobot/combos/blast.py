"""Keeping out of our own rockets' blast."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from combobot.world.plane import vector
from combobot.world.scene import AROUND_BEARINGS_DEG, Scene

WALL_BEYOND_UNITS = 20.0  # where we could walk to
COASTING_TICS = 5.0  # after the launch, our momentum carries us towards the burst
ENEMY_REACH_UNITS = 20.0  # by which one may step into the rocket's way
FAR_UNITS = 600.0
_WAYS = np.exp(1j * np.radians(AROUND_BEARINGS_DEG))


@dataclass(frozen=True)
class Blast:
    clear_units: float = 140.0  # no rocket is fired at anything nearer
    frail_clear_units: float = 230.0  # likewise, when one would kill us
    sturdy_health: float = 90.0
    width_units: float = 14.0  # to either side of its flight

    def spare_units(self, scene: Scene, launch_tics: int) -> NDArray[np.float64]:
        """For each direction round us: how much farther than needed a rocket would fly."""
        velocity, status = scene.motion.velocity, scene.status
        walls = (scene.known.around.units + WALL_BEYOND_UNITS) * _WAYS
        enemies = [vector(one.bearing_deg, one.range_units) for one in scene.enemies]
        widths = np.full(len(walls) + len(enemies), self.width_units)
        widths[len(walls) :] += ENEMY_REACH_UNITS
        room = np.full(len(_WAYS), FAR_UNITS)
        for moved in (0j, 0.7 * launch_tics * velocity):  # we may yet stop
            offsets = (np.append(walls, enemies) - moved) / _WAYS[:, None]
            in_way = (offsets.real > 0) & (np.abs(offsets.imag) < widths)
            room = np.minimum(room, offsets.real.min(1, initial=FAR_UNITS, where=in_way))
        frailty = max(0.0, 1 - status.health / self.sturdy_health)
        needed = self.clear_units + frailty * (self.frail_clear_units - self.clear_units)
        if not needed:
            return room
        return np.asarray(room - COASTING_TICS * (velocity / _WAYS).real.clip(0) - needed)
