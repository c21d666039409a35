"""A Scene as a vector of numbers from -1 to 1, for agents that learn without pixels.

This is version 1 of the layout, which docs/api.md lists. Users' trained agents depend on it, so
it never changes: another layout needs another name for the environments' `observation`.
"""

import math
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from combobot.world import kinds
from combobot.world.observation import SLOTS, Status
from combobot.world.scene import Enemy, Scene, Thing

SIZE = 64
_ENEMIES = 3
_RAYS_DEG = range(-180, 180, 30)
_HALF_NEAR_UNITS = 300.0  # At this range, nearness is 0.5.


def scene_vector(status: Status, scene: Scene | None) -> NDArray[np.float32]:
    """A dead player has no scene, and then all that follows the status is zero."""
    numbers = [
        status.health / 200,
        status.armor / 200,
        status.ammo / 100,
        status.dead,
        status.attack_ready,
        *(status.weapon_slot == slot for slot in SLOTS),
    ]
    if scene is not None:
        motion, pickups = scene.motion, scene.known.pickups
        enemies = sorted(scene.enemies, key=lambda one: one.range_units)
        for rank in range(_ENEMIES):
            numbers += _enemy(enemies[rank]) if rank < len(enemies) else [0.0] * 6
        numbers += [scene.known.around.towards(ray_deg) / 640 for ray_deg in _RAYS_DEG]
        for wanted in (kinds.WEAPONS, [kinds.HEALTH], [kinds.ARMOR], [kinds.AMMO]):
            numbers += _nearest(pickups, wanted)
        numbers += _nearest(scene.things, kinds.MISSILES)
        vanished = scene.known.vanished
        numbers += [
            motion.velocity.real / 20,
            motion.velocity.imag / 20,
            motion.pitch_deg / 56,
            motion.stuck_tics > 0,
            scene.known.hit,
            vanished is not None,
            vanished.bearing_deg / 180 if vanished else 0.0,
        ]
    vector = np.zeros(SIZE, np.float32)
    vector[: len(numbers)] = numbers
    return vector.clip(-1, 1)


def _enemy(enemy: Enemy) -> list[float]:
    return [
        1.0,
        enemy.bearing_deg / 60,
        enemy.bearing_deg / 10,  # Aiming needs a finer scale than finding does.
        enemy.elevation_deg / 30,
        _nearness(enemy.range_units),
        enemy.rightward_speed / 20,
    ]


def _nearest(things: Sequence[Thing], wanted: Collection[str]) -> list[float]:
    found = (thing for thing in things if thing.kind in wanted)
    if (thing := min(found, key=lambda one: one.range_units, default=None)) is None:
        return [0.0] * 3
    bearing = math.radians(thing.bearing_deg)
    return [math.cos(bearing), math.sin(bearing), _nearness(thing.range_units)]


def _nearness(range_units: float) -> float:
    return _HALF_NEAR_UNITS / (_HALF_NEAR_UNITS + range_units)
