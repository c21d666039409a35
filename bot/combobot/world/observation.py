"""What a fair player gets from the engine: the screen and its own status."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

TICS_PER_SECOND = 35
FRAME_HEIGHT = 180
FRAME_WIDTH = 320
SLOTS = range(1, 8)  # of weapons
MELEE_SLOT = 1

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


@dataclass(frozen=True, slots=True)
class Observation:
    tic: int
    frame: Frame
    status: Status
