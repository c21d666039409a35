"""What lies in the line of a shot. The players are the first targets, and the barrels the rest."""

import math

from combobot_training.ace.sandbox.compiling import compiled
from combobot_training.ace.sandbox.state import NOBODY, PLAYERS, RADIUS_UNITS, Record, Records
from combobot_training.ace.sandbox.world.rays import sees

BARREL_RADIUS_UNITS = 10.0
BARREL_HEIGHT_UNITS = 42.0
BARREL_LEVEL_UNITS = 32.0  # A shot passes a barrel that stands this much higher or lower.


@compiled
def place_of(game: Record, target: int) -> complex:
    if target < PLAYERS:
        return complex(game.players[target].place)
    return complex(game.level.barrels[target - PLAYERS].place)


@compiled
def height_of(game: Record, target: int) -> float:
    if target < PLAYERS:
        return float(game.players[target].height)
    return float(game.level.barrels[target - PLAYERS].height)


@compiled
def in_sight(game: Record, cells: Records, seat: int, way: complex, half_angle_deg: float) -> int:
    """A bit for each target that can be seen within this angle of a direction."""
    player, targets, widening = game.players[seat], 0, math.tan(math.radians(half_angle_deg))
    for target in range(PLAYERS + game.level.barrel_count):
        if target < PLAYERS:
            there = game.players[target].alive
        else:
            barrel = game.level.barrels[target - PLAYERS]
            there = barrel.health > 0 and abs(barrel.height - player.height) < BARREL_LEVEL_UNITS
        if there:
            place = place_of(game, target)
            offset = (place - player.place) * way.conjugate()
            within = abs(offset.imag) < widening * offset.real + 1.5 * RADIUS_UNITS
            ahead = within and offset.real > 0
            if ahead and sees(game, cells, player, place, height_of(game, target) + 40):
                targets |= 1 << target
    return targets


@compiled
def in_line(game: Record, seat: int, way: complex, reach_units: float, targets: int) -> int:
    """The nearest that a bullet would hit, of the targets that `in_sight` has found."""
    player, nearest, target = game.players[seat], NOBODY, 0
    widening = abs(way.real) + abs(way.imag)  # A body is a square.
    while targets >> target:
        if targets >> target & 1:
            offset = (place_of(game, target) - player.place) * way.conjugate()
            radius_units = RADIUS_UNITS if target < PLAYERS else BARREL_RADIUS_UNITS
            if 0 < offset.real < reach_units and abs(offset.imag) < widening * radius_units:
                nearest, reach_units = target, offset.real
        target += 1
    return nearest


@compiled
def apart_units(offset: complex, radius_units: float) -> float:
    """From a point to the side of a square body."""
    return max(0.0, max(abs(offset.real), abs(offset.imag)) - radius_units)
