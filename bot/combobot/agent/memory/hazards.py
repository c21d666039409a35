"""The ways in which we can hurt ourselves: our own rockets, floors, and exits."""

import cv2
import numpy as np
from numpy.typing import NDArray

from combobot.world.controls import Controls
from combobot.world.geometry import WALK_COLUMNS, vector
from combobot.world.observation import SLOTS, Frame, Observation, Status
from combobot.world.scene import HazardState, Motion
from combobot.world.weapons import WEAPON_STATS

NEAR_ROWS = 72  # In a level view, these bottom rows show the floor up to 330 units away.
# A colour is binned by its shares of red and green, which light does not change. Each share has
# this many bins.
HUES = 14
SAFE_PRIOR = 0.15  # Each colour starts with this much evidence of being safe, counted in frames.


BURN_EVERY_TICS = 32  # Floors hurt at this period, by the level's clock.
BURN_PHASE_TICS = 1
BURNS = (5, 10, 20)  # A floor does one of these amounts of damage, before armour takes its share.
ROCKET_TICS = 14  # After this long, our rocket is too far away to hurt us.
USE_TICS = 6
_ROCKETS = SLOTS.index(WEAPON_STATS["rocket_launcher"].slot)


class FloorColours:
    def __init__(self) -> None:
        self._burnt = np.zeros(HUES**2)
        self._safe = np.full(HUES**2, SAFE_PRIOR)

    def stood_on(self, frame: Frame, burnt: bool) -> None:
        nearest = _hues(frame)[-3:].ravel()
        tally = self._burnt if burnt else self._safe
        tally += np.bincount(nearest, minlength=HUES**2) / len(nearest)

    def danger(self, frame: Frame) -> NDArray[np.float64] | None:
        """Return each direction's danger from 0 to 1, or None until a floor has hurt us."""
        if not self._burnt.any():
            return None
        return np.asarray((self._burnt / (self._burnt + self._safe))[_hues(frame)].max(0))


def _hues(frame: Frame) -> NDArray[np.int64]:
    near = cv2.resize(frame[-NEAR_ROWS:], (WALK_COLUMNS, 9), interpolation=cv2.INTER_AREA)
    shares = (HUES * near[..., :2].astype(int)) // (near.sum(2, int, keepdims=True) + 1)
    return np.asarray(shares[..., 0] * HUES + shares[..., 1])


class Hazards:
    """Call `follow` with each scene, and `acted` with the controls that answered it."""

    def __init__(self) -> None:
        self._status = Status()
        self._tic = 0
        # These outlast a life.
        self.floors = FloorColours()
        self._exit_kills = False
        self._dead_tics = HazardState().dead_tics
        self._begin_life()

    def _begin_life(self) -> None:
        self._tics_since_rocket = self._tics_since_use = BURN_EVERY_TICS
        self._burns, self._tics_since_burn = 0, 3 * BURN_EVERY_TICS
        self._safe_place = 0j  # This is in the odometer's frame.

    def acted(self, controls: Controls) -> None:
        if controls.use:
            self._tics_since_use = 0

    def follow(self, observation: Observation, motion: Motion) -> HazardState:
        before, now, tics = self._status, observation.status, observation.tic - self._tic
        self._status, self._tic = now, observation.tic
        self._tics_since_use += 1
        self._tics_since_rocket += 1
        self._tics_since_burn += tics
        if now.deaths != before.deaths:
            self._exit_kills |= now.frags < before.frags and self._likeliest() == "exit"
            self._dead_tics = tics
            self._begin_life()
        elif now.stocks[_ROCKETS] < before.stocks[_ROCKETS]:
            self._tics_since_rocket = 0
        if (observation.tic - BURN_PHASE_TICS) % BURN_EVERY_TICS < tics:
            if before.health + before.armor - now.health - now.armor in BURNS:
                self._burns, self._tics_since_burn = self._burns + 1, 0
            else:
                self._burns, self._safe_place = 0, motion.place
            if self._burns != 1:  # A single burn may have been a bullet.
                self.floors.stood_on(observation.frame, burnt=self._burns > 1)
        return HazardState(
            self._likeliest(),
            self._burns,
            (self._safe_place - motion.place) / vector(motion.facing_deg),
            self._exit_kills,
            self._dead_tics,
        )

    def _likeliest(self) -> str:
        if self._tics_since_rocket <= ROCKET_TICS:
            return "rocket"
        if self._tics_since_burn <= 2 * BURN_EVERY_TICS:  # A jump can miss one burn.
            return "floor"
        return "exit" if self._tics_since_use <= USE_TICS else "other"
