"""Version 5 of what the ace's network reads. Stored networks depend on all of it.

Vectors are complex numbers relative to the view: real is ahead, and imaginary to the right. No
input tells left from right, except by the order of the directions.
"""

import math
from typing import Any

from combobot.agent.ace.choices import (
    BACKS,
    DIRECTIONS,
    ENEMIES,
    MIDDLES,
    Decision,
    longest_way,
    place_of,
)
from combobot.agent.ace.recent import HOTSPOTS, SIGHTINGS, Recent, sector_ahead, target_slot
from combobot.agent.shooting.blast import wall_units
from combobot.world.geometry import bearing_of, clamped, direction_of, vector
from combobot.world.records import compilable
from combobot.world.weapons import (
    HEALTH,
    PISTOL,
    ROCKET,
    ROCKET_LAUNCHER,
    SHOTGUN,
    SUPER_SHOTGUN,
    WEAPON_COUNT,
    WEAPON_ROUNDS,
    WEAPON_SLOTS,
)

VERSION = "ace-5"

# The input is a row for each direction, a row for each enemy, and then our own state.
(
    FREE, LEAST_FREE, MOST_FREE, BLOCKED, NOVELTY, HURTING_FLOOR, LOOKED,
    SPEED, LAST_HEADING, SHORT_TRAVEL, LONG_TRAVEL, FIGHTS, ENEMY, ENEMY_SPEED, SIGHTING,
    WEAPON, STRONG_WEAPON, HEALTH_PICKUP, ARMOR_PICKUP, AMMO_PICKUP, BONUS_PICKUP, MISSILE,
    HOTSPOT,
) = range(23)  # fmt: skip
PER_DIRECTION = 23
PER_ENEMY = 15  # The first says whether there is such an enemy.
ENEMIES_START = DIRECTIONS * PER_DIRECTION
OWN_START = ENEMIES_START + ENEMIES * PER_ENEMY
_RECENT_START = OWN_START + 21
_WEAPONS_START = _RECENT_START + 9
SELECTABLE_START = _WEAPONS_START + 3 * WEAPON_COUNT  # Each is 1 if we can change to that weapon.
SIZE = SELECTABLE_START + WEAPON_COUNT

_HALF_NEARNESS_UNITS = 250.0
_OPEN_UNITS, _BLOCKED_UNITS = 150.0, 60.0
_STALE_TICS = 30
_PROTECTED_DECISIONS = 23
_HOTSPOT_UNITS = 400.0
_LAUNCH_TICS = 8  # Before a rocket leaves, we run on at our present speed for about this long.
_ROCKET_REACH_UNITS = 20.0
_SAFE_BURST_UNITS = 300.0


@compilable
def encode(scene: Any, last: Decision, recent: Recent, out: Any) -> None:
    """Write `SIZE` inputs over zeros. Each lies roughly between -1 and 1."""
    _encode_directions(scene, last, out)
    _encode_enemies(scene, last, recent, out)
    _encode_things(scene, out)
    _encode_own_state(scene, last, recent, out)
    _encode_weapons(scene, out)
    _encode_recent(scene, recent, out)
    _encode_hotspots(scene, recent, out)


@compilable
def _encode_directions(scene: Any, last: Decision, out: Any) -> None:
    known, velocity, enemy_velocity = scene.known, scene.motion.velocity * (1 / 12), 0j
    around, novelties, safeties = known.free_units, known.novelties, known.floor_safeties
    heading = vector(last.heading_deg - scene.motion.facing_deg, 4.0) if last.runs else 0j
    if scene.enemy_count:
        enemy = scene.enemies[0]
        enemy_velocity = complex(enemy.outward_speed, enemy.rightward_speed)
        enemy_velocity *= vector(enemy.bearing_deg, 1 / 12)
    for direction in range(DIRECTIONS):
        row, back, middle = direction * PER_DIRECTION, BACKS[direction], MIDDLES[direction]
        longest = longest_way(around, direction)
        odd = direction % 2  # An odd direction lies between two of `around`'s.
        free_units = (around[middle] + around[middle + odd]) / 2
        side_units = min(around[middle - 2 + odd], around[middle + 2])
        out[row + FREE] = math.sqrt(free_units / _OPEN_UNITS) - 1
        out[row + LEAST_FREE] = math.sqrt(side_units / _OPEN_UNITS) - 1
        out[row + MOST_FREE] = math.sqrt(around[longest] / _OPEN_UNITS) - 1
        out[row + NOVELTY] = 2 * novelties[longest] - 1
        out[row + HURTING_FLOOR] = 1 - safeties[middle]
        out[row + SPEED] = (velocity * back).real
        out[row + FIGHTS] = (known.fight_direction * back).real
        if free_units < _BLOCKED_UNITS:
            out[row + BLOCKED] = (_BLOCKED_UNITS - free_units) / 40
        if (heading * back).real > 3:
            out[row + LAST_HEADING] = (heading * back).real - 3
        if enemy_velocity != 0:
            out[row + ENEMY_SPEED] = clamped((enemy_velocity * back).real, -2.0, 2.0)


