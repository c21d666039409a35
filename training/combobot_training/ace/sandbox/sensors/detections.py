"""The enemies, pickups and missiles that the sight finds in a frame, with its errors.

The figures were fitted to the engine's labels in lockstep games: to the `rpnmini` models at a sight
range of 1, and to the default ones at 2.3.
"""

import math
import random

import numpy as np

from combobot.agent.memory.percept import THINGS
from combobot.world.detections import DEPTH_PASS_TICS
from combobot.world.geometry import HALF_VIEW_DEG, bearing_of, clamped, vector
from combobot.world.observation import OWN_STEP_LAG_TICS
from combobot.world.weapons import BFG, HEALTH, PLASMA, ROCKET, ROCKET_LAUNCHER, SHOTGUN
from combobot_training.ace.sandbox.compiling import compiled, length, noise
from combobot_training.ace.sandbox.state import (
    HEIGHT_UNITS,
    MISSILES,
    RADIUS_UNITS,
    Record,
    Records,
)
from combobot_training.ace.sandbox.world.pickups import KIND
from combobot_training.ace.sandbox.world.rays import EYE_UNITS, lasting_draw, reflection, sees

VIEW_TANGENT = math.tan(math.radians(HALF_VIEW_DEG))
VIEW_UP_DEG = 34.0
STRIP_TANGENT = 0.25

# Half of all enemies are believed at this depth. The reach varies with the background.
ENEMY_REACH_UNITS = 620.0
REACH_DEVIATION = 0.35  # Of its logarithm.
REACH_CHANGE_CHANCE = 0.05
REACH_SCORE, SCORE_SLOPE, LEAST_SCORE = 0.62, 1.2, 0.3  # A score falls with the share of the reach.
MISS_CHANCE = 0.035
# Each error has a deviation that grows with the depth, and a share that lasts to the next frame.
RANGE_DEVIATION, RANGE_DEVIATION_GROWTH, RANGE_PERSISTENCE = 0.04, 2e-5, 0.45
ACROSS_UNITS, ACROSS_GROWTH, ACROSS_PERSISTENCE = 2.0, 0.003, 0.7
STRAY_RANGE_CHANCE, STRAY_RANGE_DEVIATION = 0.04, 0.3
# Most false alarms last a frame or two, and a few last for seconds.
FALSE_ALARM_CHANCE, FALSE_ALARM_TICS, FALSE_ALARM_POWER = 0.004, 250, 30

# Sparks show spawn protection. Up to this depth, a protected enemy differs from others by this
# many deviations in one frame. Farther off, the difference falls with the depth's square root.
SPARKS_UNITS, SPARKS_DEVIATIONS = 250.0, 2.6
SPARKS_LAST_TICS = 6  # The last sparks outlive the protection.
SPARKS_PERSISTENCE = 0.7
PROTECTED_LOGIT = -1.2

# The depth at which half of the pickups are found, for the weapons and then each other kind.
ITEM_REACH_UNITS = np.array((450.0,) * HEALTH + (420.0, 450.0, 260.0, 340.0))
ITEM_FIND_CHANCE = 0.75
BELOW_FRAME_UNITS = 55.0
# A pickup's score falls with its depth, from the best to the least. The sight's range raises both.
LEAST_ITEM_SCORE, BEST_ITEM_SCORE, SCORE_GAIN = 0.35, 0.65, 0.3
DECOY_SCORE = 0.5
ITEM_RANGE_DEVIATION = 0.12
WRONG_WEAPON_CHANCE = 0.15  # It is divided by the square of the sight's range.

MISSILE_REACH_UNITS, MISSILE_FIND_CHANCE = 800.0, 0.4
MISSILE_SCORE, MISSILE_RANGE_DEVIATION = 0.78, 0.3


