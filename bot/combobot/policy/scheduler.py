"""The scheduler: Shoot first, else the running Combo-Action, else ask for a new one."""

import logging
import random
from contextlib import suppress
from dataclasses import replace

from combobot.combos.combo import Run
from combobot.combos.shoot import Shoot
from combobot.perception.tracker import Tracker
from combobot.policy.choosers import Chooser
from combobot.policy.profiles import Profile
from combobot.world.controls import Controls
from combobot.world.observation import Observation, Status
from combobot.world.scene import Scene, Sight

log = logging.getLogger(__name__)


class Scheduler:
    """The whole policy. Training and play differ only in the sight and the chooser."""

    def __init__(
        self, profile: Profile, sight: Sight, chooser: Chooser, rng: random.Random
    ) -> None:
        self.sight = sight
        self.doing = "nothing"
        self.scene: Scene | None = None  # the last one, for those who watch
        self._profile = profile
        self._chooser = chooser
        self._rng = rng
        self._shoot = Shoot(profile.shoot)
        self.tracker = Tracker(profile.tracker)
        self._run: Run | None = None
        self._status = Status()

    def reset(self) -> None:
        """Forget this life."""
        self._shoot = Shoot(self._profile.shoot)
        self.tracker.reset()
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
            return Controls(use=observation.tic % 2 == 0)  # not every host forces a respawn

        self.scene = scene = self.tracker.follow(self.sight.see(observation), observation.tic)
        controls = self._decide(observation, scene, hurt=now.health < before.health)
        self.tracker.turned(controls)
        return controls

    def _decide(self, observation: Observation, scene: Scene, hurt: bool) -> Controls:
        aim = self._shoot.step(scene)
        if aim is not None or hurt:
            self._run = None
        if aim is not None:
            self._now_doing("shoot")
            return aim
        return replace(self._step_combo(observation, scene), look_deg=self._shoot.level_view())

    def _step_combo(self, observation: Observation, scene: Scene) -> Controls:
        if self._run is not None:
            with suppress(StopIteration):
                return self._run.send(scene)
        combo = self._profile.combos[self._chooser.choose(observation, scene)]
        self._now_doing(combo.name)
        self._run = combo.run(scene, self._rng)
        return next(self._run)

    def _now_doing(self, name: str) -> None:
        if name != self.doing:
            log.debug("%s -> %s", self.doing, name)
            self.doing = name
