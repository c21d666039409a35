"""Following enemies from frame to frame."""

import math
from dataclasses import dataclass
from typing import Annotated

from combobot.agent.memory.percept import Percept
from combobot.world.geometry import bearing_of, direction_of, vector
from combobot.world.records import Record, compilable
from combobot.world.scene import Enemy, Motion

TRACKS = 12
NONE = -1


@dataclass(frozen=True)
class TrackerSettings:
    min_score: float = 0.3  # A weaker detection is ignored.
    sure_score: float = 2.0  # A first sighting with this score is believed at once. None reaches 2.
    confirm_score: float = 0.62  # A track is believed once its smoothed score reaches this.
    lapse_score: float = 0.5  # It is no longer believed once that score falls under this.
    score_gain: float = 0.4
    protection_gain: float = 0.25
    bridge_tics: int = 4  # An unseen enemy is still listed for this long.
    recall_tics: int = 16  # If it is seen again within this time, it keeps its track.
    # The matching gate says how far an enemy may be from where we expected it, and still be the
    # same enemy. It widens for each tic without a sighting.
    gate_units: float = 45.0
    gate_deg: float = 1.5
    gate_range_ratio: float = 1.6
    gate_growth_units: float = 6.0
    # Gains of the two alpha-beta filters. A bearing is measured far better than a range.
    bearing_gain: float = 0.8
    bearing_rate_gain: float = 0.45
    range_gain: float = 0.4
    range_rate_gain: float = 0.06


class Track(Record):
    """It is unused while it has no sightings."""

    place: complex
    velocity: complex
    rise_deg: float  # This is its elevation above the horizon.
    sightings: int
    believed: bool
    enemy: Enemy  # This is the track as seen from the crosshair.


class Tracker(Record):
    tracks: Annotated[list[Track], TRACKS]
    count: int  # This many tracks have begun.
    slots: int  # Only this many of `tracks` have ever been used.


@compilable
def follow(
    tracker: Tracker, settings: TrackerSettings, percept: Percept, motion: Motion, tics: int
) -> None:
    for slot in range(tracker.slots):
        track = tracker.tracks[slot]
        if track.sightings:
            track.place += track.velocity * min(tics, _coasting_tics(track, settings))
            track.enemy.unseen_tics += tics
    waiting = 0  # This has a bit for each sighting that has no track yet.
    for index in range(percept.enemy_count):
        if percept.enemies[index].score >= settings.min_score:
            waiting |= 1 << index
    while waiting:
        slot, index = _closest_pair(tracker, settings, percept, motion, waiting)
        if slot == NONE:
            slot = _begin_track(tracker)
        _correct(tracker.tracks[slot], settings, percept.enemies[index], motion)
        waiting &= ~(1 << index)
    for slot in range(tracker.slots):
        track = tracker.tracks[slot]
        if track.sightings:
            kept_tics = max(settings.recall_tics, settings.bridge_tics) if track.believed else 1
            if track.enemy.unseen_tics > kept_tics:
                track.sightings, track.believed = 0, False
            _describe(track, motion)


@compilable
def _coasting_tics(track: Track, settings: TrackerSettings) -> int:
    """An unseen enemy is taken to run on only for a while, since it soon changes course."""
    return max(2 * settings.bridge_tics + 1 - track.enemy.unseen_tics, 0)


@compilable
def _closest_pair(
    tracker: Tracker, settings: TrackerSettings, percept: Percept, motion: Motion, waiting: int
) -> tuple[int, int]:
    """Return a track and the sighting that fits it best, or `NONE` and any waiting sighting."""
    best_slot, best_index, least = NONE, NONE, math.inf
    for index in range(percept.enemy_count):
        if not waiting >> index & 1:
            continue
        if best_slot == NONE:
            best_index = index
        seen = percept.enemies[index]
        back = vector(-motion.facing_deg - seen.bearing_deg)
        for slot in range(tracker.slots):
            track = tracker.tracks[slot]
            if track.sightings and track.enemy.unseen_tics:
                gate_units = settings.gate_units
                gate_units += settings.gate_growth_units * (track.enemy.unseen_tics - 1)
                across_units = gate_units + math.radians(settings.gate_deg) * seen.range_units
                along_units = gate_units + math.log(settings.gate_range_ratio) * seen.range_units
                off = (track.place - motion.place) * back - seen.range_units
                rise = math.radians(seen.elevation_deg + motion.pitch_deg - track.rise_deg)
                misfit = (off.real / along_units) ** 2 + (off.imag / across_units) ** 2
                misfit += (rise * seen.range_units / (2 * across_units)) ** 2
                # A wide gate fits anyone, so a track that was just seen has the first claim.
                cost = misfit + 2 * math.log(gate_units)
                if misfit < 1 and cost < least:
                    best_slot, best_index, least = slot, index, cost
    return best_slot, best_index


@compilable
def _begin_track(tracker: Tracker) -> int:
    """Take an unused slot, or else the one that has gone unseen for longest."""
    best = 0
    for slot in range(TRACKS):
        if not tracker.tracks[slot].sightings:
            best = slot
            break
        if tracker.tracks[slot].enemy.unseen_tics > tracker.tracks[best].enemy.unseen_tics:
            best = slot
    track = tracker.tracks[best]
    tracker.count, tracker.slots = tracker.count + 1, max(tracker.slots, best + 1)
    track.sightings, track.believed, track.enemy.track = 0, False, tracker.count
    return best


@compilable
def _correct(track: Track, settings: TrackerSettings, seen: Enemy, motion: Motion) -> None:
    enemy, way = track.enemy, vector(motion.facing_deg + seen.bearing_deg)
    place = motion.place + way * seen.range_units
    if not track.sightings:
        track.place, track.velocity, enemy.score = place, 0j, seen.score
        track.believed = seen.score >= settings.sure_score
    else:
        off, tics = (place - track.place) * way.conjugate(), enemy.unseen_tics
        # The second sighting is the first that gives a speed, and a long gap leaves little to keep.
        lost = tics > settings.bridge_tics + 1
        fresh = track.sightings == 1 or lost
        gain = 1.0 if fresh else settings.bearing_gain
        rate_gain = 1.0 if fresh else settings.bearing_rate_gain
        range_gain = 1.0 if lost else settings.range_gain
        track.place += way * complex(range_gain * off.real, gain * off.imag)
        change = complex(settings.range_rate_gain * off.real, rate_gain * off.imag)
        track.velocity += way * change * (1 / tics)
        enemy.score += (seen.score - enemy.score) * settings.score_gain
        least_score = settings.lapse_score if track.believed else settings.confirm_score
        track.believed = enemy.score >= least_score
    track.sightings += 1
    track.rise_deg = seen.elevation_deg + motion.pitch_deg
    enemy.protected += (seen.protected - enemy.protected) * max(
        settings.protection_gain, 1 / track.sightings
    )
    enemy.bearing_deg, enemy.unseen_tics = seen.bearing_deg, 0
    enemy.half_width_deg, enemy.half_height_deg = seen.half_width_deg, seen.half_height_deg


@compilable
def _describe(track: Track, motion: Motion) -> None:
    enemy, offset = track.enemy, track.place - motion.place
    if enemy.unseen_tics:
        enemy.bearing_deg = bearing_of(offset * vector(-motion.facing_deg))
    speed = track.velocity * direction_of(offset).conjugate()
    enemy.elevation_deg = track.rise_deg - motion.pitch_deg
    enemy.range_units = max(abs(offset), 1.0)
    enemy.outward_speed, enemy.rightward_speed = speed.real, speed.imag
