"""An imitation of how the engine's built-in bots fight. `routes` has where they go.

They see at any range, strafe round the nearest enemy, and forget one that is out of sight. They
hardly aim: a bot with a gun stops turning once its enemy is roughly ahead, and then hits whoever
crosses its line. One with a rocket launcher does not turn at all.
"""

import math
import random

import numpy as np

from combobot.world.geometry import bearing_of, clamped, direction_of, vector
from combobot.world.weapons import BFG, FIST, PISTOL, PLASMA_RIFLE, ROCKET_LAUNCHER
from combobot_training.ace.sandbox.compiling import compiled, length, roll, rough_length
from combobot_training.ace.sandbox.opponents import routes
from combobot_training.ace.sandbox.state import MISSILES, NOBODY, Record, Records
from combobot_training.ace.sandbox.world.damage import MOST_PAIN_TICS
from combobot_training.ace.sandbox.world.rays import sees
from combobot_training.ace.sandbox.world.weapons import SPEED

LOOK_EVERY_TICS = 4
SCAN_DEG = 60.0  # Without an enemy, a bot notices only one within this angle.
FIGHT_UNITS = np.array((0, 380, 366, 230, 412, 280, 412, 150))  # The range kept with each weapon.
STRAFE = 0.8
SIDE_CHANGE_CHANCE = 1 / 30
SIDE_KEPT_TICS = 5
STUCK_UNITS = 0.76
# The grid is too coarse to tell just where a wall turns a bot. So that is drawn for each life, and
# a learner cannot count on one exact path.
LEAST_PROBE_UNITS, MOST_PROBE_UNITS = 4.0, 13.0
WARY_TICS = 35  # An armed bot steps off no ledge in a fight, or for this long after it.

# The engine applies each turn twice: as the bot decides on it, and again with its command.
TURN_SHARE, MAX_TURN_DEG = 2 / 3, 30.0
CONTENT_DEG = 5.0  # Without an enemy, it does not bother to turn by less.
FROZEN_DEG = 32.5  # With a gun, it stops turning when its enemy is within this angle.
SWAY_DEG = 29.0  # At any skill, it points a gun this far to one side of its enemy.
SWAY_REACHED_DEG = 4.0
MISSILE_LEAD = 2.0  # It leads its missiles twice as far as it should.

GUN_FIRE_DEG, MISSILE_FIRE_DEG = 15.0, 30.0
PUNCH_UNITS = 256.0
DODGE_UNITS, DODGE_DEG = 686.0, 45.0  # It backs away from plasma that it sees within these.


@compiled
def start_life(bot: Record, facing: complex) -> None:
    bot.enemy, bot.dodged, bot.reacted = NOBODY, NOBODY, False
    bot.aim, bot.side, bot.sway, bot.pain_tic = facing, 1.0, 1.0, 0
    bot.goal_item, bot.goal_tic, bot.course, bot.wary_tic = NOBODY, 0, facing, 0
    bot.probe_units = random.uniform(LEAST_PROBE_UNITS, MOST_PROBE_UNITS)


@compiled
def think(game: Record, cells: Records, seat: int) -> None:
    """Set a bot's command for this tic."""
    player = game.players[seat]
    bot, command = player.bot, player.command
    if bot.enemy != NOBODY and not game.players[bot.enemy].alive:
        bot.enemy = NOBODY
    if (game.tic + seat) % LOOK_EVERY_TICS == 0:
        _find_enemy(game, cells, seat)
        _find_plasma(game, cells, seat)
        routes.plan(game, cells, player)
    command.attack = bot.enemy != NOBODY and _fires(game, player)
    fighting = bot.enemy != NOBODY and not routes.makes_detour(game, player)
    if bot.dodged != NOBODY:
        bot.aim, legs = game.missiles[bot.dodged].place - player.place, _strafe(game, player, -1.0)
        if bot.enemy != NOBODY:
            _aim(game, player)
    elif fighting:
        units = rough_length(game.players[bot.enemy].place - player.place)
        legs = _strafe(game, player, 1.0 if units > FIGHT_UNITS[player.gun.weapon] else -1.0)
        _aim(game, player)
        routes.start_over(game, player)
        if player.gun.weapon > PISTOL:
            bot.wary_tic = game.tic + WARY_TICS
    else:
        bot.aim, legs = routes.heading(game, cells, player), 1 + 0j
        bot.reacted = bot.reacted and bot.enemy != NOBODY
    if _may_turn(game, player, fighting and bot.dodged == NOBODY):
        turn_deg = clamped(TURN_SHARE * _off_deg(player, bot.aim), -MAX_TURN_DEG, MAX_TURN_DEG)
        command.facing = direction_of(command.facing * vector(turn_deg))
    command.thrust, bot.last_place = command.facing * legs, player.place


