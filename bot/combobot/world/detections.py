"""What one frame shows, in the frame's own terms: as the networks or the engine tell it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Walls do not move, so the free space is usually found anew only this often.
DEPTH_PASS_TICS = 3


@dataclass(slots=True, unsafe_hash=True)  # A frozen one takes three times as long to make.
class Detection:
    """A box in a frame's pixels; `x` and `y` are its top left corner."""

    kind: str
    x: float
    y: float
    width: float
    height: float
    score: float
    depth_units: float = 0.0  # This is the distance along the view axis, in map units.
    protected: float = 0.0  # This is the chance that an enemy still has its spawn protection.


@dataclass(frozen=True, slots=True)
class Space:
    """The room around us, in map units."""

    depth: NDArray[np.float32]  # Each cell of this grid has its mean distance along the view axis.
    walk: NDArray[np.float32]  # One can walk this far along each of WALK_BEARINGS_DEG.
    pitch_deg: float  # It is positive when we look up.


@dataclass(frozen=True, slots=True)
class Situation:
    """What rewards are worked out from."""

    enemy_ids: frozenset[int]  # These are the enemies in view.
    position: tuple[float, float]
    stock: int  # This is the sum of the armour, weapons and ammunition that we hold.


@dataclass(frozen=True, slots=True)
class Truth:
    """The engine's own account of a frame, for training and diagnosis."""

    # A box's kind is one of KINDS, or the engine's name for the object.
    boxes: tuple[Detection, ...]
    space: Space
    situation: Situation
