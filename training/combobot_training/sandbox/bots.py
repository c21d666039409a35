"""An imitation of the engine's built-in bots.

They see at any range, strafe round the nearest enemy, and turn slowly. With no enemy they head for
a pickup that they see, or for anything on the map, without a plan of the way.
"""

import cmath
import math
import random

import numpy as np

from combobot.agent.policy.ace.features import PISTOL, ROCKET_LAUNCHER
from combobot_training.sandbox.compiling import compiled, length, roll, rotation, unit
from combobot_training.sandbox.damage import MOST_PAIN_TICS
from combobot_training.sandbox.pickups import is_wanted
from combobot_training.sandbox.rays import sees, walk_units
from combobot_training.sandbox.state import NOBODY, Record, Records
from combobot_training.sandbox.weapons import SPEED

THINK_EVERY_TICS = 4
FIGHT_UNITS = np.array((0, 380, 366, 230, 412, 280, 412, 150))  # The range kept with each weapon.
STRAFE = 0.8
SIDE_CHANGE_CHANCE = 1 / 30
SCAN_COSINE = 0.5  # Without an enemy, a bot notices only what lies within 60 degrees.
FIRE_COSINE = math.cos(math.radians(15))
MAX_TURN_DEG = 15.0
TRACKING_TURN_DEG = 3.0  # With a gun that fires bullets, once it roughly faces its enemy.
TRACKING_DEG = 32.0
LATE_TICS = 2.0  # A bot aims at where its enemy was this long ago.
MISSILE_LEAD = 2.0  # The engine's bots lead their missiles twice as far as they should.
WORST_AIM_DEG = 30.0
SLOWEST_REACTION_TICS = 25
GRUDGE_TICS = 70
WAITING_CHANCE = 0.5  # That it stands and waits for so long when its enemy goes out of sight.
GOAL_TICS = 140
DETOUR_UNITS = 135.0  # In a fight, only a pickup this near is fetched, unless the bot is unarmed.
SAFE_ROCKET_UNITS = 140.0
# A bot with a rocket launcher turns only for this long before it gives a goal up, and so it often
# pushes against a wall.
LAUNCHER_TURN_TICS = 6
PROBE_UNITS = 40.0
ITEMS_SCANNED = 12


@compiled
def think(game: Record, cells: Records, seat: int) -> None:
    """Set a bot's command for this tic."""
    player = game.players[seat]
    bot, command = player.bot, player.command
    if (game.tic + seat) % THINK_EVERY_TICS == 0:
        _find_enemy(game, cells, seat)
        _find_goal(game, cells, seat)
        if not bot.sees_enemy or _makes_detour(player):
            _find_course(game, cells, player)
    fighting, facing = bot.sees_enemy and game.players[bot.enemy].alive, command.facing
    command.attack = fighting and _fires(game, player)
    if fighting and not _makes_detour(player):
        _fight(game, player)
    elif bot.goal_item == NOBODY and game.tic - bot.enemy_tic < GRUDGE_TICS and bot.waits:
        command.thrust = 0j
    else:
        _turn(command, bot.course, MAX_TURN_DEG)
        command.thrust = command.facing
    if not fighting:
        bot.roam_tic = bot.goal_tic
    if player.gun.weapon == ROCKET_LAUNCHER and game.tic < bot.roam_tic - LAUNCHER_TURN_TICS:
        command.thrust *= facing * command.facing.conjugate()
        command.facing = facing
    bot.last_place = player.place


@compiled
def _find_enemy(game: Record, cells: Records, seat: int) -> None:
    player = game.players[seat]
    bot, nearest, nearest_units = player.bot, NOBODY, 1e9
    alert = game.tic - bot.enemy_tic < GRUDGE_TICS
    for number in range(game.rules.players):
        other = game.players[number]
        offset = other.place - player.place
        units = length(offset)
        ahead = (offset * player.command.facing.conjugate()).real > SCAN_COSINE * units
        candidate = number != seat and other.alive and units < nearest_units and (ahead or alert)
        if candidate and sees(game, cells, player, other.place, other.height + 40):
            nearest, nearest_units = number, units
    if nearest != NOBODY:
        if not bot.sees_enemy:
            bot.waits = random.random() < WAITING_CHANCE
            bot.ready_tic = game.tic + int(SLOWEST_REACTION_TICS * (1 - game.rules.bot_skill))
        bot.enemy, bot.enemy_tic = nearest, game.tic
    bot.sees_enemy = nearest != NOBODY


