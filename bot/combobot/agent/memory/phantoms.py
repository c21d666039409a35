"""Telling enemies from what only looks like one: our own reflection, and scenery.

A reflection lies straight across the mirror from us. Its heading stays the same however we move,
and its range changes only as we move. Anyone else soon breaks one of these rules. Scenery stands
still, and takes no damage however long we fire at it.
"""

import math
from typing import Annotated

from combobot.agent.memory.surroundings import Surroundings
from combobot.agent.memory.tracker import TRACKS, Track, Tracker
from combobot.world.controls import wrap_deg
from combobot.world.geometry import vector
from combobot.world.records import Record, compilable
from combobot.world.scene import Enemy, Motion

# The noise in a reflection's heading is an angle, plus a width for when the mirror's edge cuts it.
HEADING_NOISE_DEG = 0.4
HEADING_NOISE_UNITS = 7.0
RANGE_NOISE_SHARE = 0.06
RANGE_NOISE_UNITS = 15.0
# Its range changes by twice our own step. That is only an upper limit, with a margin, because a
# mirror looks like open space and the odometer runs on through it.
MAX_RANGE_PER_STEP = 4.0
# These two are multiples of the heading's noise.
PROOF_SIDESTEP = 5.0  # A sidestep this large that leaves the heading unchanged proves a mirror.
PROOF_DEVIATION = 2.0  # Whoever leaves the heading by this much is real for good.
# Most walls, and the way that nearly every spawn point faces, are at multiples of this angle.
GRID_DEG = 45.0
MIRRORS = 8
# Doubt costs the first shot, so it begins only once we have watched a reflection for this long.
CERTAIN_TICS = 20
GLASS_TICS = 140  # A mirror counts as a wall for this long after we last saw ourselves in it.

STILL_SPEED = 3.0
# Someone who stands still is given longer than the 105 tics of a spawn's protection.
PATIENCE_TICS = 140
TRIGGER_TICS = 60  # A pull of the trigger counts as firing for this long, which covers a reload.
AIMED_DEG = 3.0
SCENERY_TICS = 350  # The place of scenery is remembered for this long.
SCENERY_UNITS, SCENERY_SHARE = 60.0, 0.15  # The second part grows with the range.


class Suspect(Record):
    track: int
    heading_deg: float  # The track had this heading when we stood at `our_place`.
    our_place: complex
    nearest_units: float  # A reflection's range would now lie between these two.
    farthest_units: float
    reflection: bool
    reflection_tics: int
    proven_real: bool
    speed: float  # This is its smoothed speed across our view.
    vain_tics: int  # It has stood still under our fire for this long.


class Phantoms(Record):
    suspects: Annotated[list[Suspect], TRACKS]  # There is one for each of the tracker's slots.
    mirrors_deg: Annotated[list[float], MIRRORS]
    mirror_count: int
    wary: bool  # This match's map has mirrors.
    our_place: complex
    firing_tics: int
    scenery_place: complex
    scenery_tics: int


@compilable
def is_phantom(suspect: Suspect) -> bool:
    return suspect.reflection or suspect.vain_tics >= PATIENCE_TICS


@compilable
def follow(
    phantoms: Phantoms, tracker: Tracker, motion: Motion, walls: Surroundings,
    hurt: bool, scored_hit: bool,
) -> None:  # fmt: skip
    """Judge the tracks of this tic. If we are `hurt`, any of them may be standing and shooting."""
    for slot in range(tracker.slots):
        track, suspect = tracker.tracks[slot], phantoms.suspects[slot]
        if not track.believed:
            continue
        if suspect.track != track.enemy.track:
            _meet(phantoms, suspect, track, motion)
        else:
            _judge_reflection(phantoms, suspect, track.enemy, motion)
        if hurt:
            suspect.reflection, suspect.our_place = False, motion.place
        _judge_scenery(phantoms, suspect, track, hurt or scored_hit)
        seen_glass = suspect.reflection and not track.enemy.unseen_tics
        if seen_glass and _is_mirror(phantoms, suspect.heading_deg):
            walls.glass_deg, walls.glass_tics = suspect.heading_deg, GLASS_TICS
            walls.glass_place = motion.place + vector(walls.glass_deg, track.enemy.range_units / 2)
    phantoms.our_place = motion.place
    phantoms.firing_tics -= 1
    phantoms.scenery_tics = 0 if hurt else phantoms.scenery_tics - 1


