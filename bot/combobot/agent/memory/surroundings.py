"""The free space all round us, pieced together from recent frames, and where we have been."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from combobot.agent.memory.percept import Percept
from combobot.world.controls import wrap_deg
from combobot.world.geometry import bearing_of, floored, rounded, vector
from combobot.world.records import Record, compilable
from combobot.world.scene import AROUND, AROUND_BEARINGS_DEG, Motion

UNKNOWN_UNITS = 100.0  # The distance in a direction that we do not look in drifts towards this.
FADING = 0.02  # It drifts by this share in each tic.
FRESH_WEIGHT = 0.8  # A new measurement has this weight, and the remembered one has the rest.

TRAIL_EVERY_TICS = 7
TRAIL_POINTS = 90
RECENT_TRAIL_POINTS = 50
TRAIL_RADIUS_UNITS = 170.0
TRAIL_WEIGHTS = np.linspace(0.45, 0.1, TRAIL_POINTS)
REACHED_SHARE = 0.85  # A way's novelty is that of the place this far along it.
# A floor that hurts is as unwelcome as a place where we have long stayed.
FLOOR_DANGER_WEIGHT = 30.0
BUMPS = 4
BUMP_EVERY_TICS = 3
BUMP_TICS = 70  # We believe for this long in an unseen obstacle that stopped us.
BUMP_HALF_WIDTH_UNITS = 36.0
BODY_RADIUS_UNITS = 16.0
GLASS_HALF_WIDTH_UNITS = 160.0

STEP_DEG = 360 / AROUND
STEP_BACK = vector(-STEP_DEG)  # A loop round the ring turns an offset by this at each step.
_WAYS = np.exp(1j * np.radians(AROUND_BEARINGS_DEG, dtype=float))
_ALL_SAFE = np.broadcast_to(np.float32(1), AROUND)


class Surroundings(Record):
    """The ring's directions are fixed, clockwise from -180 degrees, so that turns lose nothing."""

    surveyed_place: complex
    extra_units: Annotated[list[float], AROUND]  # From there, beyond `UNKNOWN_UNITS`.
    floor_danger: Annotated[list[float], AROUND]
    trail: Annotated[list[complex], TRAIL_POINTS]  # The newest place comes first.
    trail_count: int
    bump_places: Annotated[list[complex], BUMPS]
    bump_tics: Annotated[list[int], BUMPS]  # Each is believed for this much longer.
    # A mirror counts as a wall through this place and across this heading, for this much longer.
    glass_place: complex
    glass_deg: float
    glass_tics: int


@compilable
def free_units(walls: Surroundings, place: complex, way: complex) -> float:
    """Return how far we could walk from this place along a vector."""
    way_deg = bearing_of(way)
    moved_units = ((place - walls.surveyed_place) * vector(-way_deg)).real
    extra_units = walls.extra_units[rounded((way_deg + 180) / STEP_DEG) % AROUND]
    return max(UNKNOWN_UNITS + extra_units - moved_units, 0.0)


@compilable
def follow(walls: Surroundings, motion: Motion, heading_deg: float, frames: int) -> None:
    """Lay the trail, and note an obstacle just ahead of our heading if we are stuck."""
    if frames % TRAIL_EVERY_TICS == 0:
        walls.trail_count = min(walls.trail_count + 1, TRAIL_POINTS)
        for point in range(walls.trail_count - 1, 0, -1):
            walls.trail[point] = walls.trail[point - 1]
        walls.trail[0] = motion.place
    for bump in range(BUMPS):
        walls.bump_tics[bump] -= 1
    walls.glass_tics -= 1
    if motion.stuck_tics and motion.stuck_tics % BUMP_EVERY_TICS == 0:
        bump = motion.stuck_tics // BUMP_EVERY_TICS % BUMPS
        walls.bump_places[bump] = motion.place + vector(heading_deg, 12.0)
        walls.bump_tics[bump] = BUMP_TICS