@compiled
def look(game: Record, cells: Records, client: Record, depth_pass: bool) -> None:
    """Between depth passes, the sight looks only at the threats in view, and at the crosshair."""
    player, life, percept = game.players[client.seat], client.life, client.life.percept
    percept.enemy_count = percept.thing_count = 0
    if depth_pass or life.alert:
        # A client draws its own steps some tics before the world has made them.
        eye = player.place + player.velocity * max(0, game.rules.lag_tics - OWN_STEP_LAG_TICS)
        _find_enemies(game, cells, client, eye, depth_pass)
        _imagine_enemy(game, life, eye)
        _find_missiles(game, cells, client, eye)
        life.alert = percept.enemy_count + percept.thing_count > 0
        if depth_pass:
            _find_pickups(game, cells, client, eye)


@compiled
def _in_view(offset: complex) -> bool:
    return offset.real > 0 and abs(offset.imag) < VIEW_TANGENT * offset.real + 8


@compiled
def _drifted(error: float, persistence: float) -> float:
    """Return the next value of an error whose deviation is 1."""
    return persistence * error + math.sqrt(1 - persistence**2) * noise()


@compiled
def _find_enemies(game: Record, cells: Records, client: Record, eye: complex, whole: bool) -> None:
    """In our own seat, we look for our reflection."""
    player, life = game.players[client.seat], client.life
    for seat in range(game.rules.players):
        other, errors = game.players[seat], life.errors[seat]
        place = reflection(game, cells, player, life.facing) if seat == client.seat else other.place
        offset = (place - eye) * life.facing.conjugate()
        if not other.alive or place == 0 or not _in_view(offset) or random.random() < MISS_CHANCE:
            continue
        followed = game.tic - errors.seen_tic <= DEPTH_PASS_TICS
        if not (whole or followed or abs(offset.imag) < STRIP_TANGENT * offset.real):
            continue
        if random.random() < REACH_CHANGE_CHANCE or not errors.reach_units:
            errors.reach_units = ENEMY_REACH_UNITS * math.exp(REACH_DEVIATION * noise())
        reach_share = offset.real / (game.rules.sight_range * errors.reach_units)
        score = min(REACH_SCORE + SCORE_SLOPE * (1 - reach_share), 1.0)
        if score > LEAST_SCORE and (
            seat == client.seat or sees(game, cells, player, place, other.height + 40)
        ):
            errors.range, errors.seen_tic = _drifted(errors.range, RANGE_PERSISTENCE), game.tic
            errors.across = _drifted(errors.across, ACROSS_PERSISTENCE)
            error = (RANGE_DEVIATION + RANGE_DEVIATION_GROWTH * offset.real) * errors.range
            if random.random() < STRAY_RANGE_CHANCE:
                error, score = STRAY_RANGE_DEVIATION * noise(), score * random.uniform(0.6, 1.0)
            across = (ACROSS_UNITS / length(offset) + ACROSS_GROWTH) * errors.across
            protected = _protection(game, errors, game.tic - other.spawn_tic, offset.real)
            seen = offset * complex(1.0, across)
            _add_enemy(life, seen, math.exp(error), other.height - player.height, score, protected)


@compiled
def _protection(game: Record, errors: Record, age_tics: int, depth_units: float) -> float:
    nearness = math.sqrt(min(1.0, SPARKS_UNITS / depth_units))
    clarity = game.rules.protection_visibility * SPARKS_DEVIATIONS * nearness
    errors.sparks = _drifted(errors.sparks, SPARKS_PERSISTENCE)
    sparkles = game.rules.protected_tics and age_tics < game.rules.protected_tics + SPARKS_LAST_TICS
    logit = PROTECTED_LOGIT + clarity * ((0.5 if sparkles else -0.5) * clarity + errors.sparks)
    return float((clarity > 0) / (1 + math.exp(-logit)))


@compiled
def _add_enemy(
    life: Record, offset: complex, stretch: float, rise_units: float, score: float, protected: float
) -> None:
    units, percept = max(length(offset), RADIUS_UNITS), life.percept
    enemy = percept.enemies[percept.enemy_count]
    enemy.half_width_deg = math.degrees(math.atan2(RADIUS_UNITS, units))
    enemy.half_height_deg = math.degrees(math.atan2(HEIGHT_UNITS / 2, units))
    rise_deg = math.degrees(math.atan2(rise_units + HEIGHT_UNITS / 2 - EYE_UNITS, units))
    enemy.bearing_deg, enemy.elevation_deg = bearing_of(offset), rise_deg - life.pitch_deg
    enemy.range_units, enemy.score, enemy.protected = units * stretch, score, protected
    percept.enemy_count += abs(enemy.elevation_deg) < VIEW_UP_DEG + enemy.half_height_deg