@compilable
def _encode_enemies(scene: Any, last: Decision, recent: Recent, out: Any) -> None:
    for number in range(min(scene.enemy_count, ENEMIES)):
        enemy, row = scene.enemies[number], ENEMIES_START + number * PER_ENEMY
        place, range_units = place_of(enemy), max(enemy.range_units, 1.0)
        out[row] = 1.0
        out[row + 1] = 2 * nearness(range_units) - 1
        out[row + 2] = min(range_units / 400, 3.0) - 1
        out[row + 3] = max(0.0, 2 - range_units / 100)
        out[row + 4] = place.real / range_units
        out[row + 5] = min(4 * abs(place.imag) / range_units, 2.0)
        out[row + 6] = clamped(enemy.outward_speed / 12, -2.0, 2.0)
        out[row + 7] = min(abs(enemy.rightward_speed) / 8, 2.0)
        out[row + 8] = enemy.unseen_tics > 0
        out[row + 9] = enemy.track == last.track
        out[row + 10] = 2 * enemy.protected
        if scene.known.weapon_number == ROCKET_LAUNCHER:
            launch = _LAUNCH_TICS * scene.motion.velocity
            way = direction_of(place - launch)
            units = wall_units(scene.known.free_units, launch, way, _ROCKET_REACH_UNITS)
            out[row + 11] = 2 * max(0.0, 1 - units / _SAFE_BURST_UNITS)
        slot = target_slot(recent, enemy.track)
        out[row + 12] = min(math.sqrt(recent.target_damage[slot] / 30), 2.0)
        out[row + 13] = min(math.sqrt(recent.target_vain_shots[slot]), 2.0)
        out[row + 14] = min(recent.target_decisions[slot] / _PROTECTED_DECISIONS, 1.5)
        mark(out, ENEMY, PER_DIRECTION, place, 1.0)


@compilable
def _encode_things(scene: Any, out: Any) -> None:
    """The missiles are those of this frame, and the pickups those that we remember."""
    for number in range(scene.thing_count):
        thing = scene.things[number]
        if thing.kind_number >= ROCKET:
            mark(out, MISSILE, PER_DIRECTION, place_of(thing), _weight(thing))
    held = scene.known.held
    for number in range(scene.known.pickup_count):
        pickup = scene.known.pickups[number]
        kind, place, weight = pickup.kind_number, place_of(pickup), _weight(pickup)
        if kind >= HEALTH:
            mark(out, HEALTH_PICKUP + kind - HEALTH, PER_DIRECTION, place, weight)
        elif not held[kind]:
            mark(out, WEAPON, PER_DIRECTION, place, weight)
            if kind != SHOTGUN:
                mark(out, STRONG_WEAPON, PER_DIRECTION, place, weight)
            index = _WEAPONS_START + 2 * WEAPON_COUNT + kind
            out[index] = max(out[index], 2 * weight * nearness(pickup.range_units))


@compilable
def _weight(thing: Any) -> float:
    weight = clamped(1.8 * thing.score - 0.35, 0.0, 1.1)
    return 0.3 * weight if thing.stale_tics >= _STALE_TICS else weight


@compilable
def _encode_own_state(scene: Any, last: Decision, recent: Recent, out: Any) -> None:
    status, known, motion = scene.status, scene.known, scene.motion
    state = (
        status.health / 50 - 1.5,
        status.armor / 100,
        1.0 * status.attack_ready,
        min(known.reload_tics / 25, 2.0),
        max(0.0, 1 - known.reload_tics / 10),
        min(math.sqrt(recent.new_damage_dealt / 30), 2.0),
        min(math.sqrt(recent.new_damage_taken / 30), 2.0),
        1.0 * (status.frags - last.status.frags),
        1.0 * recent.fired,
        1.0 * last.trigger,
        abs(motion.velocity) / 12 - 1,
        abs(known.fight_direction),
        min(motion.stuck_tics / 6, 2.0),
        min(known.hazards.burns / 2, 2.0),
        min(math.sqrt(known.lonely_tics / 100), 2.0),
        min(known.hazards.dead_tics / 350, 1.0),
        min(motion.lag_tics - 3.0, 1.0) / 2,
        min(_shots(status, known.weapon_number) / 8, 1.0),
        min(known.roamed_units / 600, 2.0) - 1,
        4 * known.pace.enemy_share - 1.5,
        4 * math.sqrt(known.pace.crowd_share) - 1.2,
    )
    for index in range(len(state)):
        out[OWN_START + index] = state[index]


