"""Being hurt by shots, floors and the blasts of rockets and barrels, and who gets the frag."""

import math

from combobot.agent.memory.hazards import BURN_EVERY_TICS
from combobot.world.geometry import direction_of
from combobot.world.observation import SPAWN_FREEZE_TICS, TICS_PER_SECOND
from combobot_training.ace.sandbox.compiling import compiled
from combobot_training.ace.sandbox.state import (
    DAMAGE,
    DEAD_S,
    DEATHS,
    FRAGS,
    HEIGHT_UNITS,
    PLAYERS,
    RADIUS_UNITS,
    SELF_DAMAGE,
    SUICIDES,
    Record,
    Records,
)
from combobot_training.ace.sandbox.world.aiming import BARREL_RADIUS_UNITS, apart_units
from combobot_training.ace.sandbox.world.rays import EYE_UNITS, body_cell, is_open, sees

KNOCK_BACK = 0.125  # In units a tic, for each point of damage.
SHORTEST_DEATH_TICS = 2
MOST_PAIN_TICS = 100
BARREL_FUSE_TICS = 14
BLAST_UNITS = 128.0
ROCKET_PUSH = 0.005  # In units a tic for each point, on top of the knock-back of any damage.
# That push is also upwards, by this share for each unit that the body's middle is above the burst.
OWN_LIFT_SHARE, LIFT_SHARE = 0.8, 0.5


@compiled
def is_protected(game: Record, player: Record) -> bool:
    return bool(game.tic - player.spawn_tic < game.rules.protected_tics)


@compiled
def strike(game: Record, target: int, attacker_seat: int, points: int, push: complex) -> None:
    """Hurt a player or a barrel, as `aiming` numbers them. The engine counts hits on both."""
    if target < PLAYERS:
        hurt(game, target, attacker_seat, points, push)
        return
    barrel, attacker = game.level.barrels[target - PLAYERS], game.players[attacker_seat]
    if barrel.health > 0:
        barrel.health -= points
        attacker.damage_dealt += points
        attacker.hits += 1
        if barrel.health <= 0:
            barrel.burst_tic, barrel.owner = game.tic + BARREL_FUSE_TICS, attacker_seat
            game.level.last_burst_tic = barrel.burst_tic


@compiled
def hurt(game: Record, victim_seat: int, attacker_seat: int, points: int, push: complex) -> None:
    victim, attacker = game.players[victim_seat], game.players[attacker_seat]
    if victim.alive and push != 0:
        victim.velocity += KNOCK_BACK * points * direction_of(push)
    if not victim.alive or is_protected(game, victim):
        return
    saved = min(int(points * victim.armor_share), victim.armor)
    victim.armor -= saved
    event = SELF_DAMAGE if victim_seat == attacker_seat else DAMAGE
    attacker.events[event] += min(points - saved, victim.health)
    victim.health -= points - saved
    victim.damage_taken += points - saved
    victim.hits_taken += 1
    if victim_seat != attacker_seat:
        attacker.damage_dealt += points - saved
        attacker.hits += 1
    victim.frozen_tic = 0  # Pain ends the wait after a teleport.
    pain_tics = min(max(victim.bot.pain_tic - game.tic, 0) + points - saved, MOST_PAIN_TICS)
    victim.bot.pain_tic = game.tic + pain_tics
    if victim.health > 0:
        return
    dead_tics = max(game.rules.respawn_delay_tics, SHORTEST_DEATH_TICS)
    victim.alive, victim.spawn_tic = False, game.tic + dead_tics
    victim.deaths += 1
    victim.events[DEATHS] += 1
    victim.events[DEAD_S] += (dead_tics + SPAWN_FREEZE_TICS) / TICS_PER_SECOND
    attacker.frags += -1 if victim_seat == attacker_seat else 1
    attacker.events[SUICIDES if victim_seat == attacker_seat else FRAGS] += 1


@compiled
def burn(game: Record, cells: Records, seat: int) -> None:
    if game.tic % BURN_EVERY_TICS:
        return
    player = game.players[seat]
    cell = body_cell(game, cells, player.place)
    if cell.burn and player.height <= cell.floor and not is_protected(game, player):
        hurt(game, seat, seat, int(cell.burn), 0j)


@compiled
def burst_rocket(game: Record, cells: Records, rocket: Record) -> None:
    for seat in range(game.rules.players):
        other = game.players[seat]
        offset, below_units = other.place - rocket.place, other.height - rocket.height
        middle_units = below_units + HEIGHT_UNITS / 2
        gap_units = max(0.0, abs(middle_units) - HEIGHT_UNITS / 2)
        points = int(BLAST_UNITS - math.hypot(apart_units(offset, RADIUS_UNITS), gap_units))
        if points > 0 and other.alive and sees(game, cells, other, rocket.place, rocket.height + 8):
            strike(game, seat, rocket.owner, points, direction_of(offset))
            share = OWN_LIFT_SHARE if seat == rocket.owner else LIFT_SHARE
            other.velocity += ROCKET_PUSH * points * direction_of(offset)
            other.fall_speed -= ROCKET_PUSH * points * share * middle_units
    _reach_barrels(game, cells, rocket)


@compiled
def burst_barrels(game: Record, cells: Records) -> None:
    """A barrel's blast takes no account of heights, and throws nobody upwards."""
    if game.tic > game.level.last_burst_tic:
        return
    for number in range(game.level.barrel_count):
        barrel = game.level.barrels[number]
        if barrel.burst_tic != game.tic:
            continue
        for seat in range(game.rules.players):
            other = game.players[seat]
            offset = other.place - barrel.place
            points = int(BLAST_UNITS - apart_units(offset, RADIUS_UNITS))
            if points > 0 and sees(game, cells, other, barrel.place, barrel.height + 8):
                strike(game, seat, barrel.owner, points, direction_of(offset))
        _reach_barrels(game, cells, barrel)


@compiled
def _reach_barrels(game: Record, cells: Records, source: Record) -> None:
    """The source is a rocket or a barrel."""
    for number in range(game.level.barrel_count):
        barrel = game.level.barrels[number]
        points = int(BLAST_UNITS - apart_units(barrel.place - source.place, BARREL_RADIUS_UNITS))
        near, top = points > 0 and barrel.health > 0, barrel.height + EYE_UNITS
        if near and is_open(game, cells, barrel.place, top, source.place, source.height + 8):
            strike(game, PLAYERS + number, source.owner, points, 0j)
