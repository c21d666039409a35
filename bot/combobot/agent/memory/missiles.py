"""The missiles in flight: ours from where we fired them, and others' from their sightings."""

import math
from typing import Annotated

from combobot.agent.memory.percept import Percept
from combobot.world.geometry import clamped, vector
from combobot.world.records import Record, compilable
from combobot.world.scene import Missile, Motion, Thing
from combobot.world.weapons import PLASMA_RIFLE, ROCKET, ROCKET_LAUNCHER, WEAPON_SPEEDS

OURS = 6
FLIGHTS = 10  # Ours come first.
OUR_TICS = 40  # Ours are followed for this long after the launch.
THEIR_TICS = 14  # Others' are followed for this long after a sighting.
# A sighting fits a flight within these distances, plus these shares of its range.
ACROSS_UNITS, ACROSS_SHARE = 40.0, 0.1
ALONG_UNITS, ALONG_SHARE = 80.0, 0.6
COURSE_GAIN = 0.6


class Flight(Record):
    place: complex
    velocity: complex
    left_tics: int


class Missiles(Record):
    flights: Annotated[list[Flight], FLIGHTS]


@compilable
def follow(missiles: Missiles, percept: Percept, motion: Motion, tics: int, speed: float) -> None:
    """If `speed` is above 0, we have just launched a missile that flies so fast."""
    for slot in range(FLIGHTS):
        flight = missiles.flights[slot]
        if flight.left_tics > 0:
            flight.place += flight.velocity * tics
            flight.left_tics -= tics
    if speed:
        flight = missiles.flights[_oldest(missiles, 0, OURS)]
        flight.velocity, flight.left_tics = vector(motion.facing_deg, speed), OUR_TICS
        flight.place = motion.place + flight.velocity
    for index in range(percept.thing_count):
        if percept.things[index].kind_number >= ROCKET:
            _see(missiles, percept.things[index], motion)


@compilable
def _oldest(missiles: Missiles, first: int, end: int) -> int:
    best = first
    for slot in range(first, end):
        if missiles.flights[slot].left_tics < missiles.flights[best].left_tics:
            best = slot
    return best


@compilable
def _see(missiles: Missiles, thing: Thing, motion: Motion) -> None:
    """A missile's speed is known, so its drift across the view gives its whole course."""
    way, units = vector(motion.facing_deg + thing.bearing_deg), thing.range_units
    speed = WEAPON_SPEEDS[ROCKET_LAUNCHER if thing.kind_number == ROCKET else PLASMA_RIFLE]
    best, drift = _oldest(missiles, OURS, FLIGHTS), 0.0
    for slot in range(FLIGHTS):
        other = missiles.flights[slot]
        offset = (other.place - motion.place) * way.conjugate()
        fits = abs(offset.imag) < ACROSS_UNITS + ACROSS_SHARE * units
        fits &= abs(offset.real - units) < ALONG_UNITS + ALONG_SHARE * units
        if other.left_tics > 0 and fits:
            if slot < OURS or other.left_tics == THEIR_TICS:
                return
            best, units = slot, (units + max(offset.real, 0.0)) / 2
            drift = (other.velocity * way.conjugate()).imag
            drift -= COURSE_GAIN * offset.imag / (THEIR_TICS - other.left_tics)
            break
    flight, drift = missiles.flights[best], clamped(drift, -speed, speed)
    flight.place, flight.left_tics = motion.place + way * units, THEIR_TICS
    flight.velocity = way * complex(-math.sqrt(speed**2 - drift**2), drift)


@compilable
def report(missiles: Missiles, motion: Motion, out: list[Missile]) -> int:
    """Write the missiles relative to the view, and return their number."""
    count, back = 0, vector(-motion.facing_deg)
    for slot in range(FLIGHTS):
        flight = missiles.flights[slot]
        if flight.left_tics > 0:
            missile = out[count]
            missile.place = (flight.place - motion.place) * back
            missile.velocity, missile.ours = flight.velocity * back, slot < OURS
            count += 1
    return count
