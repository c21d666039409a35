"""Remembering where pickups lie, for as long as the odometer can be trusted."""

import math
from dataclasses import dataclass

from combobot.world.geometry import bearing_of, vector
from combobot.world.kinds import PICKUPS, WEAPONS
from combobot.world.scene import Motion, Scene, Thing

GATE_UNITS = 40.0
GATE_SHARE = 0.35  # The matching gate grows by this share of the range, which is measured poorly.
TAKEN_UNITS = 22.0
FORGET_TICS = 105
MISSING_TICS = 10  # A pickup that should be in plain view is gone once unseen for this long.
RETRY_TICS = 210  # A pickup that we could not get nearer to is tried again after this long.
MAX_PICKUPS = 24
_PLAIN_VIEW_DEG = 40.0
_PLAIN_VIEW_UNITS = (90.0, 350.0)  # Anything nearer is below the frame.


@dataclass
class _Pickup:
    votes: dict[str, float]  # The scores of its sightings are added up for each kind.
    place: complex
    elevation_deg: float
    score: float
    nearest_units: float
    sightings: int = 1
    unseen_tics: int = 0
    missing_tics: int = 0
    stale_tics: int = 0

    @property
    def kind(self) -> str:
        return max(self.votes, key=self.votes.__getitem__)


class PickupMemory:
    def __init__(self) -> None:
        self._pickups: list[_Pickup] = []

    def follow(self, scene: Scene, motion: Motion) -> tuple[Thing, ...]:
        """Update the memory, and return the pickups that were seen at least twice."""
        facing = vector(motion.facing_deg)
        for pickup in self._pickups:
            pickup.unseen_tics += 1
        for thing in scene.things:
            if thing.kind in PICKUPS:
                self._see(thing, motion.place, facing)
        things, kept = [], []
        for pickup in self._pickups:
            offset = (pickup.place - motion.place) / facing
            bearing_deg, range_units = bearing_of(offset), abs(offset)
            _age(pickup, bearing_deg, range_units, fighting=bool(scene.enemies))
            gone = pickup.unseen_tics > FORGET_TICS or pickup.missing_tics > MISSING_TICS
            if gone or range_units < TAKEN_UNITS:
                continue
            kept.append(pickup)
            if pickup.sightings > 1:
                place = bearing_deg, pickup.elevation_deg, range_units
                things.append(Thing(pickup.kind, *place, pickup.score, pickup.stale_tics))
        self._pickups = sorted(kept, key=lambda pickup: pickup.unseen_tics)[:MAX_PICKUPS]
        return tuple(things)

    def _see(self, thing: Thing, here: complex, facing: complex) -> None:
        way = vector(thing.bearing_deg) * facing
        place = here + way * thing.range_units

        def distance(pickup: _Pickup) -> float:
            off = (pickup.place - place) / way
            along_units = GATE_UNITS + GATE_SHARE * thing.range_units
            return math.hypot(off.real / along_units, off.imag / (0.6 * along_units))

        alike = (
            pickup
            for pickup in self._pickups
            if pickup.unseen_tics
            if thing.kind in pickup.votes or (thing.kind in WEAPONS and pickup.kind in WEAPONS)
        )
        pickup = min(alike, key=distance, default=None)
        if pickup is None or distance(pickup) > 1:
            seen = thing.elevation_deg, thing.score, thing.range_units
            self._pickups.append(_Pickup({thing.kind: thing.score}, place, *seen))
            return
        pickup.votes = {kind: 0.9 * votes for kind, votes in pickup.votes.items()}
        pickup.votes[thing.kind] = pickup.votes.get(thing.kind, 0.0) + thing.score
        # The bearing is the new one, and the range is half way to the new one.
        pickup.place = here + way * (thing.range_units + abs(pickup.place - here)) / 2
        pickup.elevation_deg, pickup.score = (
            thing.elevation_deg,
            0.7 * pickup.score + 0.3 * thing.score,
        )
        pickup.sightings, pickup.unseen_tics, pickup.missing_tics = pickup.sightings + 1, 0, 0


def _age(pickup: _Pickup, bearing_deg: float, range_units: float, fighting: bool) -> None:
    nearest, farthest = _PLAIN_VIEW_UNITS
    if (
        pickup.unseen_tics
        and abs(bearing_deg) < _PLAIN_VIEW_DEG
        and nearest < range_units < farthest
    ):
        pickup.missing_tics += 1
    if range_units < 0.9 * pickup.nearest_units or pickup.stale_tics > RETRY_TICS:
        pickup.nearest_units, pickup.stale_tics = range_units, 0
    elif not fighting:
        pickup.stale_tics += 1