@compilable
def survey(walls: Surroundings, percept: Percept, motion: Motion, tics: int) -> None:
    """Move the remembered distances on by this many tics, and blend in those of a depth pass."""
    extra_units, danger, kept = walls.extra_units, walls.floor_danger, math.exp(-FADING * tics)
    step, walls.surveyed_place = walls.surveyed_place - motion.place, motion.place
    for index in range(AROUND):
        units = extra_units[index] - step.real
        extra_units[index] = kept * (units if units > -UNKNOWN_UNITS else -UNKNOWN_UNITS)
        danger[index] *= kept
        step *= STEP_BACK
    bearings_deg, seen, column = percept.columns_deg, percept.walk_units, 0
    first = 1 + floored((motion.facing_deg + bearings_deg[0] + 180) / STEP_DEG)
    last = floored((motion.facing_deg + bearings_deg[percept.column_count - 1] + 180) / STEP_DEG)
    for index in range(first, last + 1):
        bearing_deg = index * STEP_DEG - 180 - motion.facing_deg
        while column < percept.column_count - 2 and bearings_deg[column + 1] < bearing_deg:
            column += 1
        left_deg, right_deg = bearings_deg[column], bearings_deg[column + 1]
        part = (bearing_deg - left_deg) / (right_deg - left_deg)
        units = seen[column] + part * (seen[column + 1] - seen[column])
        units = min(units, glass_units(walls, motion, bearing_deg)) - UNKNOWN_UNITS
        extra_units[index % AROUND] += FRESH_WEIGHT * (units - extra_units[index % AROUND])
        danger[index % AROUND] = percept.floor_danger[column + (part > 0.5)]


@compilable
def glass_units(walls: Surroundings, motion: Motion, bearing_deg: float) -> float:
    """Return how far off the mirror lies on this bearing, or infinity. It looks like open space."""
    if walls.glass_tics <= 0:
        return math.inf
    glass = (walls.glass_place - motion.place) * vector(-walls.glass_deg)
    way = vector(wrap_deg(bearing_deg + motion.facing_deg - walls.glass_deg))
    units = max(glass.real - BODY_RADIUS_UNITS, 0.0) / max(way.real, 1e-3)
    meets = way.real > 0 and abs(units * way.imag - glass.imag) < GLASS_HALF_WIDTH_UNITS
    return units if meets else math.inf


@compilable
def report(walls: Surroundings, motion: Motion, out: list[float]) -> None:
    """Write how far we can walk along each of `AROUND_BEARINGS_DEG`."""
    first = floored(motion.facing_deg / STEP_DEG)
    part, extra_units, behind = motion.facing_deg / STEP_DEG - first, walls.extra_units, 0.0
    step = (walls.surveyed_place - motion.place) * vector(-first * STEP_DEG)
    # For Python's sake, negative indices stand in for remainders, and a comparison for `max`.
    start = first % AROUND - AROUND + 1
    for index in range(-1, AROUND):
        units = UNKNOWN_UNITS + extra_units[start + index] - step.real
        units = units if units > 0.0 else 0.0
        out[index] = behind + part * (units - behind)
        behind, step = units, step * STEP_BACK
    for bump in range(BUMPS):
        if walls.bump_tics[bump] > 0:
            offset = (motion.place - walls.bump_places[bump]) * vector(-motion.facing_deg)
            for index in range(AROUND):
                if 0.1 < offset.real < out[index] and abs(offset.imag) < BUMP_HALF_WIDTH_UNITS:
                    out[index] = offset.real
                offset *= STEP_BACK


@compilable
def roamed_units(walls: Surroundings, place: complex) -> float:
    farthest = 0.0
    for point in walls.trail[: min(walls.trail_count, RECENT_TRAIL_POINTS)]:
        units = abs(point - place)
        farthest = units if units > farthest else farthest
    return farthest


# As loops, these two would take Python a millisecond. So the sandbox has its own few lines for
# them, and a test holds both to the same values.
def novelty(walls: Surroundings, motion: Motion, units: NDArray[np.float32]) -> NDArray[np.float32]:
    ends = units * _WAYS * vector(motion.facing_deg, REACHED_SHARE / TRAIL_RADIUS_UNITS)
    trail = np.fromiter(walls.trail, complex, walls.trail_count)
    trail = (trail - motion.place) * (1 / TRAIL_RADIUS_UNITS)
    # This is 1 less each squared distance. As a matrix product, it takes a third of the time.
    nearness = (2 * ends).view(float).reshape(-1, 2) @ trail.view(float).reshape(-1, 2).T
    nearness += 1 - np.abs(trail) ** 2
    nearness -= np.abs(ends)[:, None] ** 2
    visited = np.maximum(nearness, 0.0, out=nearness) @ TRAIL_WEIGHTS[: len(trail)]
    return np.asarray(1 / (visited + 1 / floor_safety(walls, motion)), np.float32)


def floor_safety(walls: Surroundings, motion: Motion) -> NDArray[np.float32]:
    if not any(walls.floor_danger):
        return _ALL_SAFE
    first = rounded(motion.facing_deg / STEP_DEG) % AROUND
    danger = np.array(walls.floor_danger[first:] + walls.floor_danger[:first], np.float32)
    return np.asarray(1 / (1 + FLOOR_DANGER_WEIGHT * danger**2), np.float32)
