"""Where a rocket would hurt us, and where to send one that it is too late to hold back."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from combobot.world.geometry import vector
from combobot.world.scene import AROUND_BEARINGS_DEG, Enemy, Scene
from combobot.world.weapons import WEAPON_STATS

ROCKETS = "rocket_launcher"
SPARE_TICS = 3  # The view is held for this long after a rocket should have left.
COMMITTED_TICS = WEAPON_STATS[ROCKETS].windup_tics + SPARE_TICS
UNSEEN_UNITS = 150.0  # We count this much less room in directions that are out of view.
PLENTY_UNITS = 250.0  # More room than this beyond the blast is no safer.
WALL_BEYOND_UNITS = 20.0  # A wall lies this far beyond the point that we could walk to.
COASTING_TICS = 5.0  # After a launch, our momentum carries us towards the burst for this long.
ENEMY_REACH_UNITS = 20.0  # An enemy this near to a rocket's path may step into it.
FAR_UNITS = 600.0
_WAYS = np.exp(1j * np.radians(AROUND_BEARINGS_DEG))


@dataclass(frozen=True)
class Blast:
    clear_units: float = 140.0  # No rocket is fired at anything nearer.
    frail_clear_units: float = 230.0  # The margin grows to this as our health falls to 0.
    sturdy_health: float = 90.0
    width_units: float = 14.0  # A rocket bursts on anything this near to its path.

    def spare_units(self, scene: Scene, launch_tics: int) -> NDArray[np.float64]:
        """For each direction, return how far beyond the safe distance a rocket would burst."""
        velocity, status = scene.motion.velocity, scene.status
        walls = (scene.known.around.units + WALL_BEYOND_UNITS) * _WAYS
        enemies = [vector(one.bearing_deg, one.range_units) for one in scene.enemies]
        widths = np.full(len(walls) + len(enemies), self.width_units)
        widths[len(walls) :] += ENEMY_REACH_UNITS
        room = np.full(len(_WAYS), FAR_UNITS)
        for moved in (0j, 0.7 * launch_tics * velocity):  # We may stop or run on before the launch.
            offsets = (np.append(walls, enemies) - moved) / _WAYS[:, None]
            in_way = (offsets.real > 0) & (np.abs(offsets.imag) < widths)
            room = np.minimum(room, offsets.real.min(1, initial=FAR_UNITS, where=in_way))
        frailty = max(0.0, 1 - status.health / self.sturdy_health)
        needed = self.clear_units + frailty * (self.frail_clear_units - self.clear_units)
        if not needed:
            return room
        return np.asarray(room - COASTING_TICS * (velocity / _WAYS).real.clip(0) - needed)

    def safer_deg(
        self, scene: Scene, target: Enemy | None, turn_deg: float, committed_tics: int
    ) -> float | None:
        """Return a safer direction for a rocket, or None if this one is safe.

        `committed_tics` counts down from `COMMITTED_TICS`, from the last pull of the trigger.
        """
        tics = committed_tics if committed_tics > 0 else COMMITTED_TICS
        spare = self.spare_units(scene, max(tics - SPARE_TICS, 0))
        off_deg = np.abs((AROUND_BEARINGS_DEG - turn_deg + 180) % 360 - 180)
        # What has just hidden the target is likely near, and the depth network blurs its edge.
        hidden = target is None or target.unseen_tics > 1
        if spare[off_deg.argmin()] > 0 and not (hidden and self.clear_units):
            return None
        worst = np.minimum.reduce([np.roll(spare, step) for step in (-2, 0, 2)])
        worst = worst.clip(max=PLENTY_UNITS) - UNSEEN_UNITS * (np.abs(AROUND_BEARINGS_DEG) > 45)
        return float(AROUND_BEARINGS_DEG[(worst - off_deg).argmax()])
