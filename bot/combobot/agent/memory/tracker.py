"""Following enemies from frame to frame."""

import math
from dataclasses import dataclass, replace

from combobot.world.controls import Controls, wrap_deg
from combobot.world.geometry import bearing_of, vector
from combobot.world.scene import Enemy, Scene


@dataclass(frozen=True)
class TrackerSettings:
    min_score: float = 0.3  # A weaker detection is ignored.
    confirm_score: float = 0.62  # A track is believed once its smoothed score reaches this.
    lapse_score: float = 0.5  # It is no longer believed once that score falls under this.
    score_gain: float = 0.4
    protection_gain: float = 0.25
    bridge_tics: int = 4
    # The matching gate says how far an enemy may be from where we expected it, and still be the
    # same enemy.
    gate_units: float = 45.0
    gate_deg: float = 1.5
    gate_range_ratio: float = 1.6
    # Gains of the two alpha-beta filters. A bearing is measured far better than a range.
    bearing_gain: float = 0.8
    bearing_rate_gain: float = 0.35
    range_gain: float = 0.4
    range_rate_gain: float = 0.06
    # RPNmini's score is a box's overlap, which is low for a small enemy however sure it is. So both
    # thresholds fall by up to this much between these two ranges.
    far_allowance: float = 0.0
    far_units: tuple[float, float] = (200.0, 350.0)

    def allowance(self, range_units: float) -> float:
        near, far = self.far_units
        return self.far_allowance * min(max((range_units - near) / max(far - near, 1.0), 0.0), 1.0)


@dataclass
class _Track:
    """Its angles are kept relative to the present view. Its rates leave our own motion out."""

    number: int
    seen: Enemy
    bearing_deg: float
    elevation_deg: float
    range_units: float
    score: float
    protected: float
    bearing_rate_deg: float = 0.0
    range_rate_units: float = 0.0
    sightings: int = 1
    unseen_tics: int = 0
    believed: bool = False


class Tracker:
    """Call `follow` with each scene, and `turned` with the controls that answered it."""

    def __init__(self, settings: TrackerSettings) -> None:
        self._settings = settings
        self._tracks: list[_Track] = []
        self._count = 0
        self._tic = 0

    def reset(self) -> None:
        self._tracks = []

    def turned(self, controls: Controls) -> None:
        for track in self._tracks:
            track.bearing_deg = wrap_deg(track.bearing_deg - controls.turn_deg)
            track.elevation_deg -= controls.look_deg

    def follow(self, scene: Scene, tic: int) -> Scene:
        """Return the scene with only the believed enemies. A first sighting becomes a glimpse."""
        settings, tics = self._settings, max(1, tic - self._tic)
        self._tic = tic
        if not (self._tracks or scene.enemies or scene.glimpses):
            return scene
        for track in self._tracks:
            moved_deg = track.bearing_deg + track.bearing_rate_deg * tics
            place = vector(moved_deg, max(1.0, track.range_units + track.range_rate_units * tics))
            place -= scene.motion.velocity * tics
            track.bearing_deg, track.range_units = bearing_of(place), max(1.0, abs(place))
            track.unseen_tics += tics
        unclaimed = self._match([e for e in scene.enemies if e.score >= settings.min_score])
        self._tracks = [
            track
            for track in self._tracks
            if track.unseen_tics <= (settings.bridge_tics if track.believed else 1)
        ]
        for seen in unclaimed:
            self._count += 1
            where = seen.bearing_deg, seen.elevation_deg, seen.range_units
            self._tracks.append(_Track(self._count, seen, *where, seen.score, seen.protected))
        return replace(
            scene,
            enemies=tuple(_enemy(track) for track in self._tracks if track.believed),
            glimpses=tuple(seen for seen in unclaimed if seen.score >= settings.confirm_score),
        )

    def _match(self, sightings: list[Enemy]) -> list[Enemy]:
        """Pair the closest first, and return the sightings that are left."""
        pairs = sorted(
            (distance, number, index)
            for number, track in enumerate(self._tracks)
            for index, seen in enumerate(sightings)
            if (distance := self._distance(track, seen)) < 1.0
        )
        unclaimed = dict(enumerate(sightings))
        for _, number, index in pairs:
            if self._tracks[number].unseen_tics and index in unclaimed:
                self._correct(self._tracks[number], unclaimed.pop(index))
        return list(unclaimed.values())

    def _distance(self, track: _Track, seen: Enemy) -> float:
        """Return the distance as a share of the matching gate: under 1 is a match."""
        settings = self._settings
        gate_deg = settings.gate_deg + math.degrees(
            math.atan2(settings.gate_units, seen.range_units)
        )
        return math.hypot(
            wrap_deg(seen.bearing_deg - track.bearing_deg) / gate_deg,
            (seen.elevation_deg - track.elevation_deg) / (2 * gate_deg),
            math.log(seen.range_units / track.range_units, settings.gate_range_ratio),
        )

    def _correct(self, track: _Track, seen: Enemy) -> None:
        settings, tics = self._settings, track.unseen_tics
        off_deg = wrap_deg(seen.bearing_deg - track.bearing_deg)
        off_units = seen.range_units - track.range_units
        second = track.sightings == 1  # The second sighting is the first that gives a speed.
        track.bearing_deg += off_deg * (1.0 if second else settings.bearing_gain)
        track.bearing_rate_deg += off_deg / tics * (1.0 if second else settings.bearing_rate_gain)
        track.range_units += off_units * settings.range_gain
        track.range_rate_units += off_units / tics * settings.range_rate_gain
        track.score += (seen.score - track.score) * settings.score_gain
        gain = max(settings.protection_gain, 1 / (track.sightings + 1))
        track.protected += (seen.protected - track.protected) * gain
        track.seen, track.elevation_deg = seen, seen.elevation_deg
        track.sightings, track.unseen_tics = track.sightings + 1, 0
        track.believed = track.score + settings.allowance(track.range_units) >= (
            settings.lapse_score if track.believed else settings.confirm_score
        )


def _enemy(track: _Track) -> Enemy:
    return Enemy(
        bearing_deg=track.bearing_deg if track.unseen_tics else track.seen.bearing_deg,
        elevation_deg=track.elevation_deg,
        half_width_deg=track.seen.half_width_deg,
        half_height_deg=track.seen.half_height_deg,
        range_units=track.range_units,
        score=track.score,
        track=track.number,
        unseen_tics=track.unseen_tics,
        rightward_speed=math.radians(track.bearing_rate_deg) * track.range_units,
        outward_speed=track.range_rate_units,
        protected=track.protected,
    )
