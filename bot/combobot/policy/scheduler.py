"""The scheduler: Shoot first, else the running Combo-Action, else ask for a new one."""

import logging
import random
from contextlib import suppress
from dataclasses import replace

from combobot.combos.combo import Run
from combobot.perception.memory import Memory
from combobot.policy.choosers import Chooser
from combobot.policy.handicap import FULL, SKILLS, Handicap, Skill
from combobot.policy.profiles import Profile
from combobot.world.controls import Controls
from combobot.world.observation import SPAWN_FREEZE_TICS, Observation, Status
from combobot.world.scene import Scene, Sight

log = logging.getLogger(__name__)


class Scheduler:
    """The whole policy. Training and play differ only in the sight and the chooser."""

    def __init__(
        self,
        profile: Profile,
        sight: Sight,
        chooser: Chooser,
        rng: random.Random,
        skill: Skill = SKILLS[FULL],
    ) -> None:
        self.sight = sight
        self.doing = "nothing"
        self.scene: Scene | None = None  # the last one, for those who watch
        self.profile = profile
        self._chooser = chooser
        self._rng = rng
        self._shoot = profile.shoot.start()
        self.memory = Memory(profile.tracker)
        self._handicap = Handicap(skill, rng)
        self._run: Run | None = None
        self._status = Status()
        self._frozen_tics = 0

    def reset(self) -> None:
        """Forget this life."""
        self._shoot = self.profile.shoot.start()
        self.memory.reset()
        self._run = self.scene = None
        self._chooser.reset()

    def start_over(self) -> None:
        """Forget this match too."""
        self.memory, self._frozen_tics = Memory(self.profile.tracker), 0
        self.reset()

    def act(self, observation: Observation, given: Controls | None = None) -> Controls:
        """`given` is what the engine gets in place of our answer, as in a replay."""
        before, now = self._status, observation.status
        self._status = now
        # The counter also tells of a death whose tics the caller skipped.
        if now.deaths != before.deaths or now.dead != before.dead:
            self.reset()
        if now.dead:
            self._now_doing("dead")
            self._frozen_tics = SPAWN_FREEZE_TICS
            return Controls(use=observation.tic % 2 == 0)  # not every host forces a respawn

        had_company = self.scene is not None and bool(self.scene.enemies)
        scene = self.memory.follow(
            observation, self.sight.see(observation, self.memory.wants_survey)
        )
        scene = replace(self._handicap.applied(scene), doing=self.doing)
        self.scene = scene = self._shoot.watch(scene)
        if scene.known.hit or bool(scene.enemies) != had_company:
            self._run = None
        frozen = self._frozen_tics >= scene.motion.lag_tics
        self._frozen_tics -= 1
        controls = Controls() if frozen else self._decide(observation, scene)
        self.memory.acted(given or controls)
        return controls

    def _decide(self, observation: Observation, scene: Scene) -> Controls:
        if (aim := self._shoot.alone(scene)) is not None:
            self._run = None
            self._now_doing("shoot")
            return aim
        return self._shoot.beside(scene, self._step_combo(observation, scene))

    def _step_combo(self, observation: Observation, scene: Scene) -> Controls:
        if self._run is not None:
            with suppress(StopIteration):
                return self._run.send(scene)
        combo = self.profile.combos[self._chooser.choose(observation, scene)]
        self._now_doing(combo.name)
        self._run = combo.run(scene, self._rng)
        return next(self._run, Controls())  # a user's may end before its first tic

    def _now_doing(self, name: str) -> None:
        if name != self.doing:
            log.debug("%s -> %s", self.doing, name)
            self.doing = name
