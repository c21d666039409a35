"""Which way the fights are: where we last glimpsed enemies and, if we hear, where the noise is."""

from combobot.world.geometry import vector
from combobot.world.observation import Observation
from combobot.world.scene import Enemy

FADING = 0.015  # This share of the evidence is lost in each tic.
SURE_SIGHTINGS = 1.5  # Sightings whose scores add up to this make us sure.
SURE_PANS = 6.0
SILENCE = 0.001  # A sound this quiet counts as silence.


class FightDirection:
    """It is reset at each death. Vectors are in the odometer's frame."""

    def __init__(self) -> None:
        self._seen = self._heard = 0j
        self._facing = 1 + 0j
        self._frags = 0

    def follow(
        self, observation: Observation, sightings: tuple[Enemy, ...], facing_deg: float
    ) -> complex:
        """Return the direction relative to the view. `sightings` include the doubtful ones."""
        facing, (left, right) = vector(facing_deg), observation.sound
        if observation.status.frags > self._frags:
            self._seen = 0j
        self._frags = observation.status.frags
        self._seen *= 1 - FADING
        self._seen += facing * sum(vector(one.bearing_deg, one.score) for one in sightings)
        # Two ears tell only left from right. Our glances round add up to a direction.
        # The sound follows a turn about half a tic late.
        ears, self._facing = (facing + self._facing) / 2, facing
        self._heard *= 1 - FADING
        self._heard += ears * 1j * (right - left) / (right + left + SILENCE)
        direction = _at_most_one(self._seen / SURE_SIGHTINGS) + _at_most_one(
            self._heard / SURE_PANS
        )
        return _at_most_one(direction) / facing


def _at_most_one(way: complex) -> complex:
    return way / max(abs(way), 1.0)
