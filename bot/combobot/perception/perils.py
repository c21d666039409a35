"""The ways in which we can hurt ourselves: our own rockets, floors, and exits."""

from combobot.perception.floors import Floors
from combobot.world.controls import Controls
from combobot.world.observation import SLOTS, Observation, Status
from combobot.world.plane import vector
from combobot.world.scene import Motion, Peril
from combobot.world.weapons import ARMOURY

BURN_EVERY_TICS = 32  # by the level's clock
BURN_PHASE_TICS = 1
BURNS = (5, 10, 20)  # before armour takes its share
ROCKET_TICS = 14  # after which one of ours is too far away to hurt us
USE_TICS = 6
_ROCKETS = SLOTS.index(ARMOURY["rocket_launcher"].slot)


class Perils:
    """Call `follow` with each scene, and `acted` with the controls that answered it."""

    def __init__(self) -> None:
        self._status = Status()
        self._tic = 0
        # These outlast a life.
        self.floors = Floors()
        self._exit_kills = False
        self._dead_tics = Peril().dead_tics
        self._begin_life()

    def _begin_life(self) -> None:
        self._tics_since_rocket = self._tics_since_use = BURN_EVERY_TICS
        self._burns = 0
        self._safe_place = 0j  # the odometer's

    def acted(self, controls: Controls) -> None:
        if controls.use:
            self._tics_since_use = 0

    def follow(self, observation: Observation, motion: Motion) -> Peril:
        before, now, tics = self._status, observation.status, observation.tic - self._tic
        self._status, self._tic = now, observation.tic
        self._tics_since_use += 1
        self._tics_since_rocket += 1
        if now.deaths != before.deaths:
            self._exit_kills |= now.frags < before.frags and self._likeliest() == "exit"
            self._dead_tics = tics
            self._begin_life()
        elif now.stocks[_ROCKETS] < before.stocks[_ROCKETS]:
            self._tics_since_rocket = 0
        if (observation.tic - BURN_PHASE_TICS) % BURN_EVERY_TICS < tics:
            if before.health + before.armor - now.health - now.armor in BURNS:
                self._burns += 1
            else:
                self._burns, self._safe_place = 0, motion.place
            if self._burns != 1:  # one alone may have been a bullet
                self.floors.stood_on(observation.frame, burnt=self._burns > 1)
        return Peril(
            self._likeliest(),
            self._burns,
            (self._safe_place - motion.place) / vector(motion.facing_deg),
            self._exit_kills,
            self._dead_tics,
        )

    def _likeliest(self) -> str:
        if self._tics_since_rocket <= ROCKET_TICS:
            return "rocket"
        if self._burns:
            return "floor"
        return "exit" if self._tics_since_use <= USE_TICS else "other"
