"""Weapons, ammunition, health and armour. Weapons stay where they lie, and the rest come back."""

import numpy as np

from combobot.world.observation import TICS_PER_SECOND
from combobot.world.weapons import (
    AMMO,
    ARMOR,
    BFG,
    BONUS,
    CHAINGUN,
    FIST,
    HEALTH,
    PISTOL,
    PLASMA_RIFLE,
    ROCKET_LAUNCHER,
    SHOTGUN,
    SUPER_SHOTGUN,
)
from combobot_training.ace.sandbox.compiling import compiled
from combobot_training.ace.sandbox.state import HEIGHT_UNITS, NEW_WEAPONS, Record, Records
from combobot_training.ace.sandbox.world.rays import body_cell
from combobot_training.ace.sandbox.world.weapons import (
    AMMO_TYPE,
    BULLETS,
    CELLS,
    NO_AMMO,
    PREFERRED,
    ROCKETS,
    SHELLS,
    is_sawing,
    shots_left,
)

REACH_UNITS = 36.0
RETURN_TICS = 30 * TICS_PER_SECOND
BERSERK = 2023  # Whoever takes it, at any health, changes to the fist.
MAX_AMMO = np.array((0, 200, 50, 50, 300))

# An item's type is its row here. A row holds Doom's number for the thing, the kind that the
# detector takes it for, the ammunition that it gives, and its health and armour with their limit.
_TYPES = np.array(
    [
        (2001, SHOTGUN, SHELLS, 20, 0, 0, 0),
        (82, SUPER_SHOTGUN, SHELLS, 20, 0, 0, 0),
        (2002, CHAINGUN, BULLETS, 50, 0, 0, 0),
        (2003, ROCKET_LAUNCHER, ROCKETS, 5, 0, 0, 0),
        (2004, PLASMA_RIFLE, CELLS, 100, 0, 0, 0),
        (2006, BFG, CELLS, 100, 0, 0, 0),
        (2007, AMMO, BULLETS, 10, 0, 0, 0),
        (2048, AMMO, BULLETS, 50, 0, 0, 0),
        (2008, AMMO, SHELLS, 4, 0, 0, 0),
        (2049, AMMO, SHELLS, 20, 0, 0, 0),
        (2010, AMMO, ROCKETS, 1, 0, 0, 0),
        (2046, AMMO, ROCKETS, 5, 0, 0, 0),
        (2047, AMMO, CELLS, 20, 0, 0, 0),
        (17, AMMO, CELLS, 100, 0, 0, 0),
        (2011, HEALTH, NO_AMMO, 0, 10, 0, 100),
        (2012, HEALTH, NO_AMMO, 0, 25, 0, 100),
        (BERSERK, HEALTH, NO_AMMO, 0, 100, 0, 100),
        (2013, HEALTH, NO_AMMO, 0, 100, 0, 200),
        (83, HEALTH, NO_AMMO, 0, 200, 200, 200),
        (2014, BONUS, NO_AMMO, 0, 1, 0, 200),
        (2015, BONUS, NO_AMMO, 0, 0, 1, 200),
        (2018, ARMOR, NO_AMMO, 0, 0, 100, 100),
        (2019, ARMOR, NO_AMMO, 0, 0, 200, 200),
        (2005, FIST, NO_AMMO, 0, 0, 0, 0),  # This is the chainsaw.
    ]
)
DOOM_NUMBER, KIND, AMMO_GIVEN, ROUNDS_GIVEN, HEALTH_GIVEN, ARMOR_GIVEN, LIMIT = _TYPES.T.copy()


@compiled
def is_wanted(game: Record, player: Record, item: Record) -> bool:
    """Whether the item is worth going for. A chainsaw is not, since it replaces a gun in hand."""
    return bool(KIND[item.type] != FIST and would_take(game, player, item))


@compiled
def would_take(game: Record, player: Record, item: Record) -> bool:
    """Whether the item is there, and the player would take it on touching it."""
    type_ = item.type
    if item.back_tic > game.tic or item.decoy:
        return False
    if KIND[type_] == FIST:
        return not player.has_chainsaw
    if KIND[type_] < HEALTH:
        return not player.held[KIND[type_]]
    if KIND[type_] == AMMO:
        return bool(player.ammo[AMMO_GIVEN[type_]] < MAX_AMMO[AMMO_GIVEN[type_]])
    if DOOM_NUMBER[type_] == BERSERK:
        return True
    return bool((player.health if HEALTH_GIVEN[type_] else player.armor) < LIMIT[type_])


@compiled
def pick_up(game: Record, cells: Records, player: Record) -> None:
    if not body_cell(game, cells, player.place).near_item:
        return
    for number in range(game.level.item_count):
        item = game.level.items[number]
        offset = item.place - player.place
        touching = abs(offset.real) < REACH_UNITS and abs(offset.imag) < REACH_UNITS
        level = -32 <= item.height - player.height <= HEIGHT_UNITS
        if touching and level and would_take(game, player, item):
            _take(game, player, item)
        if touching and level and number == player.bot.goal_item:
            player.bot.goal_tic = game.tic  # It has arrived, even if the pickup stays.


@compiled
def _take(game: Record, player: Record, item: Record) -> None:
    type_, ammo = item.type, AMMO_GIVEN[item.type]
    was_empty = player.ammo[ammo] == 0
    player.ammo[ammo] = min(player.ammo[ammo] + ROUNDS_GIVEN[type_], MAX_AMMO[ammo])
    if KIND[type_] == FIST:
        player.has_chainsaw, player.held[FIST], player.gun.next_weapon = True, True, FIST
        return
    if KIND[type_] < HEALTH:
        player.held[KIND[type_]], player.gun.next_weapon = True, KIND[type_]
        player.events[NEW_WEAPONS] += 1
        return
    item.back_tic = game.tic + RETURN_TICS
    if KIND[type_] == AMMO and was_empty:
        _raise_reloaded(player, ammo)
    if DOOM_NUMBER[type_] == BERSERK and player.held[FIST]:
        player.gun.next_weapon = FIST
    if HEALTH_GIVEN[type_]:
        player.health = max(player.health, min(player.health + HEALTH_GIVEN[type_], LIMIT[type_]))
    if ARMOR_GIVEN[type_]:
        if KIND[type_] != BONUS or not player.armor:
            player.armor_share = 1 / 2 if ARMOR_GIVEN[type_] == 200 else 1 / 3
        player.armor = min(player.armor + ARMOR_GIVEN[type_], LIMIT[type_])


@compiled
def _raise_reloaded(player: Record, ammo: int) -> None:
    """The fist and the pistol make way for a better gun that was empty until now."""
    gun = player.gun
    if gun.weapon > PISTOL or gun.next_weapon != gun.weapon or is_sawing(player):
        return
    for weapon in PREFERRED:
        loaded = (
            AMMO_TYPE[weapon] == ammo and player.held[weapon] and shots_left(player, weapon) > 0
        )
        if loaded or weapon == gun.weapon:
            gun.next_weapon = weapon
            return
