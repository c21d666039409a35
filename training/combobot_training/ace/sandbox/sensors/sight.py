"""What a learner notices of enemies and pickups, with the errors of the networks and the tracker.

The figures were fitted in lockstep games, to the `rpnmini` models at an acuity of 1 and to the
default ones at 2.3. The rate of false enemies is assumed.
"""

import math
import random

import numpy as np

from combobot.agent.ace.features import BFG, BONUS, DECISION_TICS, HEALTH, SHOTGUN
from combobot.agent.memory.odometer import FRICTION
from combobot.agent.memory.tracker import TrackerSettings
from combobot.world.geometry import HALF_VIEW_DEG
from combobot.world.observation import OWN_STEP_LAG_TICS, PROTECTED_TICS
from combobot_training.ace.sandbox.compiling import compiled, length, noise, roll, rotation, unit
from combobot_training.ace.sandbox.state import FALSE_ITEMS, ITEMS, NOBODY, PLAYERS, Record, Records
from combobot_training.ace.sandbox.world.pickups import KIND
from combobot_training.ace.sandbox.world.rays import sees

VIEW_TANGENT = math.tan(math.radians(HALF_VIEW_DEG))

# Half of all enemies are believed at this depth. The reach varies with the background.
ENEMY_REACH_UNITS = 620.0
REACH_DEVIATION = 0.35  # Of its logarithm.
REACH_CHANGE_CHANCE = 0.05
GLIMPSE_SHARE = 1.45  # Out to this multiple of the reach, an enemy is detected but not believed.
MISS_CHANCE = 0.05
RANGE_DEVIATION = 0.08
BEARING_DEVIATION_UNITS = 1.4
SPEED_DEVIATION = 1.2
SPEED_GAIN = 0.35
OUTWARD_SPEED_GAIN = 0.15
OUTWARD_SPEED_DEVIATION = 15.0  # A range is measured far worse than a bearing.
BRIDGE_TICS = 4
# In each tic, a track may break and start anew. That is likeliest when the enemy is near.
BREAK_CHANCE, NEAR_BREAK_CHANCE, NEAR_UNITS = 0.011, 0.04, 120.0
FALSE_ALARM_CHANCE = 1 / 1500  # In each tic. It lasts for up to `FALSE_ALARM_TICS`.
FALSE_ALARM_TICS = 60
FIGHT_DIRECTION_FADING = 0.015

# Sparks show spawn protection. Up to this depth, a protected enemy differs from others by this
# many deviations in one frame. Farther off, the difference falls with the depth's square root.
SPARKLE_UNITS, SPARKLE_DEVIATIONS = 250.0, 2.6
SPARKLE_LASTS_TICS = 6  # The last sparks outlive the protection.
SPARKLE_PERSISTENCE = 0.7  # This much of an error is still there in the next frame.
PROTECTED_LOGIT = -1.2
PROTECTION_GAIN = TrackerSettings.protection_gain

# The depth at which half of the pickups are found, for the weapons and then each other kind.
ITEM_REACH_UNITS = np.array((450.0,) * HEALTH + (420.0, 450.0, 260.0, 340.0))
ITEM_FIND_CHANCE = 0.7
# A pickup's score falls with its depth, from the best to the least. Acuity raises both.
LEAST_SCORE, BEST_SCORE, SCORE_GAIN = 0.35, 0.65, 0.3
DECOY_SCORE = 0.5
ITEM_RANGE_DEVIATION = 0.17
# These two are divided by the square of the acuity.
WRONG_WEAPON_CHANCE = 0.15
FALSE_ITEM_CHANCE = 0.05  # At each decision.
# These are the rules of the agent's pickup memory.
BELOW_FRAME_UNITS = 90.0
PLAIN_VIEW_UNITS = 350.0
TAKEN_UNITS = 22.0
FORGET_TICS = 105
MISSING_TICS = 10
SECOND_CHANCE_TICS = 210


@compiled
def eye_place(game: Record, player: Record) -> complex:
    """A client draws its own steps some tics before the world has made them."""
    return complex(player.place + player.velocity * max(0, game.rules.lag_tics - OWN_STEP_LAG_TICS))


@compiled
def in_view(offset: complex) -> bool:
    return offset.real > 0 and abs(offset.imag) < VIEW_TANGENT * offset.real + 8


