"""Doom's weapons: their timing, bullets and missiles."""

import math

import numpy as np

from combobot.agent.shooting.aim import AUTO_AIM_DEG
from combobot.world.geometry import vector
from combobot.world.weapons import (
    BFG,
    CHAINGUN,
    FIST,
    PISTOL,
    PLASMA_RIFLE,
    ROCKET_LAUNCHER,
    SHOTGUN,
    SUPER_SHOTGUN,
    WEAPON_ROUNDS,
    WEAPON_SPEEDS,
)
from combobot_training.ace.sandbox.compiling import compiled, length, roll, spread
from combobot_training.ace.sandbox.state import (
    HEIGHT_UNITS,
    MISSILES,
    NOBODY,
    PILLAR,
    PLAYERS,
    RADIUS_UNITS,
    Record,
    Records,
)
from combobot_training.ace.sandbox.world.aiming import (
    BARREL_HEIGHT_UNITS,
    BARREL_RADIUS_UNITS,
    apart_units,
    height_of,
    in_line,
    in_sight,
    place_of,
)
from combobot_training.ace.sandbox.world.damage import burst_rocket, strike
from combobot_training.ace.sandbox.world.rays import body_cell, flight_units, sight_cell

NO_AMMO, BULLETS, SHELLS, ROCKETS, CELLS = range(5)

# Each row is a weapon, in the order of `WEAPON_STATS`. A held trigger repeats after the cycle,
# and a released one leaves the weapon ready after the recovery too.
AMMO_TYPE, WINDUP_TICS, CYCLE_TICS, RECOVERY_TICS, PELLETS, DICE = np.array(
    [
        (NO_AMMO, 4, 17, 5, 1, 0),
        (BULLETS, 4, 14, 5, 1, 0),
        (SHELLS, 3, 37, 7, 7, 0),
        (SHELLS, 3, 51, 6, 20, 0),  # A later pull has a second chance at tic 57.
        (BULLETS, 0, 8, 0, 1, 0),
        (ROCKETS, 8, 20, 0, 0, 20),
        (CELLS, 0, 3, 20, 0, 5),
        (CELLS, 30, 40, 20, 0, 100),
    ]
).T.copy()
ROUNDS, SPEED = np.array(WEAPON_ROUNDS), np.array(WEAPON_SPEEDS)
SAW_CYCLE_TICS = 4  # A chainsaw takes the fist's place, and cuts with no windup or recovery.
# An empty weapon is changed for the first of these that is loaded.
PREFERRED = (PLASMA_RIFLE, SUPER_SHOTGUN, CHAINGUN, SHOTGUN, PISTOL, ROCKET_LAUNCHER, BFG)

READY, FIRING, RECOVERING, LOWERING, RAISING = range(5)
SWITCH_TICS = 15  # To lower a weapon, and as long again to raise one.

SPREAD_DEG = 5.6
SUPER_SPREAD_DEG = 11.2
SUPER_RISE = math.tan(math.radians(7.1))
FIST_UNITS = 64.0 + RADIUS_UNITS
BULLET_UNITS = 2048.0
CHEST_UNITS = 32.0
MUZZLE_UNITS = 36.0  # Auto-aim reckons its slope from this height.
AUTO_AIM_SLOPE = math.tan(math.radians(35))
MISSILE_RADIUS_UNITS = 12.0
MISSILE_EDGE_UNITS = 7.0  # This is less than the radius, since the grid thickens every wall.
PILLAR_HEIGHT_UNITS = 56.0  # Most are between 40 and 70 units high.
SPRAY_TICS = 16
SPRAY_RAYS = 40
SPRAY_UNITS = 1024.0