@compiled
def _find_goal(game: Record, cells: Records, seat: int) -> None:
    player, level = game.players[seat], game.level
    bot = player.bot
    if bot.goal_item != NOBODY:
        if game.tic < bot.goal_tic and is_wanted(game, player, level.items[bot.goal_item]):
            return
        bot.goal_item, bot.goal_tic = NOBODY, 0
    for _ in range(min(ITEMS_SCANNED, level.item_count)):
        number = roll(level.item_count) - 1
        item = level.items[number]
        ahead = (item.place - player.place) * player.command.facing.conjugate()
        noticed = ahead.real > abs(ahead.imag) and is_wanted(game, player, item)
        if noticed and sees(game, cells, player, item.place, item.height + 16):
            bot.goal, bot.goal_item, bot.goal_tic = item.place, number, game.tic + GOAL_TICS
            return
    if game.tic >= bot.goal_tic or length(bot.goal - player.place) < PROBE_UNITS:
        bot.goal, bot.goal_tic = (
            game.players[roll(game.rules.players) - 1].place,
            game.tic + GOAL_TICS,
        )
        if level.item_count and random.random() < 0.5:
            bot.goal = level.items[roll(level.item_count) - 1].place


@compiled
def _makes_detour(player: Record) -> bool:
    bot = player.bot
    near = length(bot.goal - player.place) < DETOUR_UNITS or player.gun.weapon <= PISTOL
    return bool(bot.goal_item != NOBODY and near and bot.course_tic == 0)


@compiled
def _find_course(game: Record, cells: Records, player: Record) -> None:
    """Go straight to the goal if that way is free, and else wander in eight directions."""
    bot = player.bot
    way, units = unit(bot.goal - player.place), min(length(bot.goal - player.place), 600.0)
    if walk_units(game, cells, player.place, way, units) >= units - PROBE_UNITS / 2:
        bot.course, bot.course_tic = way, 0
        return
    free = walk_units(game, cells, player.place, bot.course, PROBE_UNITS) >= PROBE_UNITS
    if free and game.tic < bot.course_tic:
        return
    first, side = round(math.degrees(cmath.phase(way)) / 45), 2 * roll(2) - 3
    bot.course_tic, back = game.tic + roll(60), -bot.course
    for turn in (0, 1, -1, 2, -2, 3, -3, 4):
        course = rotation(45.0 * (first + side * turn))
        reverses = (course * back.conjugate()).real > 0.9
        if (
            not reverses
            and walk_units(game, cells, player.place, course, PROBE_UNITS) >= PROBE_UNITS
        ):
            bot.course = course
            return
    bot.course = back


@compiled
def _fires(game: Record, player: Record) -> bool:
    offset = game.players[player.bot.enemy].place - player.place
    facing = (unit(offset) * player.command.facing.conjugate()).real > FIRE_COSINE
    unsafe = player.gun.weapon == ROCKET_LAUNCHER and length(offset) < SAFE_ROCKET_UNITS
    stunned = player.bot.pain_tic - game.tic > MOST_PAIN_TICS * game.rules.bot_skill
    return bool(facing and not unsafe and not stunned and game.tic >= player.bot.ready_tic)


@compiled
def _fight(game: Record, player: Record) -> None:
    bot, command, weapon = player.bot, player.command, player.gun.weapon
    enemy = game.players[bot.enemy]
    offset = enemy.place - player.place - LATE_TICS * (enemy.velocity - player.velocity)
    units = max(length(offset), 1.0)
    if length(player.place - bot.last_place) < 1 or random.random() < SIDE_CHANGE_CHANCE:
        bot.side = -bot.side
    if SPEED[weapon]:
        lead_tics = MISSILE_LEAD * units / SPEED[weapon]
        _turn(command, offset + enemy.velocity * lead_tics, MAX_TURN_DEG)
    else:  # A poor shot's aim sways from one side of its enemy to the other.
        aim = offset * rotation(bot.sway * WORST_AIM_DEG * (1 - game.rules.bot_skill))
        off_deg = abs(math.degrees(cmath.phase(aim * command.facing.conjugate())))
        if off_deg < 4:
            bot.sway = -bot.sway
        _turn(command, aim, TRACKING_TURN_DEG if off_deg < TRACKING_DEG else MAX_TURN_DEG)
    command.slope = (enemy.height - player.height) / units
    forward = 1.0 if units > FIGHT_UNITS[weapon] else -1.0
    command.thrust = command.facing * complex(forward, STRAFE * bot.side)


@compiled
def _turn(command: Record, way: complex, most_deg: float) -> None:
    """A bot makes a third of the turn in each tic."""
    turn_deg = math.degrees(cmath.phase(way * command.facing.conjugate())) / 3
    command.facing = unit(command.facing * rotation(min(max(turn_deg, -most_deg), most_deg)))