@compiled
def is_believed(track: Record) -> bool:
    return bool(track.sightings >= 2)


@compiled
def raised_score(game: Record, score: float) -> float:
    """What the networks of this acuity give in place of a score of `rpnmini`'s."""
    return float(min(score + SCORE_GAIN * (game.rules.acuity - 1), 1.0))


@compiled
def draw_reach_share() -> float:
    return math.exp(REACH_DEVIATION * noise())


@compiled
def track_enemies(game: Record, cells: Records, seat: int) -> None:
    """One tic of the detector and the tracker."""
    player, client = game.players[seat], game.clients[seat]
    eye, back = eye_place(game, player), client.facing.conjugate()
    client.fight_direction *= 1 - FIGHT_DIRECTION_FADING
    # While nobody is tracked, the sight looks only on the tic after each decision.
    looks = game.tic % DECISION_TICS == 1
    for number in range(PLAYERS + 1):
        looks |= client.tracks[number].sightings > 0
    for number in range(game.rules.players):
        other, track = game.players[number], client.tracks[number]
        offset, seen = (other.place - eye) * back, False
        if looks and number != seat and other.alive and in_view(offset):
            if random.random() < REACH_CHANGE_CHANCE or not track.reach_units:
                track.reach_units = game.rules.acuity * ENEMY_REACH_UNITS * draw_reach_share()
            if (
                offset.real < GLIMPSE_SHARE * track.reach_units
                and random.random() > MISS_CHANCE
                and sees(game, cells, player, other.place, other.height + 40)
            ):
                seen = offset.real < track.reach_units
                client.fight_direction += unit(other.place - eye) * (0.75 if seen else 0.4)
        if seen and random.random() < (
            NEAR_BREAK_CHANCE if offset.real < NEAR_UNITS else BREAK_CHANCE
        ):
            track.sightings = 0
            if client.target == number:
                client.target = NOBODY
        if seen:  # The tracker allows for our own motion only as well as the odometer knows it.
            drift = (other.velocity - player.velocity) * (1 / FRICTION)
            _sight(track, eye, other.place, drift + client.velocity)
            _judge_protection(game, track, game.tic - other.spawn_tic, offset.real)
        else:
            _lose(track)
    _imagine_enemy(game, client, eye)


@compiled
def _sight(track: Record, eye: complex, place: complex, velocity: complex) -> None:
    way = unit(place - eye)
    if not track.sightings:
        track.number = roll(2**30)
        track.range_error, track.velocity = 1 + RANGE_DEVIATION * noise(), 0j
        track.outward_error = 0.0
    track.outward_error += OUTWARD_SPEED_GAIN * (
        OUTWARD_SPEED_DEVIATION * noise() - track.outward_error
    )
    change = (velocity - track.velocity) * way.conjugate()
    change += SPEED_DEVIATION * complex(2 * noise(), noise())
    gain = 1.0 if track.sightings == 1 else SPEED_GAIN
    track.velocity += way * complex(OUTWARD_SPEED_GAIN * change.real, gain * change.imag)
    track.place = eye + (place - eye) * track.range_error
    track.place += 1j * way * BEARING_DEVIATION_UNITS * noise()
    track.sightings, track.unseen_tics = track.sightings + 1, 0


@compiled
def _judge_protection(game: Record, track: Record, age_tics: int, depth_units: float) -> None:
    nearness = math.sqrt(min(1.0, SPARKLE_UNITS / depth_units))
    clarity = game.rules.sparkle * SPARKLE_DEVIATIONS * nearness
    kept = SPARKLE_PERSISTENCE * (track.sightings > 1)
    track.sparkle_error = kept * track.sparkle_error + math.sqrt(1 - kept**2) * noise()
    sign = 0.5 if age_tics < PROTECTED_TICS + SPARKLE_LASTS_TICS else -0.5
    logit = PROTECTED_LOGIT + clarity * (sign * clarity + track.sparkle_error)
    chance = (clarity > 0) / (1 + math.exp(-logit))
    track.protected += (chance - track.protected) * max(PROTECTION_GAIN, 1 / track.sightings)


