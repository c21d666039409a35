"""Where a rocket would hurt us, and where to send one that it is too late to hold back."""

import math
from dataclasses import dataclass
from typing import Any

from combobot.world.controls import wrap_deg
from combobot.world.geometry import vector
from combobot.world.records import compilable
from combobot.world.scene import AROUND
from combobot.world.weapons import WEAPON_STATS

SPARE_TICS = 3  # The view is held for this long after a rocket should have left.
COMMITTED_TICS = WEAPON_STATS["rocket_launcher"].windup_tics + SPARE_TICS
UNSEEN_UNITS = 150.0  # We count this much less room in directions that are out of view.
PLENTY_UNITS = 250.0  # More room than this beyond the blast is no safer.
WALL_BEYOND_UNITS = 20.0  # A wall lies this far beyond the point that we could walk to.
COASTING_TICS = 5.0  # After a launch, our momentum carries us towards the burst for this long.
ENEMY_REACH_UNITS = 20.0  # An enemy this near to a rocket's path may step into it.
FAR_UNITS = 600.0
SEARCH_STEP_DEG = 15
MARGIN_DEG = 10.0  # A safer direction must be safe this far to each side too.
_STEP = vector(360 / AROUND)


@dataclass(frozen=True)
class Blast:
    clear_units: float = 140.0  # No rocket is fired at anything nearer.
    frail_clear_units: float = 230.0  # The margin grows to this as our health falls to 0.
    sturdy_health: float = 90.0
    width_units: float = 14.0  # A rocket bursts on anything this near to its path.


@compilable
def wall_units(free_units: Any, start: complex, way: complex, width_units: float) -> float:
    """Return how far a rocket of this reach to each side flies from `start`, up to `FAR_UNITS`."""
    side, start, units = -way.conjugate(), start * way.conjugate(), FAR_UNITS
    for index in range(AROUND):
        wall = (free_units[index] + WALL_BEYOND_UNITS) * side - start
        if 0 < wall.real < units and abs(wall.imag) < width_units:
            units = wall.real
        side *= _STEP
    return units


@compilable
def spare_units(blast: Blast, scene: Any, turn_deg: float, committed_tics: int) -> float:
    """Return how far beyond the safe distance a rocket would burst after this turn."""
    way, velocity, units = vector(turn_deg), scene.motion.velocity, FAR_UNITS
    # We may stop or run on before the launch.
    for start in (0j, 0.7 * max(committed_tics - SPARE_TICS, 0) * velocity):
        units = min(units, wall_units(scene.known.free_units, start, way, blast.width_units))
        for index in range(scene.enemy_count):
            enemy = scene.enemies[index]
            offset = (vector(enemy.bearing_deg, enemy.range_units) - start) * way.conjugate()
            if offset.real > 0 and abs(offset.imag) < blast.width_units + ENEMY_REACH_UNITS:
                units = min(units, offset.real)
    frailty = max(0.0, 1 - scene.status.health / blast.sturdy_health)
    needed = blast.clear_units + frailty * (blast.frail_clear_units - blast.clear_units)
    if not needed:
        return units
    return float(units - COASTING_TICS * max((velocity * way.conjugate()).real, 0.0) - needed)


@compilable
def safer_deg(blast: Blast, scene: Any, turn_deg: float, committed_tics: int) -> float:
    """Return the turn with the most room, where each degree away from `turn_deg` costs a unit."""
    best_deg, best_units = turn_deg, -math.inf
    for number in range(360 // SEARCH_STEP_DEG):
        off_deg = SEARCH_STEP_DEG * ((number + 1) // 2)
        tried_deg = wrap_deg(turn_deg + (off_deg if number % 2 else -off_deg))
        cost_units = off_deg + (UNSEEN_UNITS if abs(tried_deg) > 45 else 0.0)
        units = PLENTY_UNITS - cost_units
        for side_deg in (0.0, -MARGIN_DEG, MARGIN_DEG):
            if units > best_units:
                spare = spare_units(blast, scene, tried_deg + side_deg, committed_tics)
                units = min(units, spare - cost_units)
        if units > best_units:
            best_deg, best_units = tried_deg, units
    return best_deg
