"""What a fair player gets from the engine: the screen and its own status."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

TICS_PER_SECOND = 35
FRAME_HEIGHT = 180
FRAME_WIDTH = 320
SLOTS = range(1, 8)  # of weapons
MELEE_SLOT = 1
OWN_STEP_LAG_TICS = 2  # whatever the lag, a client shows our own movement after this long
SPAWN_FREEZE_TICS = 7  # for so long, the engine ignores a respawned player's turns and steps

Frame = NDArray[np.uint8]  # height x width x 3, RGB


@dataclass(frozen=True, slots=True)
class Status:
    """The variables that `+viz_nocheat 1` leaves. Counters run over the whole match."""

    health: int = 100
    weapon_slot: int = 2
    ammo: int = 50  # of the weapon in hand
    dead: bool = False
    frags: int = 0
    deaths: int = 0
    hits: int = 0
    armor: int = 0
    attack_ready: bool = True
    weapons: tuple[int, ...] = (1, 1, 0, 0, 0, 0, 0)  # how many we hold in each of SLOTS
    stocks: tuple[int, ...] = (0, 50, 0, 50, 0, 0, 0)  # the ammunition for each
    damage: int = 0  # that we have dealt


@dataclass(frozen=True, slots=True)
class Observation:
    tic: int
    frame: Frame
    status: Status
    sound: tuple[float, float] = (
        0.0,
        0.0,
    )  # this tic's loudness on the left and right, from 0 to 1
