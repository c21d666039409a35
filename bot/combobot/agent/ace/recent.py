"""What the ace keeps from this life: where it looked, went and saw enemies, and whom it hurt.

A GRU learns such things far too slowly from rewards, above all in a view that jumps about. Like
`features`, this is part of what a stored network reads.
"""

from typing import Annotated, Any

from combobot.agent.ace.choices import DIRECTIONS, ENEMIES, Decision
from combobot.world.geometry import rounded, vector
from combobot.world.observation import SLOTS, Status
from combobot.world.records import Record, compilable

SIGHTINGS = 4
HOTSPOTS = 6
TARGETS = 5

_SLOT_COUNT = len(SLOTS)
_HALF_VIEW_SECTORS = 2
_ANCHOR_GAINS = (0.08, 0.017)
_SAME_ENEMY_UNITS = 160.0
_REACHED_UNITS = 60.0
_RUNS_ON_TICS = 6  # An enemy who goes out of sight is looked for this far along its way.
_JUST_FRAGGED = 0.6
_CROSSHAIR_TANGENT = 0.3
_SAME_HOTSPOT_UNITS = 450.0
_HOTSPOT_GAIN, _HOTSPOT_FADING = 0.03, 0.003


class Recent(Record):
    """Places and sectors are in the odometer's frame."""

    decisions: int
    looked: Annotated[list[float], DIRECTIONS]  # It is 1 for a sector in view, and then fades.
    anchors: Annotated[list[complex], 2]  # These are our mean places over one second, and five.
    sighting_place: Annotated[list[complex], SIGHTINGS]
    sighting_weight: Annotated[list[float], SIGHTINGS]
    # Enemies were seen round these places in the last half minute or so.
    hotspot_place: Annotated[list[complex], HOTSPOTS]
    hotspot_weight: Annotated[list[float], HOTSPOTS]
    # These are kept for each of the enemies that the network was told of last.
    target_track: Annotated[list[int], TARGETS]
    target_last_listed: Annotated[list[int], TARGETS]  # This is the number of that decision.
    target_decisions: Annotated[list[int], TARGETS]
    target_damage: Annotated[list[float], TARGETS]
    target_vain_shots: Annotated[list[float], TARGETS]
    aimed_track: int
    # These three count from the last decision.
    new_damage_dealt: int
    new_damage_taken: int
    fired: bool
    # These are fading sums.
    frags: float
    slow_frags: float  # This fades over the seconds that a respawn may take.
    damage_taken: float
    damage_dealt: float  # It counts from the last frag.
    vain_shots: float  # They count from the last hit, and hint at protection or a false enemy.


@compilable
def follow(recent: Recent, scene: Any, last: Decision) -> None:
    """Take in the scene of one decision."""
    before, now = last.status, scene.status
    recent.decisions += 1
    recent.new_damage_dealt = max(0, now.damage - before.damage)
    recent.new_damage_taken = max(0, before.health - now.health)
    recent.fired = _rounds(now) < _rounds(before)
    looked, ahead = recent.looked, sector_ahead(scene)
    for sector in range(DIRECTIONS):
        in_view = (sector - ahead + _HALF_VIEW_SECTORS) % DIRECTIONS <= 2 * _HALF_VIEW_SECTORS
        looked[sector] = 1.0 if in_view else 0.88 * looked[sector]
    for number in range(len(_ANCHOR_GAINS)):
        away = scene.motion.place - recent.anchors[number]
        recent.anchors[number] += _ANCHOR_GAINS[number] * away
    fragged, dealt = now.frags > before.frags, recent.new_damage_dealt
    recent.frags = 1.0 if fragged else 0.85 * recent.frags
    recent.slow_frags = 1.0 if fragged else 0.975 * recent.slow_frags
    recent.damage_taken = 0.85 * recent.damage_taken + recent.new_damage_taken
    recent.damage_dealt = 0.0 if fragged else 0.96 * recent.damage_dealt + dealt
    recent.vain_shots = 0.0 if dealt else 0.93 * recent.vain_shots + recent.fired
    _follow_enemies(recent, scene)
    _follow_hotspots(recent, scene)
    _follow_targets(recent, scene, last)


