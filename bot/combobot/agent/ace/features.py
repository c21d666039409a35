"""Version 5 of what the ace's network reads and chooses. Stored networks depend on all of it.

A percept holds the facts that `PERCEPT` lists, and `encode` turns them into the network's input. In
play it is a dictionary that is filled from a Scene. The training sandbox fills a record and
compiles the same `encode` with numba, so that function keeps to loops, numbers and arrays.

Vectors are complex numbers relative to the view: real is ahead, and imaginary to the right. No
input tells left from right, except by the order of the directions.
"""

import cmath
import math
from typing import Any

import numpy as np

from combobot.agent.ace.recent import HOTSPOTS, SECTORS, SIGHTINGS, sector_ahead, target_slot

VERSION = "ace-5"
DECISION_TICS = 3

DIRECTIONS = SECTORS  # Evenly spaced, clockwise from straight ahead.
WAYS = np.exp(2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)
ENEMIES = 3  # The nearest.
THINGS = 32
AROUND = 72  # The directions of `Knowledge.around`, clockwise from straight behind.
AROUND_WAYS = -np.exp(2j * np.pi * np.arange(AROUND) / AROUND)
WEAPONS = (
    *("fist", "pistol", "shotgun", "super_shotgun"),
    *("chaingun", "rocket_launcher", "plasma_rifle", "bfg"),
)
FIST, PISTOL, SHOTGUN, SUPER_SHOTGUN, CHAINGUN, ROCKET_LAUNCHER, PLASMA_RIFLE, BFG = range(8)
WEAPON_COUNT = len(WEAPONS)
# A thing's kind is a weapon's number, or one of these.
HEALTH, ARMOR, AMMO, BONUS, MISSILE = range(WEAPON_COUNT, WEAPON_COUNT + 5)

# A choice is four numbers, each below its entry here.
# - Where to run: one of the directions, or nowhere.
# - Where to look: along one of the directions, or at one of the enemies.
# - Whether to fire at that enemy.
# - The weapon to change to. The fist's number means no change.
CHOICES = (DIRECTIONS + 1, DIRECTIONS + ENEMIES, 2, WEAPON_COUNT)

PERCEPT = np.dtype(
    [
        ("health", "f4"),
        ("armor", "f4"),
        ("weapon", "i4"),
        ("held", "u1", WEAPON_COUNT),
        ("shots", "i4", WEAPON_COUNT),  # How many each weapon's ammunition is enough for.
        ("ready", "?"),
        ("reload_tics", "f4"),
        # These four count from the last decision.
        ("damage_dealt", "f4"),
        ("damage_taken", "f4"),
        ("frags", "f4"),
        ("fired", "?"),
        ("last_heading", "c8"),
        ("last_trigger", "?"),
        ("velocity", "c8"),
        ("fight_direction", "c8"),
        # These two are in the odometer's frame.
        ("place", "c8"),
        ("facing", "c8"),
        ("stuck_tics", "f4"),
        ("burns", "f4"),
        ("lonely_tics", "f4"),
        ("roamed_units", "f4"),
        ("dead_tics", "f4"),
        ("lag_tics", "f4"),
        ("enemy_share", "f4"),
        ("crowd_share", "f4"),
        ("around", "f4", AROUND),
        ("novelty", "f4", DIRECTIONS),  # Each is that of the direction's `longest_way`.
        ("floor_safety", "f4", DIRECTIONS),
        ("enemy_count", "i4"),
        ("enemy_track", "i4", ENEMIES),  # Tracks are numbered from 1.
        ("enemy_place", "c8", ENEMIES),
        ("enemy_speed", "c8", ENEMIES),  # Real is outward, and imaginary to the right.
        ("enemy_hidden", "u1", ENEMIES),
        ("enemy_targeted", "u1", ENEMIES),
        ("enemy_protected", "f4", ENEMIES),  # The chance of it, or 0 where it does not show.
        ("thing_count", "i4"),
        ("thing_kind", "i4", THINGS),
        ("thing_place", "c8", THINGS),
        ("thing_score", "f4", THINGS),
        ("thing_stale_tics", "f4", THINGS),
    ],
    align=True,
)

