"""What version 6 appends to the inputs: missiles' courses, heights, wounds and the scoreboard.

Like version 5, it has a row for each direction, a row for each enemy, and then our own state.
"""

import math
from typing import Any

from combobot.agent.ace import features
from combobot.agent.ace.choices import DIRECTIONS, ENEMIES, WAYS, Decision, place_of
from combobot.agent.ace.recent import Recent
from combobot.world.geometry import clamped, direction_of
from combobot.world.observation import PROTECTED_TICS, TICS_PER_SECOND
from combobot.world.records import compilable

VERSION = "ace-6"

_THEIR_MISSILE, _OUR_MISSILE, _DANGER = range(3)
PER_DIRECTION = 3
PER_ENEMY = 4
DIRECTIONS_START = features.SIZE
ENEMIES_START = DIRECTIONS_START + DIRECTIONS * PER_DIRECTION
OWN_START = ENEMIES_START + ENEMIES * PER_ENEMY
SIZE = OWN_START + 16

NEAR_MISS_UNITS = 70.0
FORESIGHT_TICS = 30.0
_DODGE_SPEED = 7.0  # Over a missile's flight, we can change our velocity by about this much.
_MINUTE_TICS = 60 * TICS_PER_SECOND


@compilable
def encode(scene: Any, last: Decision, recent: Recent, out: Any) -> None:
    _encode_missiles(scene, out)
    for number in range(min(scene.enemy_count, ENEMIES)):
        _encode_enemy(scene, scene.enemies[number], ENEMIES_START + number * PER_ENEMY, out)
    _encode_own_state(scene, last, recent, out)


@compilable
def near_miss(offset: complex, closing: complex) -> float:
    """This is 1 if a missile that closes on a player at this offset hits it at once.

    It falls with the gap by which it passes, and with the time until then.
    """
    tics = (offset * closing.conjugate()).real / max(abs(closing) ** 2, 1.0)
    gap = abs(offset - clamped(tics, 0.0, FORESIGHT_TICS) * closing) / NEAR_MISS_UNITS
    return 1 / (1 + gap**2 + (tics / FORESIGHT_TICS) ** 2)


@compilable
def _encode_missiles(scene: Any, out: Any) -> None:
    for number in range(scene.known.missile_count):
        missile = scene.known.missiles[number]
        column = DIRECTIONS_START + (_OUR_MISSILE if missile.ours else _THEIR_MISSILE)
        features.mark(out, column, PER_DIRECTION, missile.place, 1.0)
        for direction in range(0 if missile.ours else DIRECTIONS):
            velocity = 0.5 * scene.motion.velocity + _DODGE_SPEED * WAYS[direction]
            index = DIRECTIONS_START + direction * PER_DIRECTION + _DANGER
            out[index] = max(out[index], 3 * near_miss(-missile.place, missile.velocity - velocity))


@compilable
def _encode_enemy(scene: Any, enemy: Any, row: int, out: Any) -> None:
    place = place_of(enemy)
    way, rise = direction_of(place), math.radians(enemy.elevation_deg)
    if scene.motion.free_look:
        rise += math.radians(scene.motion.pitch_deg)
    out[row] = clamped(enemy.range_units * math.tan(clamped(rise, -1.0, 1.0)) / 64, -2.0, 2.0)
    out[row + 1] = min(enemy.unseen_tics / 3, 2.0)
    # This is positive when it runs to the same side as we do.
    our_speed = (scene.motion.velocity * way.conjugate()).imag
    out[row + 2] = clamped(enemy.rightward_speed * our_speed / 100, -2.0, 2.0)
    velocity = way * complex(0.0, enemy.rightward_speed)
    for number in range(scene.known.missile_count):
        missile = scene.known.missiles[number]
        if missile.ours:
            promise = near_miss(place - missile.place, missile.velocity - velocity)
            out[row + 3] = max(out[row + 3], 2 * promise)


@compilable
def _encode_own_state(scene: Any, last: Decision, recent: Recent, out: Any) -> None:
    status, pace = scene.status, scene.known.pace
    damage = max(status.damage_taken - last.status.damage_taken, 0)
    hits = max(status.hits_taken - last.status.hits_taken, 0)
    # Whoever we last killed has been back for this long, which is negative while they wait.
    back_tics = scene.tic - pace.frag_tic - scene.known.hazards.dead_tics if pace.frag_tic else 9999
    state = (
        1.0 if status.airborne else 0.0,
        1.0 if last.jump else 0.0,
        0.0 if scene.motion.free_look else 1.0,
        last.lead - 1,
        min(math.sqrt(damage / 30), 2.0),
        min(hits / 4, 2.0),
        min(damage / max(hits, 1) / 30, 2.0),  # A rocket does more in one hit than a pellet does.
        clamped(-back_tics / 175, 0.0, 2.0),
        2 * max(0.0, 1 - abs(back_tics) / PROTECTED_TICS),
        1.0 if 0 <= back_tics < PROTECTED_TICS else 0.0,
        2 * math.exp((pace.rival_frag_tic - scene.tic) / 70) if pace.rival_frag_tic else 0.0,
        min(math.sqrt(pace.rival_frag_rate * _MINUTE_TICS / 6), 2.0),
        min(math.sqrt(pace.frag_rate * _MINUTE_TICS / 8), 2.0),
        min(math.sqrt(pace.death_rate * _MINUTE_TICS / 3), 2.0),
        min(math.sqrt(max(pace.damage_rate, 0.0) / (pace.enemy_share + 0.03)), 2.0),
        min(math.sqrt(recent.decisions / 350), 2.0),
    )
    for index in range(len(state)):
        out[OWN_START + index] = state[index]