@compilable
def _rounds(status: Status) -> int:
    rounds = 0
    for index in range(_SLOT_COUNT):
        rounds += status.stocks[index]
    return rounds


@compilable
def _follow_enemies(recent: Recent, scene: Any) -> None:
    places, weights, motion = recent.sighting_place, recent.sighting_weight, scene.motion
    for slot in range(SIGHTINGS):
        weights[slot] *= 0.96
    for number in range(min(scene.enemy_count, ENEMIES)):
        enemy, slot = scene.enemies[number], _argmin(weights)
        ahead = enemy.range_units + _RUNS_ON_TICS * complex(
            enemy.outward_speed, enemy.rightward_speed
        )
        place = motion.place + ahead * vector(motion.facing_deg + enemy.bearing_deg)
        for other in range(SIGHTINGS):
            if 0 < weights[other] < 1 and abs(places[other] - place) < _SAME_ENEMY_UNITS:
                slot = other
        places[slot], weights[slot] = place, 1.0
    back = vector(-motion.facing_deg)
    for slot in range(SIGHTINGS):
        offset = (places[slot] - motion.place) * back
        aimed_at = abs(offset.imag) < _CROSSHAIR_TANGENT * offset.real
        if abs(offset) < _REACHED_UNITS or (aimed_at and recent.frags > _JUST_FRAGGED):
            weights[slot] = 0.0


@compilable
def _follow_hotspots(recent: Recent, scene: Any) -> None:
    places, weights, motion = recent.hotspot_place, recent.hotspot_weight, scene.motion
    for slot in range(HOTSPOTS):
        weights[slot] *= 1 - _HOTSPOT_FADING
    for number in range(min(scene.enemy_count, ENEMIES)):
        enemy, slot, weight = scene.enemies[number], _argmin(weights), 0.0
        place = motion.place + vector(motion.facing_deg + enemy.bearing_deg, enemy.range_units)
        for other in range(HOTSPOTS):
            if weights[other] > weight and abs(places[other] - place) < _SAME_HOTSPOT_UNITS:
                slot, weight = other, weights[other]
        places[slot] += (place - places[slot]) * (_HOTSPOT_GAIN / (weight / 2 + _HOTSPOT_GAIN))
        weights[slot] = weight + _HOTSPOT_GAIN * (1 - weight)


@compilable
def _follow_targets(recent: Recent, scene: Any, last: Decision) -> None:
    """Shots and damage are put down to the enemy whom we last aimed at."""
    for number in range(min(scene.enemy_count, ENEMIES)):
        track = scene.enemies[number].track
        slot = target_slot(recent, track)
        if recent.target_track[slot] != track:
            recent.target_track[slot], recent.target_decisions[slot] = track, 0
            recent.target_damage[slot] = recent.target_vain_shots[slot] = 0.0
        recent.target_last_listed[slot] = recent.decisions
        recent.target_decisions[slot] += 1
        if track == last.track:
            recent.aimed_track = track
    slot = target_slot(recent, recent.aimed_track)
    if recent.target_track[slot] == recent.aimed_track:
        vain_shots = 0.97 * recent.target_vain_shots[slot] + recent.fired
        recent.target_vain_shots[slot] = 0.0 if recent.new_damage_dealt else vain_shots
        recent.target_damage[slot] += recent.new_damage_dealt


@compilable
def target_slot(recent: Recent, track: int) -> int:
    """Return the track's slot or, if it has none, the one that has gone unused for longest."""
    for slot in range(TARGETS):
        if recent.target_track[slot] == track:
            return slot
    return _argmin(recent.target_last_listed)


@compilable
def sector_ahead(scene: Any) -> int:
    return rounded(scene.motion.facing_deg / 360 * DIRECTIONS) % DIRECTIONS


@compilable
def _argmin(values: Any) -> int:
    best = 0
    for index in range(1, len(values)):
        if values[index] < values[best]:
            best = index
    return best
