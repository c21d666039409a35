"""The numbers that a Q-network reads beside the picture. In each, 100 is a large value.

Stored networks depend on their order and meaning. The sets here are version 1, and a model names
those that it reads under `senses`. A change needs a new set with a new name, such as "scene_2".
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from combobot.agent.combos.collect import Collect
from combobot.agent.combos.roam import Roam
from combobot.world import kinds
from combobot.world.geometry import HALF_VIEW_DEG, bearing_of, vector
from combobot.world.observation import Status
from combobot.world.scene import Enemy, Fan, Scene, Thing
from combobot.world.weapons import WEAPON_STATS

PICKUP_REACH_UNITS = 36.0
RUN_UNITS = 400.0  # The longest Forward covers about this much.
HALF_UNITS = 250.0  # Something at this range has half of the greatest nearness.

# Version 1 rates directions and pickups with these values, whatever the defaults of Roam and
# Collect become.
_ROAM_1 = Roam(far_units=500.0, curiosity=1.5, caution=1.5, eagerness=0.8)
_COLLECT_1 = Collect(
    patience_tics=30,
    health_need=70.0,
    armor_need=35.0,
    bonus_need=4.0,
    ammo_need=70.0,
    spare_weapon_need=15.0,
    half_units=250.0,
    blocked_share=0.4,
    doubtful_scores=(0.26, 0.56),
)


@dataclass(frozen=True)
class Outlook:
    free_units: float
    promise: float  # This is the rating of the way ahead, as a share of the best way's.
    weapon: bool  # A weapon that we lack lies on the way ahead.

    @classmethod
    def of(cls, scene: Scene) -> "Outlook":
        known, free_units = scene.known, scene.walk.towards(0.0)
        prospects = _ROAM_1.prospects(scene)
        ahead = np.interp(0.0, known.around.bearings_deg, prospects)
        weapon = any(
            _on_the_way(one, free_units)
            for one in known.pickups
            if one.kind in kinds.WEAPONS and one.kind not in known.arsenal
        )
        return cls(free_units, float(ahead / max(prospects.max(), 1.0)), weapon)


def _on_the_way(pickup: Thing, free_units: float) -> bool:
    place = vector(pickup.bearing_deg, pickup.range_units)
    return abs(place.imag) < PICKUP_REACH_UNITS and 0 < place.real < free_units + PICKUP_REACH_UNITS


def status_input(status: Status) -> NDArray[np.float32]:
    return np.array((status.health, status.ammo), np.float32)


def _last_choice(scene: Scene, names: Sequence[str]) -> list[float]:
    return [100.0 * (name == scene.doing) for name in names]


def _outlook(scene: Scene, names: Sequence[str]) -> list[float]:
    outlook, stuck = Outlook.of(scene), scene.motion.stuck_tics > 0
    room = 3 * min(outlook.free_units - 70, 100)
    return [room, 500 * (outlook.promise - 0.5), 200.0 * outlook.weapon, 200.0 * stuck]


def _nearness_at(range_units: float) -> float:
    return 100 * HALF_UNITS / (HALF_UNITS + range_units)


def _nearness(things: Iterable[Enemy | Thing]) -> float:
    return max((_nearness_at(one.range_units) for one in things), default=0.0)


def _alignment(things: Iterable[Enemy | Thing]) -> float:
    """Return 200 if one is straight ahead, and 0 if none is in view."""
    off_deg = min((abs(one.bearing_deg) for one in things), default=HALF_VIEW_DEG)
    return 100 * (1 + math.cos(math.pi * min(off_deg / HALF_VIEW_DEG, 1)))


def _way(scene: Scene, names: Sequence[str]) -> list[float]:
    """These tell whether the way that we face is worth running."""
    known, motion, free_units = scene.known, scene.motion, scene.walk.towards(0.0)
    lacked = set(kinds.WEAPONS) - set(known.arsenal)
    weapons = [one for one in known.pickups if one.kind in lacked]
    supplies = [one for one in known.pickups if one.kind not in kinds.WEAPONS]
    rooms = (*map(scene.walk.towards, (-30.0, -12.0, 0.0, 12.0, 30.0)), scene.depth.towards(0.0))
    novelty = known.novelty()
    return [
        *(100 * math.log(max(units, 20.0) / 120) for units in rooms),
        400 * (Fan(known.around.bearings_deg, novelty).towards(0.0) - float(novelty.mean())),
        2 * _nearness(one for one in weapons if _on_the_way(one, free_units)),
        2 * _nearness(one for one in supplies if _on_the_way(one, free_units)),
        2 * _nearness(weapons),
        _alignment(weapons),
        100.0 * bool(scene.far_enemies),
        _alignment(scene.far_enemies),
        200 * known.fight_direction.real,
        100 * abs(known.fight_direction),
        min(known.lonely_tics, 350),
        12 * motion.velocity.real,
        *(200.0 * fact for fact in (motion.stuck_tics > 0, known.hit, bool(scene.glimpses))),
        *(100.0 * (known.weapon == name) for name in WEAPON_STATS),
    ]


def _approach(scene: Scene, names: Sequence[str]) -> list[float]:
    """These tell how near the enemies beyond Shoot's range are, and what running on would gain."""
    run_units = min(scene.walk.towards(0.0), RUN_UNITS)
    places = (vector(one.bearing_deg, one.range_units) for one in scene.far_enemies)
    after_run = max((_nearness_at(abs(place - run_units)) for place in places), default=0.0)
    now = _nearness(scene.far_enemies)
    return [4 * now, 15 * (after_run - now)]


