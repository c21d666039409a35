"""What the agent makes of a frame. Combo-Actions see nothing else."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from combobot.world.observation import Frame, Status

AROUND_BEARINGS_DEG = np.arange(-180, 180, 5, dtype=np.float32)


def _all_ones() -> NDArray[np.float32]:
    return np.ones_like(AROUND_BEARINGS_DEG)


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
    # Over the ground, in map units a tic.
    rightward_speed: float = 0.0
    outward_speed: float = 0.0


@dataclass(frozen=True, slots=True)
class Thing:
    """A pickup or a missile."""

    kind: str
    bearing_deg: float
    elevation_deg: float
    range_units: float
    score: float = 1.0
    stale_tics: int = 0  # of a remembered one: for how long we have come no nearer


@dataclass(frozen=True, slots=True)
class Fan:
    """A distance in each of several directions, from left to right."""

    bearings_deg: NDArray[np.float32]
    units: NDArray[np.float32]

    def towards(self, bearing_deg: float) -> float:
        return float(np.interp(bearing_deg, self.bearings_deg, self.units))

    def after_turn(self, turn_deg: float) -> "Fan":
        """Return the same distances as seen after we have turned by this much."""
        return Fan(self.bearings_deg - turn_deg, self.units)


@dataclass(frozen=True, slots=True)
class Motion:
    """The engine hides all of this, so it is estimated. Vectors are as in `world.plane`."""

    velocity: complex = 0j  # in map units a tic, relative to the view
    place: complex = 0j  # from where this life began, which faced along the real axis
    facing_deg: float = 0.0  # likewise
    stuck_tics: int = 0  # for how long we have run without getting anywhere
    lag_tics: int = 3  # from our controls to their effect on the world
    pitch_deg: float = 0.0  # the sum of our looks
    free_look: bool = True


@dataclass(frozen=True, slots=True)
class HazardState:
    """What we may do to ourselves."""

    likeliest: str = "other"  # were we to kill ourselves now: "rocket", "floor", "exit" or "other"
    burns: int = 0  # by the floor, in a row
    safe_floor: complex = 0j  # where we last stood unhurt, relative to the view
    exit_kills: bool = False  # one has killed us in this match
    dead_tics: int = 350  # for which our last death kept us out; before any, a competition's


@dataclass(frozen=True, slots=True)
class Knowledge:
    """What we know beyond the frame."""

    around: Fan  # how far one can walk, in every direction
    # For each of those: 1 if it leads over a safe floor to where we have not been lately.
    novelty: Callable[[], NDArray[np.float32]]
    pickups: tuple[Thing, ...] = ()
    vanished: Enemy | None = None  # where the last enemy went out of sight
    weapon: str = "pistol"  # in hand
    arsenal: tuple[str, ...] = ("pistol",)
    lonely_tics: int = 0  # since we last saw an enemy
    roamed_units: float = 0.0  # the farthest that we were from here, in the last 10 s
    hit: bool = False  # in this very tic
    peril: HazardState = HazardState()
    lure: complex = (
        0j  # towards the fights, relative to the view; its length is our belief, up to 1
    )
    reload_tics: int = 0  # until we can fire again
    # The floor's part of `novelty`: 1 where it looks safe, and near 0 where it has hurt us.
    floor_safety: Callable[[], NDArray[np.float32]] = field(default_factory=lambda: _all_ones)


_NOTHING_KNOWN = Knowledge(
    Fan(AROUND_BEARINGS_DEG, np.zeros_like(AROUND_BEARINGS_DEG)),
    _all_ones,
)


@dataclass(frozen=True, slots=True)
class Scene:
    status: Status
    enemies: tuple[Enemy, ...]
    things: tuple[Thing, ...]
    depth: Fan  # how far one sees at eye level
    walk: Fan  # how far one can walk
    pitch_deg: float  # as the picture suggests it; positive when we look up
    glimpses: tuple[Enemy, ...] = ()  # seen in this frame alone, so worth a second look
    motion: Motion = Motion()
    known: Knowledge = _NOTHING_KNOWN
    doing: str = "nothing"  # the name of the Combo-Action that played the last tic
    tic: int = 0
    frame: Frame = field(default_factory=lambda: np.zeros((1, 1, 3), np.uint8), compare=False)

    @classmethod
    def blank(cls) -> "Scene":
        return cls(Status(), (), (), _NOTHING_KNOWN.around, _NOTHING_KNOWN.around, 0.0)
