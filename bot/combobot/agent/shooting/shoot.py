"""Told whom to shoot at, Shoot aims ahead and works the trigger. The sandbox runs it too."""

from dataclasses import dataclass, field
from typing import Any

from combobot.agent.shooting.aim import Aim, aim_at
from combobot.agent.shooting.blast import COMMITTED_TICS, Blast, safer_deg, spare_units
from combobot.world.records import Record, compilable
from combobot.world.weapons import CHAINGUN, PISTOL, ROCKET_LAUNCHER, WEAPON_SPEEDS

NOBODY = -1
TAP_EVERY_TICS = 3  # At this period, the pistol and the chaingun both see the trigger released.
RELEASE_EVERY_TICS = 4
LEVEL_DEG = 2.0  # Rockets go for the feet of an enemy who stands no higher than this.


@dataclass(frozen=True)
class Gunnery:
    aim: Aim = field(default_factory=Aim)
    blast: Blast = field(default_factory=Blast)
    # The first bullet of each pull flies dead straight, so beyond this range we tap the trigger.
    tap_beyond_units: float = 260.0


class Hands(Record):
    turn_deg: float
    look_deg: float
    attack: bool
    held_tics: int  # The trigger has been held for this long.
    resting_tics: int  # The next tap must wait for this long.
    committed_tics: int  # The view is held for this much longer, until the last shot has left.


@compilable
def shoot(
    hands: Hands, scene: Any, settings: Gunnery, target: int, fire: bool, lead: float
) -> bool:
    """Set this tic's turn, look and trigger. Return whether Shoot has taken the view.

    `hands.turn_deg` comes in as the turn that the player wants, and `target` is an index into the
    scene's enemies. To `fire` at `NOBODY` is to fire along that turn. `lead` multiplies the lead
    for a missile's flight.
    """
    motion, weapon = scene.motion, scene.known.weapon_number
    hands.committed_tics -= 1
    committed, rockets, range_units = hands.committed_tics > 0, weapon == ROCKET_LAUNCHER, 0.0
    hands.look_deg, hidden = -motion.pitch_deg, not fire
    if target != NOBODY:
        enemy = scene.enemies[target]
        feet = rockets and motion.pitch_deg + enemy.elevation_deg < LEVEL_DEG
        turn_deg, look_deg = aim_at(settings.aim, enemy, WEAPON_SPEEDS[weapon], motion, feet, lead)
        hands.turn_deg, hands.look_deg = turn_deg, look_deg if motion.free_look else hands.look_deg
        hidden, range_units = enemy.unseen_tics > 1, enemy.range_units
    elif committed:
        hands.turn_deg = 0.0
    attack = fire and not hidden and _pulls(hands, scene, range_units > settings.tap_beyond_units)
    if rockets and (attack or committed):
        blast, tics = settings.blast, hands.committed_tics if committed else COMMITTED_TICS
        # What has just hidden the target is likely near, and the depth network blurs its edge.
        doubtful = hidden and blast.clear_units > 0
        if doubtful or spare_units(blast, scene, hands.turn_deg, tics) <= 0:
            attack = False
            if committed:  # It is too late to hold the last rocket back.
                hands.turn_deg = safer_deg(blast, scene, hands.turn_deg, tics)
                hands.look_deg = -motion.pitch_deg
        if attack:
            hands.committed_tics = COMMITTED_TICS
    hands.attack, hands.held_tics = attack, hands.held_tics + 1 if attack else 0
    hands.resting_tics = TAP_EVERY_TICS - 1 if attack else hands.resting_tics - 1
    return target != NOBODY or committed


@compilable
def _pulls(hands: Hands, scene: Any, far: bool) -> bool:
    weapon = scene.known.weapon_number
    if far and weapon in (PISTOL, CHAINGUN):
        return hands.resting_tics <= 0
    # A newly raised rocket launcher or BFG does not fire until the trigger has been released.
    idle_launcher = WEAPON_SPEEDS[weapon] > 0 and scene.status.attack_ready
    return not (idle_launcher and hands.held_tics >= RELEASE_EVERY_TICS - 1)
