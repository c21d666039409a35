"""What the ace keeps from this life: where it looked, went and saw enemies, and whom it hurt.

A GRU learns such things far too slowly from rewards, above all in a view that jumps about. Like
`features`, this is part of what a stored network reads, and the sandbox compiles it with numba.
"""

import cmath
import math
from typing import Any

import numpy as np

SECTORS = 16
SIGHTINGS = 4
HOTSPOTS = 6
TARGETS = 5

# It is all zeros at the start of a life. Places and sectors are in the odometer's frame.
RECENT = np.dtype(
    [
        ("decisions", "f4"),
        ("looked", "f4", SECTORS),  # It is 1 for a sector in view, and fades from there.
        ("anchors", "c8", 2),  # Our mean place over about one second, and over about five.
        ("sighting_place", "c8", SIGHTINGS),
        ("sighting_weight", "f4", SIGHTINGS),
        # Enemies were seen round these places in the last half minute or so.
        ("hotspot_place", "c8", HOTSPOTS),
        ("hotspot_weight", "f4", HOTSPOTS),
        # These are kept for each of the enemies that the network was told of last.
        ("target_track", "i4", TARGETS),
        ("target_last_listed", "f4", TARGETS),  # The number of that decision.
        ("target_decisions", "f4", TARGETS),
        ("target_damage", "f4", TARGETS),
        ("target_vain_shots", "f4", TARGETS),
        ("aimed_track", "i4"),
        # These are fading sums.
        ("frags", "f4"),
        ("slow_frags", "f4"),  # This fades over the seconds that a respawn may take.
        ("damage_taken", "f4"),
        ("damage_dealt", "f4"),  # Since the last frag.
        # These count from the last hit. They hint at spawn protection, or a false enemy.
        ("vain_shots", "f4"),
    ],
    align=True,
)

_HALF_VIEW_SECTORS = 2
_ANCHOR_GAINS = (0.08, 0.017)
_SAME_ENEMY_UNITS = 160.0
_REACHED_UNITS = 60.0
_RUNS_ON_TICS = 6  # An enemy who goes out of sight is looked for this far along its way.
_JUST_FRAGGED = 0.6
_CROSSHAIR_TANGENT = 0.3
_SAME_HOTSPOT_UNITS = 450.0
_HOTSPOT_GAIN, _HOTSPOT_FADING = 0.03, 0.003


def new_recent() -> dict[str, Any]:
    """A life's first `RECENT` as plain numbers and lists, which Python reads far more quickly."""
    return {name: np.zeros((), RECENT)[name].tolist() for name in RECENT.names or ()}


def follow(recent: Any, percept: Any) -> None:
    """Take in the percept of one decision."""
    recent["decisions"] += 1
    looked, ahead = recent["looked"], sector_ahead(percept)
    for sector in range(SECTORS):
        in_view = (sector - ahead + _HALF_VIEW_SECTORS) % SECTORS <= 2 * _HALF_VIEW_SECTORS
        looked[sector] = 1.0 if in_view else 0.88 * looked[sector]
    anchors = recent["anchors"]
    for number in range(len(anchors)):
        anchors[number] += _ANCHOR_GAINS[number] * (percept["place"] - anchors[number])
    fragged, hit = percept["frags"] > 0, percept["damage_dealt"] > 0
    recent["frags"] = 1.0 if fragged else 0.85 * recent["frags"]
    recent["slow_frags"] = 1.0 if fragged else 0.975 * recent["slow_frags"]
    recent["damage_taken"] = 0.85 * recent["damage_taken"] + percept["damage_taken"]
    dealt = 0.96 * recent["damage_dealt"] + percept["damage_dealt"]
    recent["damage_dealt"] = 0.0 if fragged else dealt
    recent["vain_shots"] = 0.0 if hit else 0.93 * recent["vain_shots"] + percept["fired"]
    follow_enemies(recent, percept)
    follow_hotspots(recent, percept)
    follow_targets(recent, percept)


def follow_enemies(recent: Any, percept: Any) -> None:
    places, weights = recent["sighting_place"], recent["sighting_weight"]
    here, facing = complex(percept["place"]), complex(percept["facing"])
    for slot in range(SIGHTINGS):
        weights[slot] *= 0.96
    for number in range(percept["enemy_count"]):
        offset = complex(percept["enemy_place"][number]) * facing
        stretch = _RUNS_ON_TICS * complex(percept["enemy_speed"][number]) / max(abs(offset), 1.0)
        place, slot = here + offset * (1 + stretch), argmin(weights)
        for other in range(SIGHTINGS):
            if 0 < weights[other] < 1 and abs(places[other] - place) < _SAME_ENEMY_UNITS:
                slot = other
        places[slot], weights[slot] = place, 1.0
    for slot in range(SIGHTINGS):
        offset = (complex(places[slot]) - here) * facing.conjugate()
        aimed_at = abs(offset.imag) < _CROSSHAIR_TANGENT * offset.real
        if abs(offset) < _REACHED_UNITS or (aimed_at and recent["frags"] > _JUST_FRAGGED):
            weights[slot] = 0.0


def follow_hotspots(recent: Any, percept: Any) -> None:
    places, weights = recent["hotspot_place"], recent["hotspot_weight"]
    for slot in range(HOTSPOTS):
        weights[slot] *= 1 - _HOTSPOT_FADING
    for number in range(percept["enemy_count"]):
        offset = complex(percept["enemy_place"][number]) * complex(percept["facing"])
        place, slot, weight = complex(percept["place"]) + offset, argmin(weights), 0.0
        for other in range(HOTSPOTS):
            if weights[other] > weight and abs(places[other] - place) < _SAME_HOTSPOT_UNITS:
                slot, weight = other, weights[other]
        places[slot] += (place - places[slot]) * _HOTSPOT_GAIN / (weight / 2 + _HOTSPOT_GAIN)
        weights[slot] = weight + _HOTSPOT_GAIN * (1 - weight)


def follow_targets(recent: Any, percept: Any) -> None:
    """Shots and damage are put down to the enemy whom we last aimed at."""
    for number in range(percept["enemy_count"]):
        track = percept["enemy_track"][number]
        slot = target_slot(recent, track)
        if recent["target_track"][slot] != track:
            recent["target_track"][slot], recent["target_decisions"][slot] = track, 0.0
            recent["target_damage"][slot] = recent["target_vain_shots"][slot] = 0.0
        recent["target_last_listed"][slot] = recent["decisions"]
        recent["target_decisions"][slot] += 1
        if percept["enemy_targeted"][number]:
            recent["aimed_track"] = track
    slot = target_slot(recent, recent["aimed_track"])
    if recent["target_track"][slot] == recent["aimed_track"]:
        vain_shots = 0.97 * recent["target_vain_shots"][slot] + percept["fired"]
        recent["target_vain_shots"][slot] = 0.0 if percept["damage_dealt"] > 0 else vain_shots
        recent["target_damage"][slot] += percept["damage_dealt"]


def target_slot(recent: Any, track: int) -> int:
    """Return the track's slot or, if it has none, the one that has gone unused for longest."""
    for slot in range(TARGETS):
        if recent["target_track"][slot] == track:
            return slot
    return argmin(recent["target_last_listed"])


def sector_ahead(percept: Any) -> int:
    return round(cmath.phase(complex(percept["facing"])) / (2 * math.pi) * SECTORS) % SECTORS


def argmin(values: Any) -> int:
    """Return the index of the first of the smallest values, in a list or an array."""
    best = 0
    for index in range(1, len(values)):
        if values[index] < values[best]:
            best = index
    return best
