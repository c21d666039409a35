"""What the ace keeps from its last few seconds: where it looked, went and saw enemies.

A GRU learns such things far too slowly from rewards, above all in a view that jumps about. Like
`features`, this is part of what a stored network reads, and the sandbox compiles it with numba.
"""

import cmath
import math
from typing import Any

import numpy as np

SECTORS = 16
SIGHTINGS = 4

# It is all zeros at the start of a life. Places and sectors are in the odometer's frame.
RECENT = np.dtype(
    [
        ("decisions", "f4"),
        ("looked", "f4", SECTORS),  # It is 1 for a sector in view, and fades from there.
        ("anchors", "c8", 2),  # Our mean place over about one second, and over about five.
        ("sighting_place", "c8", SIGHTINGS),
        ("sighting_weight", "f4", SIGHTINGS),
        # These are fading sums.
        ("frags", "f4"),
        ("damage_taken", "f4"),
        ("damage_dealt", "f4"),  # Since the last frag.
        (
            "vain_shots",
            "f4",
        ),  # Since the last hit. They hint at spawn protection, or a false enemy.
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
    recent["damage_taken"] = 0.85 * recent["damage_taken"] + percept["damage_taken"]
    dealt = 0.96 * recent["damage_dealt"] + percept["damage_dealt"]
    recent["damage_dealt"] = 0.0 if fragged else dealt
    recent["vain_shots"] = 0.0 if hit else 0.93 * recent["vain_shots"] + percept["fired"]
    follow_enemies(recent, percept)


def follow_enemies(recent: Any, percept: Any) -> None:
    places, weights = recent["sighting_place"], recent["sighting_weight"]
    here, facing = complex(percept["place"]), complex(percept["facing"])
    for slot in range(SIGHTINGS):
        weights[slot] *= 0.96
    for number in range(percept["enemy_count"]):
        offset = complex(percept["enemy_place"][number]) * facing
        stretch = _RUNS_ON_TICS * complex(percept["enemy_speed"][number]) / max(abs(offset), 1.0)
        place, slot = here + offset * (1 + stretch), weights.argmin()
        for other in range(SIGHTINGS):
            if 0 < weights[other] < 1 and abs(places[other] - place) < _SAME_ENEMY_UNITS:
                slot = other
        places[slot], weights[slot] = place, 1.0
    for slot in range(SIGHTINGS):
        offset = (complex(places[slot]) - here) * facing.conjugate()
        aimed_at = abs(offset.imag) < _CROSSHAIR_TANGENT * offset.real
        if abs(offset) < _REACHED_UNITS or (aimed_at and recent["frags"] > _JUST_FRAGGED):
            weights[slot] = 0.0


def sector_ahead(percept: Any) -> int:
    return round(cmath.phase(complex(percept["facing"])) / (2 * math.pi) * SECTORS) % SECTORS
