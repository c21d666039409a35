"""What the agent makes of a frame. Combo-Actions see nothing else."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from combobot.world.observation import Observation, Status


@dataclass(frozen=True, slots=True)
class Enemy:
    """An enemy as seen from the crosshair. The tracker fills in the fields from `track` on."""

    bearing_deg: float  # positive is to the right
    elevation_deg: float  # positive is above
    half_width_deg: float
    half_height_deg: float
    range_units: float
    score: float = 1.0
    track: int = 0  # the same for as long as this enemy is followed
    unseen_tics: int = 0  # above 0, its place is a guess
    # Relative to us, in map units a tic.
    rightward_speed: float = 0.0
    outward_speed: float = 0.0


@dataclass(frozen=True, slots=True)
class Thing:
    """A pickup or a missile."""

    kind: str
    bearing_deg: float
    elevation_deg: float
    range_units: float


@dataclass(frozen=True, slots=True)
class Fan:
    """A distance in each of several directions across the view, from left to right."""

    bearings_deg: NDArray[np.float32]
    units: NDArray[np.float32]

    def towards(self, bearing_deg: float) -> float:
        return float(np.interp(bearing_deg, self.bearings_deg, self.units))


@dataclass(frozen=True, slots=True)
class Scene:
    status: Status
    enemies: tuple[Enemy, ...]
    things: tuple[Thing, ...]
    depth: Fan  # how far one sees at eye level
    walk: Fan  # how far one can walk
    pitch_deg: float  # as the picture suggests it; positive when we look up
    glimpses: tuple[Enemy, ...] = ()  # seen in this frame alone, so worth a second look


class Sight(Protocol):
    """A source of scenes: the networks, or the engine's truth in a lockstep game."""

    def see(self, observation: Observation) -> Scene: ...