@compiled
def _off_deg(player: Record, offset: complex) -> float:
    return bearing_of(offset * player.command.facing.conjugate())


@compiled
def _is_within(player: Record, place: complex, angle_deg: float) -> bool:
    offset = (place - player.place) * player.command.facing.conjugate()
    return bool(abs(offset.imag) < math.tan(math.radians(angle_deg)) * offset.real)


@compiled
def _find_enemy(game: Record, cells: Records, seat: int) -> None:
    player = game.players[seat]
    alert, nearest, nearest_units = player.bot.enemy != NOBODY, NOBODY, 1e9
    for number in range(game.rules.players):
        other = game.players[number]
        units = length(other.place - player.place)
        candidate = number != seat and other.alive and units < nearest_units
        noticed = candidate and (alert or _is_within(player, other.place, SCAN_DEG))
        if noticed and sees(game, cells, player, other.place, other.height + 40):
            nearest, nearest_units = number, units
    player.bot.enemy = nearest


@compiled
def _find_plasma(game: Record, cells: Records, seat: int) -> None:
    """It changes sides whenever the ball that it was dodging has gone."""
    player = game.players[seat]
    bot = player.bot
    if bot.dodged != NOBODY:
        if _fears(game, cells, seat, game.missiles[bot.dodged]):
            return
        bot.dodged, bot.side = NOBODY, -bot.side
    for number in range(MISSILES):
        if _fears(game, cells, seat, game.missiles[number]):
            bot.dodged = number
            return


@compiled
def _fears(game: Record, cells: Records, seat: int, missile: Record) -> bool:
    player = game.players[seat]
    return bool(
        missile.weapon == PLASMA_RIFLE
        and missile.owner != seat
        and length(missile.place - player.place) < DODGE_UNITS
        and _is_within(player, missile.place, DODGE_DEG)
        and sees(game, cells, player, missile.place, missile.height)
    )


@compiled
def _strafe(game: Record, player: Record, forward: float) -> complex:
    bot = player.bot
    stuck = length(player.place - bot.last_place) < STUCK_UNITS
    if game.tic >= bot.side_tic and (stuck or random.random() < SIDE_CHANGE_CHANCE):
        bot.side, bot.side_tic = -bot.side, game.tic + SIDE_KEPT_TICS
    return complex(forward, STRAFE * bot.side)


@compiled
def _fires(game: Record, player: Record) -> bool:
    """Pain holds its fire, and then it needs time to react again."""
    bot, weapon, skill = player.bot, player.gun.weapon, game.rules.bot_skill
    if bot.pain_tic - game.tic > MOST_PAIN_TICS * skill:
        bot.reacted = False
        return False
    if not bot.reacted and weapon != ROCKET_LAUNCHER and weapon != BFG:
        bot.ready_tic = game.tic + int(100 * (1 - skill)) // (2 + roll(3))
    bot.reacted, place = True, game.players[bot.enemy].place
    if game.tic < bot.ready_tic or (weapon == BFG and random.random() > skill / 2):
        return False
    if weapon == FIST:
        return length(place - player.place) < PUNCH_UNITS
    return _is_within(player, place, MISSILE_FIRE_DEG if SPEED[weapon] else GUN_FIRE_DEG)


@compiled
def _aim(game: Record, player: Record) -> None:
    bot, weapon, enemy = player.bot, player.gun.weapon, game.players[player.bot.enemy]
    bot.aim = enemy.place - player.place
    units = max(length(bot.aim), 1.0)
    player.command.slope = (enemy.height - player.height) / units
    if not bot.reacted or game.tic < bot.ready_tic or weapon in (FIST, BFG):
        return
    if SPEED[weapon]:
        bot.aim += enemy.velocity * (MISSILE_LEAD * units / SPEED[weapon])
        return
    bot.aim *= vector(bot.sway * SWAY_DEG)
    if abs(_off_deg(player, bot.aim)) < SWAY_REACHED_DEG:
        bot.sway = -bot.sway


@compiled
def _may_turn(game: Record, player: Record, fighting: bool) -> bool:
    bot, weapon = player.bot, player.gun.weapon
    if weapon == ROCKET_LAUNCHER and bot.dodged == NOBODY:
        return bool(game.tic == bot.goal_tic)  # This is the one tic in which it has no goal.
    if bot.enemy == NOBODY:
        return abs(_off_deg(player, bot.aim)) >= CONTENT_DEG
    has_gun = weapon != FIST and not SPEED[weapon]
    return not (
        fighting and has_gun and _is_within(player, game.players[bot.enemy].place, FROZEN_DEG)
    )
