"""Remembering where pickups lie, for as long as the odometer can be trusted."""

import math
from dataclasses import dataclass

from combobot.world.geometry import bearing_of, vector
from combobot.world.kinds import PICKUPS, WEAPONS
from combobot.world.scene import Motion, Scene, Thing

SAME_UNITS = 40.0
SAME_SHARE = 0.35  # of the range, which is measured far worse than the bearing
TAKEN_UNITS = 22.0
FORGET_TICS = 105
MISSING_TICS = 10  # in plain view and not seen, for it to be gone
SECOND_CHANCE_TICS = 210  # after which a stale one is fresh again
MOST = 24
_PLAIN_VIEW_DEG = 40.0
_PLAIN_VIEW_UNITS = (90.0, 350.0)  # anything nearer is below the frame


@dataclass
class _Mark:
    votes: dict[str, float]  # the scores of its sightings, added up by kind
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
        self._marks: list[_Mark] = []

    def follow(self, scene: Scene, motion: Motion) -> tuple[Thing, ...]:
        """Those that were seen at least twice."""
        facing = vector(motion.facing_deg)
        for mark in self._marks:
            mark.unseen_tics += 1
        for thing in scene.things:
            if thing.kind in PICKUPS:
                self._see(thing, motion.place, facing)
        things, kept = [], []
        for mark in self._marks:
            offset = (mark.place - motion.place) / facing
            bearing_deg, range_units = bearing_of(offset), abs(offset)
            _age(mark, bearing_deg, range_units, fighting=bool(scene.enemies))
            gone = mark.unseen_tics > FORGET_TICS or mark.missing_tics > MISSING_TICS
            if gone or range_units < TAKEN_UNITS:
                continue
            kept.append(mark)
            if mark.sightings > 1:
                place = bearing_deg, mark.elevation_deg, range_units
                things.append(Thing(mark.kind, *place, mark.score, mark.stale_tics))
        self._marks = sorted(kept, key=lambda mark: mark.unseen_tics)[:MOST]
        return tuple(things)

    def _see(self, thing: Thing, here: complex, facing: complex) -> None:
        way = vector(thing.bearing_deg) * facing
        place = here + way * thing.range_units

        def distance(mark: _Mark) -> float:
            off = (mark.place - place) / way
            along_units = SAME_UNITS + SAME_SHARE * thing.range_units
            return math.hypot(off.real / along_units, off.imag / (0.6 * along_units))

        alike = (
            mark
            for mark in self._marks
            if mark.unseen_tics
            if thing.kind in mark.votes or (thing.kind in WEAPONS and mark.kind in WEAPONS)
        )
        mark = min(alike, key=distance, default=None)
        if mark is None or distance(mark) > 1:
            seen = thing.elevation_deg, thing.score, thing.range_units
            self._marks.append(_Mark({thing.kind: thing.score}, place, *seen))
            return
        mark.votes = {kind: 0.9 * votes for kind, votes in mark.votes.items()}
        mark.votes[thing.kind] = mark.votes.get(thing.kind, 0.0) + thing.score
        # The bearing is the new one, and the range is half way to the new one.
        mark.place = here + way * (thing.range_units + abs(mark.place - here)) / 2
        mark.elevation_deg, mark.score = thing.elevation_deg, 0.7 * mark.score + 0.3 * thing.score
        mark.sightings, mark.unseen_tics, mark.missing_tics = mark.sightings + 1, 0, 0


def _age(mark: _Mark, bearing_deg: float, range_units: float, fighting: bool) -> None:
    nearest, farthest = _PLAIN_VIEW_UNITS
    if mark.unseen_tics and abs(bearing_deg) < _PLAIN_VIEW_DEG and nearest < range_units < farthest:
        mark.missing_tics += 1
    if range_units < 0.9 * mark.nearest_units or mark.stale_tics > SECOND_CHANCE_TICS:
        mark.nearest_units, mark.stale_tics = range_units, 0
    elif not fighting:
        mark.stale_tics += 1