@compiled
def _imagine_enemy(game: Record, life: Record, eye: complex) -> None:
    if game.tic >= life.false_alarm_tic and random.random() < FALSE_ALARM_CHANCE:
        tics = 1 + int(FALSE_ALARM_TICS * random.random() ** FALSE_ALARM_POWER)
        way = life.facing * vector(random.uniform(-HALF_VIEW_DEG, HALF_VIEW_DEG))
        life.false_alarm_place = eye + way * random.uniform(120, 900)
        life.false_alarm_tic, life.false_alarm_score = game.tic + tics, random.uniform(0.2, 0.95)
    offset = (life.false_alarm_place - eye) * life.facing.conjugate()
    if game.tic < life.false_alarm_tic and _in_view(offset):
        score = clamped(life.false_alarm_score + 0.1 * noise(), LEAST_SCORE, 1.0)
        _add_enemy(life, offset, 1 + RANGE_DEVIATION * noise(), 0.0, score, 0.0)


@compiled
def _find_missiles(game: Record, cells: Records, client: Record, eye: complex) -> None:
    player, life = game.players[client.seat], client.life
    for number in range(MISSILES):
        missile = game.missiles[number]
        if missile.weapon and not missile.spray_tics:
            offset = (missile.place - eye) * life.facing.conjugate()
            near = _in_view(offset) and offset.real < MISSILE_REACH_UNITS
            noticed = near and random.random() < MISSILE_FIND_CHANCE
            if noticed and sees(game, cells, player, missile.place, missile.height):
                kind = ROCKET if missile.weapon == ROCKET_LAUNCHER else PLASMA
                _add_thing(life.percept, kind, offset, MISSILE_RANGE_DEVIATION, MISSILE_SCORE)


@compiled
def _find_pickups(game: Record, cells: Records, client: Record, eye: complex) -> None:
    player, life, sight_range = game.players[client.seat], client.life, game.rules.sight_range
    gain, reach_share = SCORE_GAIN * (sight_range - 1), sight_range**0.7
    best, least = min(BEST_ITEM_SCORE + gain, 1.0), min(LEAST_ITEM_SCORE + gain, 1.0)
    for number in range(game.level.item_count):
        item = game.level.items[number]
        offset = (item.place - eye) * life.facing.conjugate()
        if offset.real < BELOW_FRAME_UNITS or not _in_view(offset) or item.back_tic > game.tic:
            continue
        kind = KIND[item.type]
        reach_units = reach_share * ITEM_REACH_UNITS[kind]
        reach_units *= 0.5 + 1.1 * lasting_draw(game, item.place, life.spawn_tic)
        noticed = offset.real < reach_units and random.random() < ITEM_FIND_CHANCE
        if noticed and sees(game, cells, player, item.place, item.height + 12):
            if kind < HEALTH and (
                kind < SHOTGUN or random.random() < WRONG_WEAPON_CHANCE / sight_range**2
            ):
                kind = random.randint(SHOTGUN, BFG)
            fall = (best - least) * (offset.real / reach_units) ** 2
            score = DECOY_SCORE if item.decoy else best - fall
            _add_thing(life.percept, kind, offset, ITEM_RANGE_DEVIATION, score)
            life.item_seen_tics[number] = game.tic


@compiled
def _add_thing(percept: Record, kind: int, offset: complex, deviation: float, score: float) -> None:
    if percept.thing_count < THINGS:
        thing = percept.things[percept.thing_count]
        thing.bearing_deg = bearing_of(offset + 1j * ACROSS_UNITS * noise())
        thing.range_units = length(offset) * math.exp(deviation * noise())
        thing.kind_number, thing.score = kind, score
        percept.thing_count += 1
