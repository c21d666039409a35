"""Filling the ace's percept from a Scene."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combobot.agent.ace import features, recent
from combobot.agent.ace.features import AROUND, DIRECTIONS, ENEMIES, THINGS, WEAPONS
from combobot.world import kinds
from combobot.world.geometry import vector
from combobot.world.observation import SLOTS, Status
from combobot.world.scene import Enemy, Scene
from combobot.world.weapons import WEAPON_STATS

_KIND_NUMBERS = {
    **{name: number for number, name in enumerate(WEAPONS)},
    kinds.HEALTH: features.HEALTH,
    kinds.ARMOR: features.ARMOR,
    kinds.AMMO: features.AMMO,
    kinds.BONUS: features.BONUS,
    **dict.fromkeys(kinds.MISSILES, features.MISSILE),
}
_STOCKS = [(SLOTS.index(WEAPON_STATS[name].slot), WEAPON_STATS[name].rounds) for name in WEAPONS]
_MIDDLE_INDICES = (AROUND // 2 + np.arange(DIRECTIONS) * AROUND // DIRECTIONS) % AROUND


@dataclass(frozen=True, slots=True)
class Decision:
    """What the network last chose, and our status when it did."""

    status: Status
    heading_deg: float | None = None  # In the odometer's frame. With None we stand still.
    track: int | None = None  # The enemy whom Shoot aims at.
    trigger: bool = False


def listed_enemies(scene: Scene) -> list[Enemy]:
    """The enemies that the network is told of, in the order in which it chooses among them."""
    return sorted(scene.enemies, key=lambda enemy: enemy.range_units)[:ENEMIES]


def network_input(scene: Scene, last: Decision, record: dict[str, Any]) -> NDArray[np.float32]:
    """`record` is this life's `RECENT`, which is brought up to date."""
    status, known, motion, before = scene.status, scene.known, scene.motion, last.status
    enemies = listed_enemies(scene)
    missiles = (one for one in scene.things if one.kind in kinds.MISSILES)
    things = (*missiles, *known.pickups)[:THINGS]
    heading_deg, around = last.heading_deg, known.around.units.tolist()
    longest = [features.longest_way(around, direction) for direction in range(DIRECTIONS)]
    percept = {
        "health": status.health,
        "armor": status.armor,
        "weapon": WEAPONS.index(known.weapon),
        "held": [name in known.arsenal for name in WEAPONS],
        "shots": [status.stocks[index] // rounds if rounds else 1 for index, rounds in _STOCKS],
        "ready": status.attack_ready,
        "reload_tics": known.reload_tics,
        "damage_dealt": max(0, status.damage - before.damage),
        "damage_taken": max(0, before.health - status.health),
        "frags": status.frags - before.frags,
        "fired": sum(status.stocks) < sum(before.stocks),
        "last_heading": 0j if heading_deg is None else vector(heading_deg - motion.facing_deg),
        "last_trigger": last.trigger,
        "velocity": motion.velocity,
        "fight_direction": known.lure,
        "place": motion.place,
        "facing": vector(motion.facing_deg),
        "stuck_tics": motion.stuck_tics,
        "burns": known.peril.burns,
        "lonely_tics": known.lonely_tics,
        "roamed_units": known.roamed_units,
        "dead_tics": known.peril.dead_tics,
        "lag_tics": motion.lag_tics,
        "enemy_share": known.enemy_share,
        "crowd_share": known.crowd_share,
        "around": around,
        "novelty": known.novelty()[longest].tolist(),
        "floor_safety": known.floor_safety()[_MIDDLE_INDICES].tolist(),
        "enemy_count": len(enemies),
        "enemy_track": [one.track for one in enemies],
        "enemy_place": [vector(one.bearing_deg, one.range_units) for one in enemies],
        "enemy_speed": [complex(one.outward_speed, one.rightward_speed) for one in enemies],
        "enemy_hidden": [one.unseen_tics > 0 for one in enemies],
        "enemy_targeted": [one.track == last.track for one in enemies],
        "enemy_protected": [one.protected for one in enemies],
        "thing_count": len(things),
        "thing_kind": [_KIND_NUMBERS[one.kind] for one in things],
        "thing_place": [vector(one.bearing_deg, one.range_units) for one in things],
        "thing_score": [one.score for one in things],
        "thing_stale_tics": [one.stale_tics for one in things],
    }
    out = [0.0] * features.SIZE
    recent.follow(record, percept)
    features.encode(percept, record, out)
    return np.array(out, np.float32)
