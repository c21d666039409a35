"""The scheduler: Shoot first, else the running Combo-Action, else ask for a new one."""

import logging
import random
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from combobot.combos.combo import Run
from combobot.combos.shoot import Shoot
from combobot.policy.profiles import Profile
from combobot.world.controls import Controls
from combobot.world.observation import Observation, Status
from combobot.world.scene import Scene, Sight

log = logging.getLogger(__name__)


class Chooser(Protocol):
    """Picks the next Combo-Action, by its index in the profile."""

    def choose(self, observation: Observation) -> int: ...

    def reset(self) -> None: ...


class RandomChooser:
    def __init__(self, choices: int, rng: random.Random) -> None:
        self._choices = choices
        self._rng = rng

    def choose(self, observation: Observation) -> int:
        return self._rng.randrange(self._choices)

    def reset(self) -> None:
        """It remembers nothing."""


class Scheduler:
    """The whole policy. Training and play differ only in the sight and the chooser."""

    def __init__(
        self, profile: Profile, sight: Sight, chooser: Chooser, rng: random.Random
    ) -> None:
        self.sight = sight
        self.doing = "nothing"
        self._profile = profile
        self._chooser = chooser
        self._rng = rng
        self._shoot = Shoot(profile.shoot)
        self._run: Run | None = None
        self._status = Status()

    def reset(self) -> None:
        """Forget this life."""
        self._shoot = Shoot(self._profile.shoot)
        self._run = None
        self._chooser.reset()

    def act(self, observation: Observation) -> Controls:
        before, now = self._status, observation.status
        self._status = now
        # The counter also tells of a death whose tics the caller skipped.
        if now.deaths != before.deaths or now.dead != before.dead:
            self.reset()
        if now.dead:
            self._now_doing("dead")
            return Controls(
                use=observation.tic % 2 == 0
            )  # respawn where the host does not force it

        scene = self.sight.see(observation)
        aim = self._shoot.step(scene)
        if aim is not None or now.health < before.health:
            self._run = None
        if aim is not None:
            self._now_doing("shoot")
            return aim
        return replace(self._step_combo(observation, scene), look_deg=self._shoot.level_view())

    def _step_combo(self, observation: Observation, scene: Scene) -> Controls:
        if self._run is not None:
            with suppress(StopIteration):
                return self._run.send(scene)
        combo = self._profile.combos[self._chooser.choose(observation)]
        self._now_doing(combo.name)
        self._run = combo.run(scene, self._rng)
        return next(self._run)

    def _now_doing(self, name: str) -> None:
        if name != self.doing:
            log.debug("%s -> %s", self.doing, name)
            self.doing = name
