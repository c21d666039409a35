"""One tic of the world, and where and how a life starts."""

import random

from combobot.world.weapons import FIST, PISTOL, ROCKET_LAUNCHER
from combobot_training.ace.sandbox.compiling import compiled, rough_length
from combobot_training.ace.sandbox.state import FAR_AWAY, MISSILES, NOBODY, Record, Records
from combobot_training.ace.sandbox.world import damage, weapons
from combobot_training.ace.sandbox.world.movement import move
from combobot_training.ace.sandbox.world.pickups import pick_up
from combobot_training.ace.sandbox.world.rays import body_cell


@compiled
def play_commands(game: Record, cells: Records) -> None:
    """As in the engine, all shots leave before anyone moves."""
    for seat in range(game.rules.players):
        game.players[seat].turned = 1 + 0j
        if game.players[seat].alive:
            weapons.work_gun(game, cells, seat)
    for seat in range(game.rules.players):
        if game.players[seat].alive:
            move(game, cells, seat)
            pick_up(game, cells, game.players[seat])
            damage.burn(game, cells, seat)
    for number in range(MISSILES):
        if game.missiles[number].weapon:
            weapons.fly(game, cells, game.missiles[number])
    damage.burst_barrels(game, cells)


@compiled
def spawn(game: Record, cells: Records, seat: int) -> None:
    player, level = game.players[seat], game.level
    start = _farthest_start(game)
    player.place, player.velocity = level.spawn_places[start], 0j
    player.height = body_cell(game, cells, player.place).floor
    player.alive, player.spawn_tic, player.health = True, game.tic, 100
    player.armor, player.fall_speed = 0, 0.0
    player.airborne, player.jump_tics, player.has_chainsaw = False, 0, False
    player.turned, player.frozen_tic = 1 + 0j, 0
    player.held[:], player.ammo[:] = False, 0
    weapon = ROCKET_LAUNCHER if game.rules.rockets_only else PISTOL
    player.held[FIST], player.held[weapon] = not game.rules.rockets_only, True
    player.ammo[weapons.AMMO_TYPE[weapon]] = 15 if game.rules.rockets_only else 50
    gun = player.gun
    gun.weapon, gun.next_weapon = weapon, weapon
    gun.phase, gun.phase_tics = weapons.RAISING, weapons.SWITCH_TICS
    stand_still(player.command, level.spawn_facings[start])


@compiled
def _farthest_start(game: Record) -> int:
    """A spectating host counts as a player who stays on its own start."""
    level, best, best_units = game.level, 0, -1.0
    for start in range(level.spawn_count):
        place, units = level.spawn_places[start], FAR_AWAY
        if game.rules.host_start != NOBODY:
            units = rough_length(level.spawn_places[game.rules.host_start] - place)
        for seat in range(game.rules.players):
            if game.players[seat].alive:
                units = min(units, rough_length(game.players[seat].place - place))
        units += random.random()  # The first player's start is drawn by chance.
        if units > best_units:
            best, best_units = start, units
    return best


@compiled
def stand_still(command: Record, view: complex) -> None:
    command.facing, command.thrust, command.attack, command.weapon = view, 0j, False, 0
    command.jump = False