def _scene(scene: Scene, names: Sequence[str]) -> list[float]:
    status, known, motion = scene.status, scene.known, scene.motion
    enemies = sorted(scene.enemies, key=lambda enemy: enemy.range_units)
    pickups = [one for one in known.pickups if one.stale_tics < 30]
    weapons = [one for one in pickups if one.kind in kinds.WEAPONS]
    onward_deg = bearing_of(motion.velocity)
    return [
        status.armor,
        100.0 * status.attack_ready,
        100.0 * known.hit,
        100.0 * WEAPON_STATS[known.weapon].loaded(status),
        *(100.0 * (known.weapon == name) for name in ("fist", "pistol", *kinds.WEAPONS)),
        WEAPON_STATS[known.weapon].worth(enemies[0].range_units) if enemies else 0.0,
        100.0 * bool(enemies),
        _nearness(enemies[:1]),
        _nearness(enemies[1:]),
        5 * enemies[0].outward_speed if enemies else 0.0,
        _nearness(scene.glimpses),
        _nearness([known.vanished] if known.vanished else []),
        _nearness(one for one in scene.things if one.kind in kinds.MISSILES),
        *(
            _nearness(one for one in weapons if one.kind == kind and kind not in known.arsenal)
            for kind in kinds.WEAPONS
        ),
        *(
            _nearness(one for one in pickups if one.kind == kind)
            for kind in (kinds.HEALTH, kinds.ARMOR, kinds.BONUS, kinds.AMMO)
        ),
        known.around.towards(onward_deg) / 5,
        float(known.around.units.mean()) / 3,
        float(known.around.units.max()) / 5,
        5 * abs(motion.velocity),
        15 * min(motion.stuck_tics, 15),
        min(known.lonely_tics, 840) / 4,
        100 * math.sin(math.pi * known.lonely_tics / 210),
        100 * math.sin(math.pi * known.lonely_tics / 420),
        60 * min(known.hazards.burns, 6),
        100 * abs(known.fight_direction),
        60 * math.log1p(_COLLECT_1.choice(scene)[0]),
        min(known.roamed_units, 2000) / 15,
    ]


FEATURE_SETS: dict[str, Callable[[Scene, Sequence[str]], list[float]]] = {
    "approach": _approach,
    "last_choice": _last_choice,
    "outlook": _outlook,
    "scene": _scene,
    "way": _way,
}


def read_features(scene: Scene, senses: Sequence[str], names: Sequence[str]) -> NDArray[np.float32]:
    """Return health, ammunition and then each feature set. `names` are the Combo-Actions'."""
    more = [value for sense in senses for value in FEATURE_SETS[sense](scene, names)]
    return np.append(status_input(scene.status), np.array(more, np.float32))


def input_size(senses: Sequence[str], actions: int) -> int:
    return len(read_features(Scene.blank(), senses, [""] * actions))
