"""Remembering where pickups lie, for as long as the odometer can be trusted."""

from typing import Annotated

from combobot.agent.memory.percept import Percept
from combobot.world.geometry import bearing_of, clamped, direction_of, vector
from combobot.world.records import Record, compilable
from combobot.world.scene import Motion, Thing
from combobot.world.weapons import HEALTH, ROCKET

PICKUPS = 24
SURE_SCORE = 0.8  # One sighting with this score lists a pickup. Otherwise it takes two.
GATE_UNITS = 40.0
GATE_SHARE = 0.35  # The matching gate grows by this share of the range, which is measured poorly.
TAKEN_UNITS = 22.0
FORGET_TICS = 105
MISSING_TICS = 10  # A pickup that should be in plain view is gone once unseen for this long.
RETRY_TICS = 210  # A pickup that we could not get nearer to is tried again after this long.
PLAIN_VIEW_TANGENT = 0.84
PLAIN_VIEW_UNITS = (90.0, 350.0)  # Anything nearer is below the frame.


class Pickup(Record):
    """It is unused while it has no sightings."""

    sightings: int
    kind: int
    lead: float  # Its kind is this far ahead of the others in a vote by the sightings' scores.
    place: complex
    elevation_deg: float
    score: float
    nearest_units: float
    unseen_tics: int
    missing_tics: int
    stale_tics: int


class Pickups(Record):
    all: Annotated[list[Pickup], PICKUPS]
    slots: int  # Only this many of them have ever been used.
    our_place: complex


@compilable
def survey(pickups: Pickups, percept: Percept, motion: Motion, tics: int, fighting: bool) -> None:
    """Take in the pickups of a depth pass, which came this many tics after the last."""
    for slot in range(pickups.slots):
        pickups.all[slot].unseen_tics += tics
    for index in range(percept.thing_count):
        if percept.things[index].kind_number < ROCKET:
            _see(pickups, percept.things[index], motion)
    back, path = vector(-motion.facing_deg), pickups.our_place - motion.place
    way, path_units, pickups.our_place = direction_of(path), abs(path), motion.place
    for slot in range(pickups.slots):
        pickup = pickups.all[slot]
        if pickup.sightings:
            offset = pickup.place - motion.place
            _age(pickup, offset * back, tics, fighting)
            passed = offset - way * clamped((offset * way.conjugate()).real, 0.0, path_units)
            gone = pickup.unseen_tics > FORGET_TICS or pickup.missing_tics > MISSING_TICS
            if gone or abs(passed) < TAKEN_UNITS:
                pickup.sightings = 0


@compilable
def _see(pickups: Pickups, thing: Thing, motion: Motion) -> None:
    way, kind = vector(motion.facing_deg + thing.bearing_deg), thing.kind_number
    place, gate_units = motion.place + way * thing.range_units, GATE_UNITS
    gate_units += GATE_SHARE * thing.range_units
    best, least, spare, spare_tics = -1, 1.0, 0, -1
    for slot in range(min(pickups.slots + 1, PICKUPS)):
        other = pickups.all[slot]
        idle_tics = other.unseen_tics if other.sightings else 2 * FORGET_TICS
        if idle_tics > spare_tics:
            spare, spare_tics = slot, idle_tics
        alike = other.kind == kind or max(other.kind, kind) < HEALTH  # Weapons are often mixed up.
        if other.sightings and other.unseen_tics and alike:
            off = (other.place - place) * way.conjugate()
            misfit = (off.real**2 + (off.imag / 0.6) ** 2) / gate_units**2
            if misfit < least:
                best, least = slot, misfit
    pickup = pickups.all[spare if best < 0 else best]
    if best < 0:
        pickups.slots = max(pickups.slots, spare + 1)
        pickup.sightings, pickup.kind, pickup.lead, pickup.place = 0, kind, 0.0, place
        pickup.score, pickup.nearest_units, pickup.stale_tics = thing.score, thing.range_units, 0
    pickup.lead = 0.9 * pickup.lead + (thing.score if kind == pickup.kind else -thing.score)
    if pickup.lead < 0:
        pickup.kind, pickup.lead = kind, -pickup.lead
    # The bearing is the new one, and the range is half way to the new one.
    pickup.place = motion.place + way * (
        0.5 * (thing.range_units + abs(pickup.place - motion.place))
    )
    pickup.elevation_deg, pickup.score = thing.elevation_deg, 0.7 * pickup.score + 0.3 * thing.score
    pickup.sightings, pickup.unseen_tics, pickup.missing_tics = pickup.sightings + 1, 0, 0


@compilable
def _age(pickup: Pickup, offset: complex, tics: int, fighting: bool) -> None:
    range_units, ahead = abs(offset), abs(offset.imag) < PLAIN_VIEW_TANGENT * offset.real
    if pickup.unseen_tics and ahead and PLAIN_VIEW_UNITS[0] < range_units < PLAIN_VIEW_UNITS[1]:
        pickup.missing_tics += tics
    if range_units < 0.9 * pickup.nearest_units or pickup.stale_tics > RETRY_TICS:
        pickup.nearest_units, pickup.stale_tics = range_units, 0
    elif not fighting:
        pickup.stale_tics += tics


@compilable
def report(pickups: Pickups, motion: Motion, out: list[Thing]) -> int:
    """Write the pickups that we are sure of, as seen from the crosshair. Return their number."""
    count, back = 0, vector(-motion.facing_deg)
    for slot in range(pickups.slots):
        pickup = pickups.all[slot]
        if pickup.sightings > 1 or (pickup.sightings == 1 and pickup.score >= SURE_SCORE):
            thing, offset = out[count], (pickup.place - motion.place) * back
            thing.kind_number, thing.score = pickup.kind, pickup.score
            thing.bearing_deg, thing.range_units = bearing_of(offset), abs(offset)
            thing.elevation_deg, thing.stale_tics = pickup.elevation_deg, pickup.stale_tics
            count += 1
    return count
