"""What one frame shows, in the frame's own terms: as the networks or the engine tell it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Detection:
    """A box in a frame's pixels; `x` and `y` are its top left corner."""

    kind: str
    x: float
    y: float
    width: float
    height: float
    score: float
    depth_units: float = 0.0  # along the view axis, in map units


@dataclass(frozen=True, slots=True)
class Space:
    """The room around us, in map units."""

    depth: NDArray[np.float32]  # rows x columns: mean distance along the view axis
    walk: NDArray[np.float32]  # how far one can walk along each of WALK_BEARINGS_DEG
    pitch_deg: float  # positive when we look up


@dataclass(frozen=True, slots=True)
class Situation:
    """What rewards are worked out from."""

    enemy_ids: frozenset[int]  # of those in view
    position: tuple[float, float]
    stock: int  # armour, weapons and ammunition held, added up


@dataclass(frozen=True, slots=True)
class Truth:
    """The engine's own account of a frame, for training and diagnosis."""

    boxes: tuple[Detection, ...]  # a kind is one of KINDS, or the engine's name of the object
    space: Space
    situation: Situation
