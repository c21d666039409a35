"""Doom's weapons."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from combobot.world import kinds
from combobot.world.observation import SLOTS, Status

USUAL_RANGE_UNITS = 330.0
RAISE_TICS = 16  # Lowering a weapon takes as long.


@dataclass(frozen=True)
class Weapon:
    slot: int
    rounds: int  # A shot uses this much ammunition.
    ranges_units: tuple[float, ...]
    # The worth at each of those ranges is in proportion to the frags it brings.
    worths: tuple[float, ...]
    best_units: float  # This is the range to fight at.
    reach_units: float  # Beyond this range, a shot is a waste.
    speed: float = 0.0  # Its missile flies this many units a tic. With 0, it fires instant bullets.
    windup_tics: int = 3  # The shot leaves this long after the trigger is pulled.
    reload_tics: int = 0  # This is the time from one shot to the next, given only where it is long.
    sure_units: float = math.inf  # Beyond this range, waiting for a nearer shot is worth more.

    def worth(self, range_units: float) -> float:
        return float(np.interp(range_units, self.ranges_units, self.worths))

    @cached_property
    def usual_worth(self) -> float:
        return self.worth(USUAL_RANGE_UNITS)

    def loaded(self, status: Status) -> bool:
        return status.stocks[SLOTS.index(self.slot)] >= self.rounds


WEAPON_STATS = {
    "fist": Weapon(1, 0, (60, 100), (12, 1), 0, 100),
    "pistol": Weapon(2, 1, (0, 1000), (20, 14), 220, 1400),
    "shotgun": Weapon(3, 1, (300, 600, 1000), (70, 38, 20), 160, 1100, reload_tics=37),
    "super_shotgun": Weapon(
        3, 2, (200, 400, 700, 1000), (150, 65, 28, 15), 100, 1000, reload_tics=51, sure_units=340
    ),
    "chaingun": Weapon(4, 1, (0, 1000), (105, 80), 550, 1600),
    "rocket_launcher": Weapon(5, 1, (110, 200, 450, 1000), (0, 65, 52, 20), 300, 720, 20, 8),
    "plasma_rifle": Weapon(6, 1, (200, 400, 700, 1000), (90, 42, 25, 15), 130, 750, 25, 0),
    "bfg": Weapon(7, 40, (600, 1000), (120, 60), 280, 1000, 25, 30),
}

# Compilable code has no strings. There a weapon is its number in this list, and so is a thing.
WEAPONS = tuple(WEAPON_STATS)
THING_KINDS = (*WEAPONS, kinds.HEALTH, kinds.ARMOR, kinds.AMMO, kinds.BONUS, *kinds.MISSILES)
FIST, PISTOL, SHOTGUN, SUPER_SHOTGUN, CHAINGUN, ROCKET_LAUNCHER, PLASMA_RIFLE, BFG = range(8)
HEALTH, ARMOR, AMMO, BONUS, ROCKET, PLASMA = range(len(WEAPONS), len(THING_KINDS))
WEAPON_COUNT = len(WEAPONS)
WEAPON_SLOTS = tuple(weapon.slot for weapon in WEAPON_STATS.values())
WEAPON_ROUNDS = tuple(weapon.rounds for weapon in WEAPON_STATS.values())
WEAPON_SPEEDS = tuple(float(weapon.speed) for weapon in WEAPON_STATS.values())
WEAPON_RELOADS = tuple(weapon.reload_tics for weapon in WEAPON_STATS.values())