@compilable
def _encode_weapons(scene: Any, out: Any) -> None:
    held, in_hand = scene.known.held, scene.known.weapon_number
    out[_WEAPONS_START + in_hand] = 1.0
    out[SELECTABLE_START] = 1.0
    for weapon in range(PISTOL, WEAPON_COUNT):
        shots = _shots(scene.status, weapon) if held[weapon] else 0
        if shots:
            out[_WEAPONS_START + WEAPON_COUNT + weapon] = min(math.sqrt(shots / 30), 1.5)
            # With both shotguns, their shared slot raises the super shotgun.
            hidden = weapon == SHOTGUN and held[SUPER_SHOTGUN]
            out[SELECTABLE_START + weapon] = weapon != in_hand and not hidden


@compilable
def _shots(status: Any, weapon: int) -> int:
    rounds = WEAPON_ROUNDS[weapon]
    return int(status.stocks[WEAPON_SLOTS[weapon] - 1] // rounds) if rounds else 1


@compilable
def _encode_recent(scene: Any, recent: Recent, out: Any) -> None:
    here, back = scene.motion.place, vector(-scene.motion.facing_deg)
    short = (here - recent.anchors[0]) * back * (1 / 150)
    long = (here - recent.anchors[1]) * back
    long *= 1 / max(abs(long) / 2, 400.0)
    ahead = sector_ahead(scene)
    for direction in range(DIRECTIONS):
        row, way = direction * PER_DIRECTION, BACKS[direction]
        out[row + LOOKED] = 2 * recent.looked[(ahead + direction) % DIRECTIONS] - 1
        out[row + SHORT_TRAVEL] = (short * way).real
        out[row + LONG_TRAVEL] = (long * way).real
    for slot in range(SIGHTINGS):
        weight = recent.sighting_weight[slot]
        if 0 < weight < 1:  # At 1, that enemy is in view.
            mark(out, SIGHTING, PER_DIRECTION, (recent.sighting_place[slot] - here) * back, weight)
    out[_RECENT_START] = max(0.0, 2 - recent.decisions / _PROTECTED_DECISIONS)
    out[_RECENT_START + 1] = recent.decisions < _PROTECTED_DECISIONS
    out[_RECENT_START + 2] = recent.frags
    out[_RECENT_START + 3] = min(math.sqrt(recent.damage_taken / 30), 2.0)
    out[_RECENT_START + 4] = min(recent.damage_dealt / 50, 3.0)
    out[_RECENT_START + 5] = min(math.sqrt(recent.vain_shots), 2.0)
    out[_RECENT_START + 6] = 2 * recent.slow_frags


@compilable
def _encode_hotspots(scene: Any, recent: Recent, out: Any) -> None:
    """Write the direction to the hotspots, and how strong those are that we stand in."""
    back, pull, heat = vector(-scene.motion.facing_deg), 0j, 0.0
    for slot in range(HOTSPOTS):
        offset = (recent.hotspot_place[slot] - scene.motion.place) * back
        weight, units = math.sqrt(recent.hotspot_weight[slot]), abs(offset)
        pull += offset * (weight / (_HOTSPOT_UNITS + units))
        heat += weight * max(0.0, 1 - units / (2 * _HOTSPOT_UNITS))
    for direction in range(DIRECTIONS):
        out[direction * PER_DIRECTION + HOTSPOT] = (pull * BACKS[direction]).real
    out[_RECENT_START + 7] = abs(pull)
    out[_RECENT_START + 8] = heat


@compilable
def mark(out: Any, first_index: int, row_size: int, place: complex, weight: float) -> None:
    """Share a place's nearness between the two directions that it lies between."""
    position = bearing_of(place) / 360 * DIRECTIONS + DIRECTIONS
    first, value = int(position), 4 * weight * nearness(abs(place))
    for direction in range(first, first + 2):
        index = first_index + direction % DIRECTIONS * row_size
        out[index] = max(out[index], value * (1 - abs(position - direction)))


@compilable
def nearness(range_units: float) -> float:
    return _HALF_NEARNESS_UNITS / (_HALF_NEARNESS_UNITS + range_units)
