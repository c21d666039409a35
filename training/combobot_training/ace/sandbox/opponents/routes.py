"""Where the engine's built-in bots go.

A bot heads for the first pickup in the map's list that it wants, whether it can see it or not, and
after a few seconds for the second. So bots gather in a few places. They have no plan of the way.
"""

import math

from combobot.world.geometry import direction_of, vector
from combobot.world.weapons import HEALTH, PISTOL
from combobot_training.ace.sandbox.compiling import compiled, length, roll
from combobot_training.ace.sandbox.state import CELL_UNITS, HEIGHT_UNITS, NOBODY, Record, Records
from combobot_training.ace.sandbox.world.pickups import ARMOR_GIVEN, HEALTH_GIVEN, KIND, would_take
from combobot_training.ace.sandbox.world.rays import admits, body_cell, is_shut, sight_cell

GOAL_TICS = 140
FULL_HEALTH = 100
# In a fight it fetches only a pickup this near, or health within the second range, unless it is
# unarmed.
DETOUR_UNITS, HEALTH_DETOUR_UNITS = 134.0, 534.0
HIGHEST_STEP_UNITS = 32.0  # It believes that it can climb this much.
LONGEST_COURSE_TICS = 60


@compiled
def plan(game: Record, cells: Records, player: Record) -> None:
    """Take a new goal if the old one has gone or has taken too long, and look at the way there."""
    bot = player.bot
    gone = bot.goal_item != NOBODY and game.level.items[bot.goal_item].back_tic > game.tic
    if gone or game.tic > bot.goal_tic:
        _choose_goal(game, player, bot.goal_item)
    bot.straight = _looks_reachable(game, cells, player.place, bot.goal)


@compiled
def start_over(game: Record, player: Record) -> None:
    """After a spawn and in a fight it has no goal, and so wants the first pickup again."""
    _choose_goal(game, player, NOBODY)


@compiled
def _choose_goal(game: Record, player: Record, given_up: int) -> None:
    bot, level = player.bot, game.level
    bot.goal_tic = game.tic + GOAL_TICS
    for number in range(level.item_count):
        if number != given_up and _wants(game, player, level.items[number]):
            bot.straight = bot.straight and number == bot.goal_item
            bot.goal, bot.goal_item = level.items[number].place, number
            return
    bot.goal, bot.goal_item = game.players[roll(game.rules.players) - 1].place, NOBODY


@compiled
def _wants(game: Record, player: Record, item: Record) -> bool:
    """It wants armour even if it cannot take it, and no health while it is unhurt."""
    if ARMOR_GIVEN[item.type]:
        return bool(item.back_tic <= game.tic and not item.decoy)
    healthy = HEALTH_GIVEN[item.type] and player.health >= FULL_HEALTH
    return not healthy and would_take(game, player, item)


@compiled
def makes_detour(game: Record, player: Record) -> bool:
    bot = player.bot
    if bot.goal_item == NOBODY or not bot.straight:
        return False
    heals = KIND[game.level.items[bot.goal_item].type] == HEALTH
    hurt = heals and player.health < FULL_HEALTH * game.rules.bot_skill
    near = length(bot.goal - player.place) < (HEALTH_DETOUR_UNITS if hurt else DETOUR_UNITS)
    return bool(near or player.gun.weapon <= PISTOL)


@compiled
def _looks_reachable(game: Record, cells: Records, start: complex, goal: complex) -> bool:
    """It judges by a thin line, and so may then slide along a wall."""
    way, limit_units = direction_of(goal - start), length(goal - start) - CELL_UNITS
    units, floor = CELL_UNITS, sight_cell(game, cells, start).floor
    while units < limit_units:
        cell = sight_cell(game, cells, start + way * units)
        low = cell.ceiling - cell.floor < HEIGHT_UNITS
        if low or cell.burn or cell.obstacle or cell.floor > floor + HIGHEST_STEP_UNITS:
            return False
        units, floor = units + CELL_UNITS * max(0.9, cell.clear_cells), cell.floor
    return True


@compiled
def heading(game: Record, cells: Records, player: Record) -> complex:
    """Straight to the goal if that looks possible, or else one of eight directions for a while."""
    bot = player.bot
    if bot.straight:
        return complex(bot.goal - player.place)
    if game.tic >= bot.course_tic or not _is_free(game, cells, player, bot.course):
        bot.course = _new_course(game, cells, player)
        bot.course_tic = game.tic + roll(LONGEST_COURSE_TICS)
    return complex(bot.course)


@compiled
def _new_course(game: Record, cells: Records, player: Record) -> complex:
    """It tries the diagonal to its goal, the two axes and its old course, and reverses last."""
    old, offset = player.bot.course, player.bot.goal - player.place
    across, along = math.copysign(1, offset.real) + 0j, 1j * math.copysign(1, offset.imag)
    if abs(offset.imag) > abs(offset.real) or roll(5) == 1:
        across, along = along, across
    for course in (direction_of(across + along), across, along, old):
        if length(course + old) > 0.1 and _is_free(game, cells, player, course):
            return complex(course)
    side = 2 * roll(2) - 3
    for eighth in range(8):
        course = vector(45.0 * side * eighth)
        if length(course + old) > 0.1 and _is_free(game, cells, player, course):
            return course
    return complex(-old)


@compiled
def _is_free(game: Record, cells: Records, player: Record, course: complex) -> bool:
    cell = body_cell(game, cells, player.place + player.bot.probe_units * course)
    return admits(game, cell, player.height) or is_shut(game, cell)
