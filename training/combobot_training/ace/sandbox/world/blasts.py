"""The blasts of rockets and barrels."""

import math

from combobot_training.ace.sandbox.compiling import compiled, unit
from combobot_training.ace.sandbox.state import HEIGHT_UNITS, PLAYERS, RADIUS_UNITS, Record, Records
from combobot_training.ace.sandbox.world.aiming import BARREL_RADIUS_UNITS, apart_units
from combobot_training.ace.sandbox.world.damage import strike
from combobot_training.ace.sandbox.world.rays import EYE_UNITS, is_open, sees

BLAST_UNITS = 128.0
ROCKET_PUSH = 0.005  # In units a tic for each point, on top of the knock-back of any damage.
# That push is also upwards, by this share for each unit that the body's middle is above the burst.
OWN_LIFT_SHARE, LIFT_SHARE = 0.8, 0.5


@compiled
def burst_rocket(game: Record, cells: Records, rocket: Record) -> None:
    for seat in range(game.rules.players):
        other = game.players[seat]
        offset, below_units = other.place - rocket.place, other.height - rocket.height
        middle_units = below_units + HEIGHT_UNITS / 2
        gap_units = max(0.0, abs(middle_units) - HEIGHT_UNITS / 2)
        points = int(BLAST_UNITS - math.hypot(apart_units(offset, RADIUS_UNITS), gap_units))
        if points > 0 and other.alive and sees(game, cells, other, rocket.place, rocket.height + 8):
            strike(game, seat, rocket.owner, points, unit(offset))
            share = OWN_LIFT_SHARE if seat == rocket.owner else LIFT_SHARE
            other.velocity += ROCKET_PUSH * points * unit(offset)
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
                strike(game, seat, barrel.owner, points, unit(offset))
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
