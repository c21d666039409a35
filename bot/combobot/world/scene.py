"""What the agent makes of a frame. A policy sees nothing else.

These classes are not frozen only because a frozen one takes three times as long to make.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from combobot.world.observation import Frame, Status
from combobot.world.weapons import THING_KINDS, WEAPONS

AROUND_BEARINGS_DEG = np.arange(-180, 180, 5, dtype=np.float32)
AROUND = len(AROUND_BEARINGS_DEG)
USUAL_LAG_TICS = 2
USUAL_DEAD_TICS = 350  # This is a competition's respawn delay.
SUICIDE_CAUSES = ("other", "rocket", "floor", "exit")


def _all_ones() -> NDArray[np.float32]:
    return np.ones_like(AROUND_BEARINGS_DEG)


@dataclass(slots=True)
class Enemy:
    """An enemy as seen from the crosshair. The tracker fills in the fields from `track` on."""

    bearing_deg: float  # Positive is to the right.
    elevation_deg: float  # Positive is above.
    half_width_deg: float
    half_height_deg: float
    range_units: float
    score: float = 1.0
    track: int = 0  # This number stays the same for as long as the enemy is followed.
    unseen_tics: int = 0  # Above 0, the enemy's place is a guess.
    # Speeds are over the ground, in map units a tic.
    rightward_speed: float = 0.0
    outward_speed: float = 0.0
    protected: float = 0.0  # This is the chance that it has spawn protection, where that shows.


@dataclass(slots=True)
class Thing:
    """A pickup or a missile."""

    kind: str
    bearing_deg: float
    elevation_deg: float
    range_units: float
    score: float = 1.0
    stale_tics: int = 0  # We have come no nearer to a remembered pickup for this long.

    @property
    def kind_number(self) -> int:
        return THING_KINDS.index(self.kind)

    @kind_number.setter
    def kind_number(self, number: int) -> None:
        self.kind = THING_KINDS[number]


@dataclass(slots=True)
class Fan:
    """A distance in each of several directions, from left to right."""

    bearings_deg: NDArray[np.float32]
    units: NDArray[np.float32]

    def towards(self, bearing_deg: float) -> float:
        return float(np.interp(bearing_deg, self.bearings_deg, self.units))

    def after_turn(self, turn_deg: float) -> "Fan":
        """Return the same distances as seen after we have turned by this much."""
        return Fan(self.bearings_deg - turn_deg, self.units) if turn_deg else self


@dataclass(slots=True)
class Motion:
    """Our estimated motion, which the engine hides. Vectors are as in `world.geometry`."""

    velocity: complex = 0j  # It is in map units a tic, relative to the view.
    # Place and facing are in the odometer's frame: this life began at 0, facing along the real
    # axis.
    place: complex = 0j
    facing_deg: float = 0.0
    stuck_tics: int = 0  # We have run for this long without getting anywhere.
    lag_tics: int = USUAL_LAG_TICS  # Our controls take this long to affect the world.
    pitch_deg: float = 0.0  # This is the sum of our commands to look up and down.
    free_look: bool = True


@dataclass(slots=True)
class HazardState:
    """What we know about the ways in which we can hurt ourselves."""

    cause: int = 0  # This is the index in `SUICIDE_CAUSES` of the likeliest one now.
    burns: int = 0  # The floor has hurt us this many times in a row.
    safe_floor: complex = 0j  # We last stood unhurt here, relative to the view.
    exit_kills: bool = False  # An exit has killed us in this match.
    dead_tics: int = USUAL_DEAD_TICS  # Our last death kept us out for this long.

    @property
    def likeliest(self) -> str:
        return SUICIDE_CAUSES[self.cause]


@dataclass(slots=True)
class Pace:
    """How the match has gone in the last minutes, across our deaths."""

    tics: int = 0  # We have watched it for this long.
    # These are the shares of our time with an enemy in view, and with several.
    enemy_share: float = 0.0
    crowd_share: float = 0.0
    damage_rate: float = 0.0  # We take this much in a tic, on average.
    frag_rate: float = 0.0  # This and the next two are also for a tic.
    death_rate: float = 0.0
    rival_frag_rate: float = 0.0  # The frags that others scored on each other.
    frag_tic: int = 0  # We last scored in this tic, and others on each other in the next.
    rival_frag_tic: int = 0


@dataclass(slots=True)
class Missile:
    """A missile in flight. Its vectors are relative to the view."""

    place: complex
    velocity: complex
    ours: bool


@dataclass(slots=True)
class Knowledge:
    """What we know beyond the frame."""

    around: Fan  # One can walk this far in each direction all round us.
    # Each direction has 1 if it leads over a safe floor to where we have not been lately.
    novelty: Callable[[], NDArray[np.float32]]
    pickups: tuple[Thing, ...] = ()
    vanished: Enemy | None = None  # The last enemy went out of sight here.
    weapon: str = "pistol"  # This is the weapon in hand.
    arsenal: tuple[str, ...] = ("pistol",)
    lonely_tics: int = 0  # We have seen no enemy for this long.
    roamed_units: float = 0.0  # This is the farthest that we were from here in the last 10 s.
    hit: bool = False  # We lost health in this tic.
    hazards: HazardState = field(default_factory=HazardState)
    # This points to the fights, relative to the view. Its length is our confidence, up to 1.
    fight_direction: complex = 0j
    reload_tics: int = 0  # We can fire again after this long.
    # This is the floor's part of `novelty`: 1 where it looks safe, and near 0 where it has hurt.
    floor_safety: Callable[[], NDArray[np.float32]] = field(default_factory=lambda: _all_ones)
    pace: Pace = field(default_factory=Pace)
    missiles: tuple[Missile, ...] = ()

    # Compilable code reads the same facts as numbers and lists, by these names.
    free_units = property(lambda self: self.around.units.tolist())
    novelties = property(lambda self: self.novelty().tolist())
    floor_safeties = property(lambda self: self.floor_safety().tolist())
    pickup_count = property(lambda self: len(self.pickups))
    missile_count = property(lambda self: len(self.missiles))
    weapon_number = property(lambda self: WEAPONS.index(self.weapon))
    held = property(lambda self: [name in self.arsenal for name in WEAPONS])


_NOTHING_KNOWN = Knowledge(
    Fan(AROUND_BEARINGS_DEG, np.zeros_like(AROUND_BEARINGS_DEG)),
    _all_ones,
)
_NO_FRAME = np.zeros((1, 1, 3), np.uint8)


@dataclass(slots=True)
class Scene:
    status: Status
    enemies: tuple[Enemy, ...]  # The memory lists the nearest first.
    things: tuple[Thing, ...]
    depth: Fan  # One sees this far at eye level.
    walk: Fan  # One can walk this far.
    pitch_deg: float  # The picture suggests this pitch. It is positive when we look up.
    # These were seen in this frame alone, and are worth a second look.
    glimpses: tuple[Enemy, ...] = ()
    motion: Motion = field(default_factory=Motion)
    known: Knowledge = field(default_factory=lambda: _NOTHING_KNOWN)
    doing: str = "nothing"  # This names the Combo-Action that played the last tic.
    tic: int = 0
    frame: Frame = field(default_factory=lambda: _NO_FRAME, compare=False)
    # The paper's Shoot moves those that are out of its range from `enemies` to here.
    far_enemies: tuple[Enemy, ...] = ()

    enemy_count = property(lambda self: len(self.enemies))
    thing_count = property(lambda self: len(self.things))

    @classmethod
    def blank(cls) -> "Scene":
        return cls(Status(), (), (), _NOTHING_KNOWN.around, _NOTHING_KNOWN.around, 0.0)