@compiled
def shots_left(player: Record, weapon: int) -> int:
    return int(player.ammo[AMMO_TYPE[weapon]] // ROUNDS[weapon]) if ROUNDS[weapon] else 1


@compiled
def is_sawing(player: Record) -> bool:
    return bool(player.has_chainsaw and player.gun.weapon == FIST)


@compiled
def work_gun(game: Record, cells: Records, seat: int) -> None:
    """One tic of the weapon in a player's hand."""
    player = game.players[seat]
    gun, command = player.gun, player.command
    if command.weapon and command.weapon != gun.weapon and player.held[command.weapon]:
        gun.next_weapon = command.weapon
    if gun.phase == RAISING and gun.next_weapon != gun.weapon:  # It sinks from where it has got to.
        gun.phase, gun.phase_tics = LOWERING, SWITCH_TICS - gun.phase_tics
    gun.phase_tics -= 1
    if gun.phase_tics <= 0:
        _next_phase(player)
    if gun.phase == FIRING and is_sawing(player):
        if gun.phase_tics == SAW_CYCLE_TICS:
            _fire_bullets(game, cells, seat)
    elif gun.phase == FIRING and shots_left(player, gun.weapon):
        tics = CYCLE_TICS[gun.weapon] - gun.phase_tics
        second_bullet = gun.weapon == CHAINGUN and tics == CYCLE_TICS[CHAINGUN] // 2
        if tics == WINDUP_TICS[gun.weapon] or second_bullet:
            player.ammo[AMMO_TYPE[gun.weapon]] -= ROUNDS[gun.weapon]
            if SPEED[gun.weapon]:
                _launch(game, cells, seat)
            else:
                _fire_bullets(game, cells, seat)


@compiled
def _next_phase(player: Record) -> None:
    gun = player.gun
    if gun.phase == LOWERING:
        gun.weapon, gun.phase, gun.phase_tics = gun.next_weapon, RAISING, SWITCH_TICS
        return
    if gun.next_weapon == gun.weapon and not shots_left(player, gun.weapon):
        gun.next_weapon = _best_loaded(player)
    changing = gun.next_weapon != gun.weapon
    if player.command.attack and not changing:
        gun.refires = gun.refires + 1 if gun.phase == FIRING else 0
        gun.phase = FIRING
        gun.phase_tics = SAW_CYCLE_TICS if is_sawing(player) else CYCLE_TICS[gun.weapon]
    elif gun.phase == FIRING and RECOVERY_TICS[gun.weapon] and not is_sawing(player):
        gun.phase, gun.phase_tics = RECOVERING, RECOVERY_TICS[gun.weapon]
    elif changing:
        gun.phase, gun.phase_tics = LOWERING, SWITCH_TICS
    else:
        gun.phase = READY


@compiled
def _best_loaded(player: Record) -> int:
    for weapon in PREFERRED:
        if player.held[weapon] and shots_left(player, weapon):
            return weapon
        if weapon == PISTOL and player.has_chainsaw:
            return FIST
    return FIST if player.held[FIST] else int(player.gun.weapon)


@compiled
def _fire_bullets(game: Record, cells: Records, seat: int) -> None:
    """Everyone aims at the right height, so only the super shotgun can miss high or low."""
    player = game.players[seat]
    weapon, view = player.gun.weapon, player.command.facing
    spread_deg = SUPER_SPREAD_DEG if weapon == SUPER_SHOTGUN else SPREAD_DEG
    if weapon in (PISTOL, CHAINGUN) and not player.gun.refires:
        spread_deg = 0.0
    targets = in_sight(game, cells, seat, view, spread_deg)
    for _ in range(PELLETS[weapon] if targets else 0):
        way = view * vector(spread_deg * spread())
        hit = in_line(game, seat, way, FIST_UNITS if weapon == FIST else BULLET_UNITS, targets)
        if hit == NOBODY:
            continue
        rise_units = SUPER_RISE * spread() * length(place_of(game, hit) - player.place)
        if weapon != SUPER_SHOTGUN or abs(rise_units) < HEIGHT_UNITS / 2:
            points = 2 * roll(10) if weapon == FIST else 5 * roll(3)
            strike(game, hit, seat, points, 0j if is_sawing(player) else way)


@compiled
def _launch(game: Record, cells: Records, seat: int) -> None:
    player = game.players[seat]
    way, slope = player.command.facing, player.command.slope
    if game.rules.auto_aim:  # The engine tries straight ahead, and then a little to each side.
        targets, slope = in_sight(game, cells, seat, way, AUTO_AIM_DEG), 0.0
        for angle_deg in (0.0, -AUTO_AIM_DEG, AUTO_AIM_DEG):
            hit = in_line(game, seat, way * vector(angle_deg), SPRAY_UNITS, targets)
            if hit == NOBODY:
                continue
            rise_units = height_of(game, hit) + HEIGHT_UNITS / 2 - player.height - MUZZLE_UNITS
            units = length(place_of(game, hit) - player.place)
            if abs(rise_units) - HEIGHT_UNITS / 2 < AUTO_AIM_SLOPE * units:
                way, slope = way * vector(angle_deg), rise_units / units
                break
    for number in range(MISSILES):
        missile = game.missiles[number]
        if not missile.weapon:
            missile.weapon, missile.owner, missile.spray_tics = player.gun.weapon, seat, 0
            missile.place, missile.height = player.place, player.height + CHEST_UNITS
            missile.way, missile.slope = way, slope
            return


@compiled
def fly(game: Record, cells: Records, missile: Record) -> None:
    """One tic of a missile."""
    if missile.spray_tics:
        missile.spray_tics -= 1
        if not missile.spray_tics:
            _spray(game, cells, missile)
            missile.weapon = 0
        return
    speed = float(SPEED[missile.weapon])
    units = speed + 1
    for side in (-1j, 1j):  # A missile is wide enough to clip a corner that we can see past.
        edge = missile.place + side * MISSILE_EDGE_UNITS * missile.way
        units = flight_units(game, cells, edge, missile.height, missile.way, missile.slope, units)
    stopped = units <= speed
    stride = missile.way * (max(0.0, units - MISSILE_RADIUS_UNITS) if stopped else speed)
    missile.place += stride
    missile.height += missile.slope * length(stride)
    cell = body_cell(game, cells, missile.place)
    hit = _touched(game, cell, missile)
    if hit != NOBODY:
        strike(game, hit, missile.owner, DICE[missile.weapon] * roll(8), missile.way)
    if hit != NOBODY or _meets_pillar(game, cells, cell, missile):
        missile.place -= stride  # It bursts where it last fitted.
    elif not stopped:
        return
    if missile.weapon == ROCKET_LAUNCHER:
        floor = sight_cell(game, cells, missile.place).floor
        if missile.height < floor < missile.height + speed:  # Its last stride ended in the ground.
            missile.height = floor
        burst_rocket(game, cells, missile)
    if missile.weapon == BFG:
        missile.spray_tics = SPRAY_TICS
    else:
        missile.weapon = 0


@compiled
def _touched(game: Record, cell: Record, missile: Record) -> int:
    """The player or the barrel that a missile has reached, in this cell of the bodies' grid."""
    for seat in range(game.rules.players):
        other = game.players[seat]
        near = apart_units(other.place - missile.place, RADIUS_UNITS) < MISSILE_RADIUS_UNITS
        level = -8 < missile.height - other.height < HEIGHT_UNITS
        if near and level and other.alive and seat != missile.owner:
            return seat
    for number in range(game.level.barrel_count if cell.obstacle else 0):
        barrel = game.level.barrels[number]
        near = apart_units(barrel.place - missile.place, BARREL_RADIUS_UNITS) < MISSILE_RADIUS_UNITS
        if near and barrel.health > 0 and -8 < missile.height - barrel.height < BARREL_HEIGHT_UNITS:
            return PLAYERS + number
    return NOBODY


@compiled
def _meets_pillar(game: Record, cells: Records, cell: Record, missile: Record) -> bool:
    if cell.obstacle != PILLAR:
        return False
    return bool(missile.height < sight_cell(game, cells, missile.place).floor + PILLAR_HEIGHT_UNITS)


@compiled
def _spray(game: Record, cells: Records, missile: Record) -> None:
    """The BFG's rays leave its owner, in a quarter circle round the way that the ball flew."""
    targets = in_sight(game, cells, missile.owner, missile.way, 45.0)
    for ray in range(SPRAY_RAYS):
        way = missile.way * vector(90 * ray / SPRAY_RAYS - 45)
        hit = in_line(game, missile.owner, way, SPRAY_UNITS, targets)
        if hit != NOBODY:
            strike(game, hit, missile.owner, 50 + roll(35), way)
