"""One tic of the memory: call `follow` with each percept, and `acted` with the answer to it."""

from typing import Annotated, Any

from combobot.agent.memory import (
    arsenal,
    fights,
    hazards,
    missiles,
    odometer,
    phantoms,
    pickups,
    surroundings,
    tracker,
)
from combobot.agent.memory.percept import Percept
from combobot.agent.memory.tracker import TRACKS, TrackerSettings
from combobot.world.controls import wrap_deg
from combobot.world.detections import DEPTH_PASS_TICS
from combobot.world.observation import Status
from combobot.world.records import Record, compilable
from combobot.world.scene import AROUND, Enemy, HazardState, Missile, Motion, Pace, Thing
from combobot.world.weapons import WEAPON_COUNT, WEAPON_SPEEDS

DEPTH_PASS_TURN_DEG = 25.0  # After such a turn, a depth pass comes early.


class Match(Record):
    """What outlasts a life."""

    tic: int
    status: Status
    host: odometer.Host
    arsenal: arsenal.Arsenal
    hazards: hazards.Hazards
    pace: Pace
    has_mirrors: bool


class Known(Record):
    """This holds what `Knowledge` does, under the names by which compilable code reads that."""

    lonely_tics: int
    hit: bool
    weapon_number: int
    reload_tics: int
    fight_direction: complex
    hazards: HazardState
    pace: Pace
    roamed_units: float
    # The rest is filled in by `report`.
    held: Annotated[list[bool], WEAPON_COUNT]
    free_units: Annotated[list[float], AROUND]
    pickups: Annotated[list[Thing], pickups.PICKUPS]
    pickup_count: int
    missiles: Annotated[list[Missile], missiles.FLIGHTS]
    missile_count: int


class Life(Record):
    """Its first fields are the outcome, and have the names of a `Scene`'s."""

    tic: int
    status: Status
    motion: Motion
    enemies: Annotated[list[Enemy], TRACKS]
    enemy_count: int
    known: Known
    odometer: odometer.Odometer
    tracker: tracker.Tracker
    phantoms: phantoms.Phantoms
    walls: surroundings.Surroundings
    pickups: pickups.Pickups
    missiles: missiles.Missiles
    fights: fights.FightDirection
    frames: int
    frames_since_pass: int
    pass_tic: int
    pass_facing_deg: float


@compilable
def wants_depth_pass(life: Life, every_tics: int) -> bool:
    """A sight with fewer passes than the default also saves the one after a turn in a fight."""
    turned = abs(wrap_deg(life.odometer.facing_deg - life.pass_facing_deg)) > DEPTH_PASS_TURN_DEG
    turned &= every_tics <= DEPTH_PASS_TICS or not life.enemy_count
    return turned or not life.frames or life.frames_since_pass >= every_tics


@compilable
def acted(life: Life, match: Match, controls: Any) -> None:
    odometer.acted(life.odometer, controls)
    arsenal.acted(match.arsenal, controls)
    if controls.use:
        match.hazards.exit_frames = hazards.USE_TICS + 1
    if controls.attack:
        life.phantoms.firing_tics = phantoms.TRIGGER_TICS


@compilable
def follow(
    life: Life, match: Match, settings: TrackerSettings, percept: Percept, depth_pass: bool
) -> None:
    if not life.frames:
        _begin(life, match, percept)
    before, now, motion, known = life.status, percept.status, life.motion, life.known
    tics, known.hit = max(percept.tic - life.tic, 1), now.health < before.health
    if depth_pass:
        odometer.check(life.odometer, match.host, percept)
    odometer.follow(life.odometer, match.host, percept, tics, life.walls, motion)

    tracker.follow(life.tracker, settings, percept, motion, tics)
    scored_hit = now.hits != before.hits
    phantoms.follow(life.phantoms, life.tracker, motion, life.walls, known.hit, scored_hit)
    match.has_mirrors = life.phantoms.wary
    sees_phantom = _list_enemies(life, settings)
    known.lonely_tics = 0 if life.enemy_count else known.lonely_tics + 1
    known.fight_direction = fights.follow_direction(
        life.fights, percept, motion.facing_deg, now.frags > before.frags, sees_phantom
    )

    surroundings.follow(life.walls, motion, life.odometer.heading_deg, life.frames)
    if depth_pass:
        passed_tics = max(percept.tic - life.pass_tic, 1)
        surroundings.survey(life.walls, percept, motion, passed_tics)
        pickups.survey(life.pickups, percept, motion, passed_tics, life.enemy_count > 0)
        arsenal.note_shotguns(match.arsenal, life.pickups, motion.place)
        known.roamed_units = surroundings.roamed_units(life.walls, motion.place)
        life.frames_since_pass, life.pass_tic = 0, percept.tic
        life.pass_facing_deg = motion.facing_deg

    arsenal.follow(match.arsenal, now, tics)
    known.weapon_number, known.reload_tics = match.arsenal.weapon, match.arsenal.reload_tics
    launch_speed = WEAPON_SPEEDS[known.weapon_number] if match.arsenal.fired else 0.0
    missiles.follow(life.missiles, percept, motion, tics, launch_speed)

    gap_tics = percept.tic - match.tic
    hazards.follow(match.hazards, match.status, now, percept.tic, gap_tics, motion, known.hazards)
    fights.follow_pace(match.pace, match.status, now, percept.tic, life.enemy_count)
    known.pace, life.status, match.status = match.pace, now, now
    life.tic = match.tic = percept.tic
    life.frames += 1
    life.frames_since_pass += 1


@compilable
def _begin(life: Life, match: Match, percept: Percept) -> None:
    life.status, life.tic, life.pass_tic = percept.status, percept.tic - 1, percept.tic - 1
    life.phantoms.wary = match.has_mirrors
    # A wrong verdict on looking up and down costs one life at most.
    match.host.look_evidence = max(match.host.look_evidence, 0)
    if not match.pace.tics:  # The engine's counters may have run before we came.
        match.status, match.tic = percept.status, life.tic


@compilable
def _list_enemies(life: Life, settings: TrackerSettings) -> bool:
    """List those that we believe in, the nearest first. Return whether we left a phantom out."""
    life.enemy_count, sees_phantom = 0, False
    for slot in range(life.tracker.slots):
        track = life.tracker.tracks[slot]
        if not track.believed or track.enemy.unseen_tics > settings.bridge_tics:
            continue
        if phantoms.is_phantom(life.phantoms.suspects[slot]):
            sees_phantom = True
            continue
        rank = life.enemy_count
        while rank and life.enemies[rank - 1].range_units > track.enemy.range_units:
            life.enemies[rank] = life.enemies[rank - 1]
            rank -= 1
        life.enemies[rank] = track.enemy
        life.enemy_count += 1
    return sees_phantom


@compilable
def report(life: Life, match: Match) -> None:
    """Work out the rest of `life.known`. It changes no memory, so it can wait until it is read."""
    known, motion = life.known, life.motion
    surroundings.report(life.walls, motion, known.free_units)
    known.pickup_count = pickups.report(life.pickups, motion, known.pickups)
    known.missile_count = missiles.report(life.missiles, motion, known.missiles)
    for weapon in range(WEAPON_COUNT):
        known.held[weapon] = arsenal.holds(match.arsenal, weapon)
