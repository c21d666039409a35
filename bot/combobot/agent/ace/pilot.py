"""From a scene to the network's input, and from its choice to the buttons of every tic.

The sandbox runs all this too. Here a `scene` is a `Scene`, or the sandbox's record of one.
"""

from typing import Any

from combobot.agent.ace import features, features_6, recent
from combobot.agent.ace.choices import (
    AIM_ON_SIGHT,
    AMBUSH,
    DIRECTIONS,
    ENEMIES,
    FIRE,
    FIRE_NOW,
    JUMP,
    LEAD,
    LEADS,
    LOOK,
    RUN,
    WEAPON,
    Decision,
    course_deg,
)
from combobot.agent.shooting.shoot import NOBODY, Gunnery, Hands, shoot
from combobot.world.controls import USE_UNITS, running_legs, wrap_deg
from combobot.world.geometry import bearing_of
from combobot.world.records import Record, compilable
from combobot.world.scene import AROUND
from combobot.world.weapons import WEAPON_SLOTS

AMBUSH_DEG = 16.0  # A blind shot bends this far to where an enemy is expected.
AMBUSH_WEIGHT = 0.2


class Buttons(Hands):
    """It has the fields of `Controls`. The slot 0 changes no weapon."""

    forward: float
    right: float
    use: bool
    weapon_slot: int
    jump: bool


class Pilot(Record):
    """It lasts one life."""

    recent: recent.Recent
    decision: Decision
    buttons: Buttons


@compilable
def observe(pilot: Pilot, scene: Any, out: Any) -> None:
    """Write the network's inputs over zeros."""
    decision = pilot.decision
    if not pilot.recent.decisions:
        decision.status = scene.status
    recent.follow(pilot.recent, scene, decision)
    features.encode(scene, decision, pilot.recent, out)
    features_6.encode(scene, decision, pilot.recent, out)


@compilable
def take_up(pilot: Pilot, scene: Any, choice: Any) -> None:
    decision, free_units, look = pilot.decision, scene.known.free_units, choice[LOOK]
    decision.status, decision.weapon, decision.jump = scene.status, choice[WEAPON], choice[JUMP] > 0
    decision.lead, decision.ambush = LEADS[choice[LEAD]], choice[AMBUSH]
    decision.runs = choice[RUN] < DIRECTIONS
    if decision.runs:
        decision.heading_deg = scene.motion.facing_deg + course_deg(free_units, choice[RUN])
    for rank in range(ENEMIES):
        decision.listed[rank] = scene.enemies[rank].track if rank < scene.enemy_count else 0
    if look >= DIRECTIONS:
        decision.track, decision.turn_deg = decision.listed[look - DIRECTIONS], 0.0
        decision.trigger = choice[FIRE] > 0 and decision.track > 0
    else:
        decision.track, decision.trigger = 0, decision.ambush == FIRE_NOW
        turn_deg = _ambush_deg(pilot, scene, look) if decision.trigger else look * 360 / DIRECTIONS
        decision.turn_deg = wrap_deg(turn_deg)


@compilable
def _ambush_deg(pilot: Pilot, scene: Any, direction: int) -> float:
    """Return the bearing of the enemy who last went out of sight about this way, or of a gap."""
    best_deg, best_weight = course_deg(scene.known.free_units, direction), AMBUSH_WEIGHT
    for slot in range(recent.SIGHTINGS):
        offset = pilot.recent.sighting_place[slot] - scene.motion.place
        bearing_deg = bearing_of(offset) - scene.motion.facing_deg
        near = abs(wrap_deg(bearing_deg - direction * 360 / DIRECTIONS)) < AMBUSH_DEG
        if near and pilot.recent.sighting_weight[slot] > best_weight:
            best_deg, best_weight = bearing_deg, pilot.recent.sighting_weight[slot]
    return best_deg


@compilable
def steer(pilot: Pilot, scene: Any, settings: Gunnery) -> bool:
    """Set this tic's buttons. Return whether Shoot has taken the view."""
    decision, buttons, target = pilot.decision, pilot.buttons, _target(pilot.decision, scene)
    buttons.turn_deg, buttons.jump = decision.turn_deg, decision.jump
    buttons.weapon_slot = WEAPON_SLOTS[decision.weapon] if decision.weapon else 0
    decision.turn_deg, decision.weapon = 0.0, 0
    fire = decision.trigger and (target != NOBODY or not decision.track)
    aims = shoot(buttons, scene, settings, target, fire, decision.lead)
    legs = running_legs(decision.heading_deg - scene.motion.facing_deg - buttons.turn_deg)
    buttons.forward, buttons.right = (legs.real, legs.imag) if decision.runs else (0.0, 0.0)
    # What is in the way is pressed, in case it is a door or a lift. Only a new press counts.
    presses = not (aims or buttons.use or buttons.turn_deg or scene.known.hazards.exit_kills)
    buttons.use = (
        presses and buttons.forward > 0 and scene.known.free_units[AROUND // 2] < USE_UNITS
    )
    return aims


@compilable
def _target(decision: Decision, scene: Any) -> int:
    """Return the chosen enemy's index. Without one, a newcomer is taken at once."""
    for index in range(scene.enemy_count):
        if scene.enemies[index].track == decision.track:
            return index
    index = newcomer(decision, scene)
    if index != NOBODY:
        decision.track = scene.enemies[index].track
        decision.trigger = decision.ambush != AIM_ON_SIGHT
    return index


@compilable
def newcomer(decision: Decision, scene: Any) -> int:
    """Return the index of the nearest enemy that the network has yet to be told of."""
    for index in range(min(scene.enemy_count, ENEMIES)):
        new = True
        for rank in range(ENEMIES):
            new &= scene.enemies[index].track != decision.listed[rank]
        if new:
            return index
    return NOBODY