# The input is a row for each direction, a row for each enemy, and then our own state.
(
    _FREE, _LEAST_FREE, _MOST_FREE, _BLOCKED, _NOVELTY, _HURTING_FLOOR, _LOOKED,
    _SPEED, _LAST_HEADING, _SHORT_TRAVEL, _LONG_TRAVEL, _FIGHTS, _ENEMY, _ENEMY_SPEED, _SIGHTING,
    _WEAPON, _STRONG_WEAPON, _HEALTH, _ARMOR, _AMMO, _BONUS, _MISSILE, _HOTSPOT,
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
_STALE_TICS = 30
_PROTECTED_DECISIONS = 23
_HOTSPOT_UNITS = 400.0
_GAP_RATIO, _GAP_UNITS = 1.2, 20.0
_LAUNCH_TICS = 8  # Before a rocket leaves, we run on at our present speed for about this long.
_WALL_BEYOND_UNITS = 20.0  # A wall lies this far beyond the point that we could walk to.
_ROCKET_REACH_UNITS = 20.0
_SAFE_BURST_UNITS = 300.0


def encode(percept: Any, recent: Any, out: Any) -> None:
    """Write the network's `SIZE` inputs over zeros. Each lies roughly between -1 and 1."""
    encode_directions(percept, out)
    encode_enemies(percept, out)
    encode_things(percept, out)
    encode_own_state(percept, out)
    encode_recent(percept, recent, out)
    encode_hotspots(percept, recent, out)
    encode_targets(percept, recent, out)


def encode_directions(percept: Any, out: Any) -> None:
    around, novelty = percept["around"], percept["novelty"]
    velocity, fights = complex(percept["velocity"]), complex(percept["fight_direction"])
    heading, enemy_velocity = complex(percept["last_heading"]), 0j
    if percept["enemy_count"]:
        place = complex(percept["enemy_place"][0])
        enemy_velocity = complex(percept["enemy_speed"][0]) * place / max(abs(place), 1.0)
    for direction in range(DIRECTIONS):
        row, back = direction * PER_DIRECTION, complex(WAYS[direction]).conjugate()
        middle = AROUND // 2 + direction * AROUND // DIRECTIONS
        odd = direction % 2  # An odd direction lies between two of `around`'s.
        free_units = (around[middle % AROUND] + around[(middle + odd) % AROUND]) / 2
        side_units = min(around[(middle - 2 + odd) % AROUND], around[(middle + 2) % AROUND])
        out[row + _FREE] = openness(free_units)
        out[row + _LEAST_FREE] = openness(side_units)
        out[row + _MOST_FREE] = openness(around[longest_way(around, direction)])
        out[row + _BLOCKED] = max(0.0, 1.5 - free_units / 40)
        out[row + _NOVELTY] = 2 * novelty[direction] - 1
        out[row + _HURTING_FLOOR] = 1 - percept["floor_safety"][direction]
        out[row + _SPEED] = (velocity * back).real / 12
        out[row + _FIGHTS] = (fights * back).real
        out[row + _LAST_HEADING] = max(0.0, 4 * (heading * back).real - 3)
        out[row + _ENEMY_SPEED] = min(max((enemy_velocity * back).real / 12, -2.0), 2.0)


def encode_enemies(percept: Any, out: Any) -> None:
    for number in range(percept["enemy_count"]):
        place = complex(percept["enemy_place"][number])
        speed = complex(percept["enemy_speed"][number])
        row, range_units = ENEMIES_START + number * PER_ENEMY, max(abs(place), 1.0)
        out[row] = 1.0
        out[row + 1] = 2 * nearness(range_units) - 1
        out[row + 2] = min(range_units / 400, 3.0) - 1
        out[row + 3] = max(0.0, 2 - range_units / 100)
        out[row + 4] = place.real / range_units
        out[row + 5] = min(4 * abs(place.imag) / range_units, 2.0)
        out[row + 6] = min(max(speed.real / 12, -2.0), 2.0)
        out[row + 7] = min(abs(speed.imag) / 8, 2.0)
        out[row + 8] = percept["enemy_hidden"][number]
        out[row + 9] = percept["enemy_targeted"][number]
        out[row + 10] = 2 * percept["enemy_protected"][number]
        if percept["weapon"] == ROCKET_LAUNCHER:
            out[row + 11] = 2 * (1 - burst_units(percept, place) / _SAFE_BURST_UNITS)
        mark(out, _ENEMY, place, 1.0)


def encode_things(percept: Any, out: Any) -> None:
    for number in range(percept["thing_count"]):
        kind, place = percept["thing_kind"][number], complex(percept["thing_place"][number])
        weight = min(max(1.8 * percept["thing_score"][number] - 0.35, 0.0), 1.1)
        if percept["thing_stale_tics"][number] >= _STALE_TICS:
            weight *= 0.3
        if kind >= HEALTH:
            mark(out, _HEALTH + kind - HEALTH, place, weight)
        elif not percept["held"][kind]:
            mark(out, _WEAPON, place, weight)
            if kind != SHOTGUN:
                mark(out, _STRONG_WEAPON, place, weight)
            index = _WEAPONS_START + 2 * WEAPON_COUNT + kind
            out[index] = max(out[index], 2 * weight * nearness(abs(place)))


def encode_own_state(percept: Any, out: Any) -> None:
    held, shots, in_hand = percept["held"], percept["shots"], percept["weapon"]
    state = (
        percept["health"] / 50 - 1.5,
        percept["armor"] / 100.0,
        1.0 * percept["ready"],
        min(percept["reload_tics"] / 25, 2.0),
        max(0.0, 1 - percept["reload_tics"] / 10),
        min(math.sqrt(percept["damage_dealt"] / 30), 2.0),
        min(math.sqrt(percept["damage_taken"] / 30), 2.0),
        1.0 * percept["frags"],
        1.0 * percept["fired"],
        1.0 * percept["last_trigger"],
        abs(percept["velocity"]) / 12 - 1.0,
        1.0 * abs(percept["fight_direction"]),
        min(percept["stuck_tics"] / 6, 2.0),
        min(percept["burns"] / 2, 2.0),
        min(math.sqrt(percept["lonely_tics"] / 100), 2.0),
        min(percept["dead_tics"] / 350, 1.0),
        min(percept["lag_tics"] - 3.0, 1.0) / 2,
        min(shots[in_hand] / 8, 1.0),
        min(percept["roamed_units"] / 600, 2.0) - 1,
        4 * percept["enemy_share"] - 1.5,
        4 * math.sqrt(percept["crowd_share"]) - 1.2,
    )
    for index in range(len(state)):
        out[OWN_START + index] = state[index]
    out[_WEAPONS_START + in_hand] = 1.0
    out[SELECTABLE_START] = 1.0
    for weapon in range(PISTOL, WEAPON_COUNT):
        if held[weapon] and shots[weapon]:
            out[_WEAPONS_START + WEAPON_COUNT + weapon] = min(math.sqrt(shots[weapon] / 30), 1.5)
            # With both shotguns, their shared slot raises the super shotgun.
            hidden = weapon == SHOTGUN and held[SUPER_SHOTGUN]
            out[SELECTABLE_START + weapon] = weapon != in_hand and not hidden


def encode_recent(percept: Any, recent: Any, out: Any) -> None:
    here, back = complex(percept["place"]), complex(percept["facing"]).conjugate()
    short = (here - complex(recent["anchors"][0])) * back / 150
    long = (here - complex(recent["anchors"][1])) * back
    long /= max(abs(long) / 2, 400.0)
    looked, ahead = recent["looked"], sector_ahead(percept)
    for direction in range(DIRECTIONS):
        row, way = direction * PER_DIRECTION, complex(WAYS[direction]).conjugate()
        out[row + _LOOKED] = 2 * looked[(ahead + direction) % DIRECTIONS] - 1
        out[row + _SHORT_TRAVEL] = (short * way).real
        out[row + _LONG_TRAVEL] = (long * way).real
    for slot in range(SIGHTINGS):
        weight = float(recent["sighting_weight"][slot])
        if 0 < weight < 1:  # At 1, that enemy is in view.
            mark(out, _SIGHTING, (complex(recent["sighting_place"][slot]) - here) * back, weight)
    out[_RECENT_START] = max(0.0, 2 - recent["decisions"] / _PROTECTED_DECISIONS)
    out[_RECENT_START + 1] = recent["decisions"] < _PROTECTED_DECISIONS
    out[_RECENT_START + 2] = recent["frags"]
    out[_RECENT_START + 3] = min(math.sqrt(recent["damage_taken"] / 30), 2.0)
    out[_RECENT_START + 4] = min(recent["damage_dealt"] / 50, 3.0)
    out[_RECENT_START + 5] = min(math.sqrt(recent["vain_shots"]), 2.0)
    out[_RECENT_START + 6] = 2 * recent["slow_frags"]


def encode_hotspots(percept: Any, recent: Any, out: Any) -> None:
    """Write the direction to the hotspots, and how strong those are that we stand in."""
    here, back = complex(percept["place"]), complex(percept["facing"]).conjugate()
    pull, heat = 0j, 0.0
    for slot in range(HOTSPOTS):
        offset = (complex(recent["hotspot_place"][slot]) - here) * back
        weight, units = math.sqrt(recent["hotspot_weight"][slot]), abs(offset)
        pull += weight * offset / (_HOTSPOT_UNITS + units)
        heat += weight * max(0.0, 1 - units / (2 * _HOTSPOT_UNITS))
    for direction in range(DIRECTIONS):
        out[direction * PER_DIRECTION + _HOTSPOT] = (
            pull * complex(WAYS[direction]).conjugate()
        ).real
    out[_RECENT_START + 7] = abs(pull)
    out[_RECENT_START + 8] = heat


def encode_targets(percept: Any, recent: Any, out: Any) -> None:
    for number in range(percept["enemy_count"]):
        row = ENEMIES_START + number * PER_ENEMY
        slot = target_slot(recent, percept["enemy_track"][number])
        out[row + 12] = min(math.sqrt(recent["target_damage"][slot] / 30), 2.0)
        out[row + 13] = min(math.sqrt(recent["target_vain_shots"][slot]), 2.0)
        out[row + 14] = min(recent["target_decisions"][slot] / _PROTECTED_DECISIONS, 1.5)


def longest_way(around: Any, direction: int) -> int:
    """Of the entries of `around` that are nearest to a direction, return the longest's index."""
    middle = AROUND // 2 + direction * AROUND // DIRECTIONS
    best = middle % AROUND
    for index in range(middle - 2 + direction % 2, middle + 3):
        if around[index % AROUND] > around[best]:
            best = index % AROUND
    return best


def course(around: Any, direction: int) -> complex:
    """Return the way to run. It bends into a gap, which could lie between two directions."""
    longest = longest_way(around, direction)
    middle = (AROUND // 2 + direction * AROUND // DIRECTIONS) % AROUND
    is_gap = around[longest] > _GAP_RATIO * around[middle] + _GAP_UNITS
    return complex(AROUND_WAYS[longest] if is_gap else WAYS[direction])


def burst_units(percept: Any, place: complex) -> float:
    """Return how far from us a wall would stop a rocket at this place, up to the safe distance."""
    around, launch = percept["around"], _LAUNCH_TICS * complex(percept["velocity"])
    way = place - launch
    back, units = way.conjugate() / max(abs(way), 1.0), _SAFE_BURST_UNITS
    for index in range(AROUND):
        wall = (around[index] + _WALL_BEYOND_UNITS) * complex(AROUND_WAYS[index])
        offset = (wall - launch) * back
        if 0 < offset.real < units and abs(offset.imag) < _ROCKET_REACH_UNITS:
            units = offset.real
    return units


def mark(out: Any, column: int, place: complex, weight: float) -> None:
    """Share a place's nearness between the two directions that it lies between."""
    position = cmath.phase(place) / (2 * math.pi) * DIRECTIONS + DIRECTIONS
    first, value = int(position), 4 * weight * nearness(abs(place))
    for direction in range(first, first + 2):
        index = direction % DIRECTIONS * PER_DIRECTION + column
        out[index] = max(out[index], value * (1 - abs(position - direction)))


def nearness(range_units: float) -> float:
    return _HALF_NEARNESS_UNITS / (_HALF_NEARNESS_UNITS + range_units)


def openness(free_units: float) -> float:
    return math.sqrt(free_units / 150) - 1
