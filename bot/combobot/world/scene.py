"""What the agent makes of a frame. Combo-Actions see nothing else."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from combobot.world.observation import Observation, Status

ENEMY = "enemy"
DEPTH_ROWS = 3
DEPTH_COLUMNS = 6

DepthGrid = NDArray[np.float32]  # rows x columns: mean distance along the view axis, in map units


@dataclass(frozen=True, slots=True)
class Detection:
    """A box in a frame's pixels; `x` and `y` are its top left corner."""

    kind: str
    x: float
    y: float
    width: float
    height: float
    score: float


@dataclass(frozen=True, slots=True)
class Enemy:
    """An enemy as seen from the crosshair."""

    bearing_deg: float  # positive is to the right
    elevation_deg: float  # positive is above
    half_width_deg: float
    half_height_deg: float
    range_units: float  # judged by its height, so too long for one who is partly hidden


@dataclass(frozen=True, slots=True)
class Opening:
    """How far one sees at eye level in one direction."""

    bearing_deg: float
    depth_units: float


@dataclass(frozen=True, slots=True)
class Scene:
    status: Status
    enemies: tuple[Enemy, ...]
    openings: tuple[Opening, ...]  # from left to right


class Sight(Protocol):
    """A source of scenes: the networks, or the engine's truth in a lockstep game."""

    def see(self, observation: Observation) -> Scene: ...


@dataclass(frozen=True, slots=True)
class Truth:
    """The engine's own account of a frame, for training and diagnosis."""

    boxes: tuple[Detection, ...]  # a kind is ENEMY or the engine's name of the object
    depth: DepthGrid
    enemy_ids: frozenset[int]
    position: tuple[float, float]
    stock: int  # armour, weapons and ammunition held, added up