@compiled
def _lose(track: Record) -> None:
    track.place += track.velocity
    track.unseen_tics += 1
    if track.unseen_tics > (BRIDGE_TICS if is_believed(track) else 1):
        track.sightings = 0


@compiled
def _imagine_enemy(game: Record, client: Record, eye: complex) -> None:
    track = client.tracks[PLAYERS]
    if game.tic >= client.false_alarm_tic and random.random() < FALSE_ALARM_CHANCE:
        client.false_alarm_tic = game.tic + roll(FALSE_ALARM_TICS)
        track.number = roll(2**30)
        track.place, track.velocity = _somewhere_in_view(client, eye), 0j
    if game.tic < client.false_alarm_tic and in_view(
        (track.place - eye) * client.facing.conjugate()
    ):
        track.sightings, track.unseen_tics = track.sightings + 1, 0
    else:
        _lose(track)


@compiled
def _somewhere_in_view(client: Record, eye: complex) -> complex:
    way = client.facing * rotation(random.uniform(-HALF_VIEW_DEG, HALF_VIEW_DEG))
    return complex(eye + way * random.uniform(120, 600))


@compiled
def remember_pickups(game: Record, cells: Records, seat: int, fighting: bool) -> None:
    """One decision's worth of the detector and the pickup memory."""
    player, client, level = game.players[seat], game.clients[seat], game.level
    eye, back = eye_place(game, player), client.facing.conjugate()
    best, least = raised_score(game, BEST_SCORE), raised_score(game, LEAST_SCORE)
    doubt = 1 / game.rules.acuity**2
    for number in range(level.item_count):
        item, mark = level.items[number], client.marks[number]
        offset, kind = (item.place - eye) * back, KIND[item.type]
        reach_units = game.rules.acuity**0.7 * ITEM_REACH_UNITS[kind] * mark.reach_share
        found = (
            BELOW_FRAME_UNITS / 2 < offset.real < reach_units
            and in_view(offset)
            and item.back_tic <= game.tic
            and random.random() < ITEM_FIND_CHANCE
            and sees(game, cells, player, item.place, item.height + 12)
        )
        if found:
            if kind < HEALTH and random.random() < doubt * WRONG_WEAPON_CHANCE:
                kind = random.randint(SHOTGUN, BFG)
            place = eye + (item.place - eye) * (1 + ITEM_RANGE_DEVIATION * noise())
            score = best + (least - best) * (offset.real / reach_units) ** 2
            _remember(game, mark, kind, place, DECOY_SCORE if item.decoy else score)
        if mark.forget_tic > game.tic:
            _age(mark, (mark.place - eye) * back, found, fighting)
    if random.random() < doubt * FALSE_ITEM_CHANCE:
        mark, kind = client.marks[ITEMS + roll(FALSE_ITEMS) - 1], random.randint(SHOTGUN, BONUS)
        mark.forget_tic = 0
        _remember(game, mark, kind, _somewhere_in_view(client, eye), random.uniform(0.3, 0.55))
    for number in range(ITEMS, ITEMS + FALSE_ITEMS):
        mark = client.marks[number]
        if mark.forget_tic > game.tic:
            _age(mark, (mark.place - eye) * back, False, fighting)


@compiled
def _remember(game: Record, mark: Record, kind: int, place: complex, score: float) -> None:
    if mark.forget_tic <= game.tic:
        mark.kind, mark.place, mark.score, mark.nearest_units = kind, place, score, 1e9
    mark.place, mark.score = (mark.place + place) * 0.5, (mark.score + score) / 2
    mark.forget_tic, mark.missing_tics = game.tic + FORGET_TICS, 0


@compiled
def _age(mark: Record, offset: complex, found: bool, fighting: bool) -> None:
    units = length(offset)
    plainly = offset.real > 1.2 * abs(offset.imag) and BELOW_FRAME_UNITS < units < PLAIN_VIEW_UNITS
    if plainly and not found:
        mark.missing_tics += DECISION_TICS
    if units < 0.9 * mark.nearest_units or mark.stale_tics > SECOND_CHANCE_TICS:
        mark.nearest_units, mark.stale_tics = units, 0
    elif not fighting:
        mark.stale_tics += DECISION_TICS
    if mark.missing_tics > MISSING_TICS or units < TAKEN_UNITS + 8:
        mark.forget_tic = 0
