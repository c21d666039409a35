"""What a fair player gets from the engine: the screen and its own status."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

TICS_PER_SECOND = 35
FRAME_HEIGHT = 180
FRAME_WIDTH = 320
# Far things lie near the horizon, so these rows of a frame can be had at twice its resolution.
BAND_HEIGHT = 64
BAND_TOP = (FRAME_HEIGHT - BAND_HEIGHT) // 2
FRAME_SHAPE = (FRAME_HEIGHT, FRAME_WIDTH, 3)
BAND_SHAPE = (2 * BAND_HEIGHT, 2 * FRAME_WIDTH, 3)
SLOTS = range(1, 8)  # These are the weapon slots.
MELEE_SLOT = 1
OWN_STEP_LAG_TICS = 2  # Whatever the lag, a client shows our own movement after this long.
SPAWN_FREEZE_TICS = 7  # The engine ignores a respawned player's turns and steps for this long.
PROTECTED_TICS = 105  # Under `+sv_respawnprotect 1`, a new life cannot be hurt for this long.

Frame = NDArray[np.uint8]  # A frame is height x width x 3, in RGB.
PerSlot = Annotated[tuple[int, ...], len(SLOTS)]


@dataclass(frozen=True, slots=True)
class Rendering:
    """How the engine is to draw for a set of models."""

    sharp: bool = False  # It draws at twice a frame's size, and observations have a band.
    extras: frozenset[str] = frozenset()  # It draws these beside the world, such as "particles".
    # It squeezes the view into its smallest screen, and its labels take doors and lifts to be at
    # rest. That is for training from labels, where it saves over half of the engine's time.
    rough: bool = False

    @property
    def scale(self) -> int:
        return 2 if self.sharp else 1


PLAIN = Rendering()


@dataclass(frozen=True, slots=True)
class Status:
    """The variables that `+viz_nocheat 1` leaves. Counters run over the whole match."""

    health: int = 100
    weapon_slot: int = 2
    ammo: int = 50  # This is for the weapon in hand.
    dead: bool = False
    frags: int = 0
    deaths: int = 0
    hits: int = 0
    armor: int = 0
    attack_ready: bool = True
    weapons: PerSlot = (1, 1, 0, 0, 0, 0, 0)  # We hold this many in each of SLOTS.
    stocks: PerSlot = (0, 50, 0, 50, 0, 0, 0)  # This is each slot's ammunition.
    damage: int = 0  # This is the damage that we have dealt.
    damage_taken: int = 0  # It is counted after armour, and a telefrag is left out.
    hits_taken: int = 0  # Every pellet counts, and so does our own blast.
    airborne: bool = False  # The engine also says so during a new life's SPAWN_FREEZE_TICS.
    rival_frags: int = 0  # This is the sum of the others' frags on the scoreboard.
    kills: int = 0  # Only a joined player counts these, of rivals, team-mates and monsters.


@dataclass(frozen=True, slots=True)
class Observation:
    tic: int
    frame: Frame
    status: Status
    # This is the tic's loudness on the left and on the right, from 0 to 1.
    sound: tuple[float, float] = (0.0, 0.0)
    band: Frame | None = None  # These are the frame's middle rows, if the screen has more detail.
    scorer: str | None = None  # This rival, and no other, has scored since the last observation.