@compilable
def _noise_deg(enemy: Enemy) -> float:
    return HEADING_NOISE_DEG + math.degrees(HEADING_NOISE_UNITS / enemy.range_units)


@compilable
def _is_mirror(phantoms: Phantoms, heading_deg: float) -> bool:
    found = False
    for number in range(min(phantoms.mirror_count, MIRRORS)):
        found |= phantoms.mirrors_deg[number] == heading_deg
    return found


@compilable
def _meet(phantoms: Phantoms, suspect: Suspect, track: Track, motion: Motion) -> None:
    """Doubt an enemy who appears where a mirror is likely, or where there was scenery."""
    enemy = track.enemy
    heading_deg = motion.facing_deg + enemy.bearing_deg
    suspect.heading_deg, suspect.reflection = heading_deg, False
    for number in range(min(phantoms.mirror_count, MIRRORS) + 1 if phantoms.wary else 0):
        likely_deg = GRID_DEG * round(heading_deg / GRID_DEG)
        if number:
            likely_deg = phantoms.mirrors_deg[number - 1]
        if abs(wrap_deg(heading_deg - likely_deg)) <= _noise_deg(enemy):
            suspect.heading_deg, suspect.reflection = likely_deg, True
    noise_units = RANGE_NOISE_UNITS + RANGE_NOISE_SHARE * enemy.range_units
    suspect.nearest_units = enemy.range_units - noise_units
    suspect.farthest_units = enemy.range_units + noise_units
    suspect.track, suspect.our_place, suspect.proven_real = enemy.track, motion.place, False
    near_units = SCENERY_UNITS + SCENERY_SHARE * enemy.range_units
    known = phantoms.scenery_tics > 0 and abs(track.place - phantoms.scenery_place) < near_units
    suspect.speed, suspect.vain_tics = 0.0, PATIENCE_TICS if known else 0
    suspect.reflection_tics = 0


@compilable
def _judge_reflection(phantoms: Phantoms, suspect: Suspect, enemy: Enemy, motion: Motion) -> None:
    heading_deg, noise_deg = motion.facing_deg + enemy.bearing_deg, _noise_deg(enemy)
    back = vector(-heading_deg)
    advance_units = ((motion.place - phantoms.our_place) * back).real
    suspect.nearest_units -= MAX_RANGE_PER_STEP * max(advance_units, 0.0)
    suspect.farthest_units -= MAX_RANGE_PER_STEP * min(advance_units, 0.0)
    if suspect.proven_real or enemy.unseen_tics:
        return
    moved = (motion.place - suspect.our_place) * back
    deviation = abs(wrap_deg(heading_deg - suspect.heading_deg)) / noise_deg
    if deviation > 1 or not suspect.nearest_units <= enemy.range_units <= suspect.farthest_units:
        suspect.reflection, suspect.proven_real = False, deviation > PROOF_DEVIATION
        suspect.reflection_tics = 0
    elif math.degrees(abs(moved.imag) / enemy.range_units) > PROOF_SIDESTEP * noise_deg:
        suspect.reflection_tics += 1
        phantoms.wary |= suspect.reflection_tics >= CERTAIN_TICS
        suspect.reflection = phantoms.wary
        if phantoms.wary and not _is_mirror(phantoms, suspect.heading_deg):
            phantoms.mirrors_deg[phantoms.mirror_count % MIRRORS] = suspect.heading_deg
            phantoms.mirror_count += 1


@compilable
def _judge_scenery(phantoms: Phantoms, suspect: Suspect, track: Track, alive: bool) -> None:
    enemy = track.enemy
    suspect.speed += 0.2 * (enemy.rightward_speed - suspect.speed)
    if alive or abs(suspect.speed) > STILL_SPEED or abs(enemy.outward_speed) > 2 * STILL_SPEED:
        suspect.vain_tics = 0
    elif phantoms.firing_tics > 0 and abs(enemy.bearing_deg) < enemy.half_width_deg + AIMED_DEG:
        suspect.vain_tics += 1
    if suspect.vain_tics >= PATIENCE_TICS:
        phantoms.scenery_place, phantoms.scenery_tics = track.place, SCENERY_TICS
