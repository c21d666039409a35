"""What the ace's network chooses, and what is kept of its last choice."""

from typing import Annotated, Any

from combobot.world.geometry import vector
from combobot.world.observation import Status
from combobot.world.records import Record, compilable
from combobot.world.scene import AROUND
from combobot.world.weapons import WEAPON_COUNT

DECISION_TICS = 3
DIRECTIONS = 16  # They are evenly spaced, clockwise from straight ahead.
WAYS = tuple(vector(360 * direction / DIRECTIONS) for direction in range(DIRECTIONS))
BACKS = tuple(way.conjugate() for way in WAYS)  # Times this, a vector's real part is along a way.
# These are the directions' indices among the distances all round us.
MIDDLES = tuple((AROUND // 2 + one * AROUND // DIRECTIONS) % AROUND for one in range(DIRECTIONS))
ENEMIES = 3  # The network is told of the nearest.
LEADS = (1.0, 0.0, 2.0, -0.7)  # These multiply the usual lead for a missile's flight.
AIM_ON_SIGHT, FIRE_ON_SIGHT, FIRE_NOW = range(3)

# A choice is seven numbers, each below its entry here. A network of version 5 makes the first
# four, and the rest are then 0.
CHOICES = (
    DIRECTIONS + 1,  # Where to run: along one of the directions, or nowhere.
    DIRECTIONS + ENEMIES,  # Where to look: along one of the directions, or at one of the enemies.
    2,  # Whether to fire at that enemy.
    WEAPON_COUNT,  # The weapon to change to. The fist's number means no change.
    len(LEADS),
    3,  # What to do about someone who is not in view yet: `AIM_ON_SIGHT` and the next two.
    2,  # Whether to jump.
)
RUN, LOOK, FIRE, WEAPON, LEAD, AMBUSH, JUMP = range(len(CHOICES))

_GAP_RATIO, _GAP_UNITS = 1.2, 20.0
_TIE_UNITS = 0.01  # Rounding errors must not decide between equal distances.


class Decision(Record):
    status: Status  # This was our status when we decided.
    listed: Annotated[list[int], ENEMIES]  # The network was told of these tracks.
    runs: bool
    heading_deg: float  # It is in the odometer's frame.
    turn_deg: float  # This and the next are made once.
    weapon: int
    track: int  # Shoot aims at this enemy. Tracks are numbered from 1.
    trigger: bool
    lead: float
    ambush: int
    jump: bool


@compilable
def longest_way(free_units: Any, direction: int) -> int:
    """Of the distances that are nearest to a direction, return the longest's index."""
    best = middle = MIDDLES[direction]
    to_beat = free_units[best] + _TIE_UNITS
    for index in range(middle - 2 + direction % 2, middle + 3):
        if free_units[index] > to_beat:
            best, to_beat = index % AROUND, free_units[index] + _TIE_UNITS
    return best


@compilable
def course_deg(free_units: Any, direction: int) -> float:
    """Return a direction's bearing. It bends into a gap, which could lie between two directions."""
    longest = longest_way(free_units, direction)
    if free_units[longest] > _GAP_RATIO * free_units[MIDDLES[direction]] + _GAP_UNITS:
        return longest * 360 / AROUND - 180
    return direction * 360 / DIRECTIONS


@compilable
def place_of(one: Any) -> complex:
    """Return the place of an enemy or a thing, relative to the view."""
    return vector(one.bearing_deg, one.range_units)
