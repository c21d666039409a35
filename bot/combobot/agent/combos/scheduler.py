"""The scheduler gives each tic to Shoot or the running Combo-Action, or else starts a new one."""

import random
from collections.abc import Mapping
from contextlib import suppress

from combobot.agent.combos import user_code
from combobot.agent.combos.choosers import AddedFirst, Chooser
from combobot.agent.combos.combo import Learnt, Run
from combobot.agent.combos.scripts import amended
from combobot.agent.combos.supervisor import Supervisor
from combobot.agent.profiles import Profile
from combobot.world.controls import Controls
from combobot.world.scene import Scene


class Scheduler:
    """The policy of the profiles that play written Combo-Actions."""

    def __init__(self, profile: Profile, chooser: Chooser, rng: random.Random) -> None:
        self.doing = "nothing"
        self.chooser = chooser
        self._profile = profile
        self._rng = rng
        self._shooter = profile.shoot.start()
        self._run: Run | None = None
        self._runs_users_code = self._saw_enemies = False

    @property
    def choices(self) -> Mapping[str, float | None]:
        chooser = self.chooser.usual if isinstance(self.chooser, AddedFirst) else self.chooser
        values = chooser.values if isinstance(chooser, Supervisor) else {}
        return {name: values.get(name) for name in self._profile.combo_names}

    def reset(self) -> None:
        self._shooter = self._profile.shoot.start()
        self._run, self._saw_enemies = None, False
        self.chooser.reset()

    def act(self, scene: Scene) -> Controls:
        return self.play(scene)[1] or Controls()

    def play(self, scene: Scene) -> tuple[Scene, Controls | None]:
        """Return the scene as Shoot believes it, and the controls unless `Learnt` was chosen."""
        try:
            scene = self._shooter.filter_enemies(scene)
            return scene, self._act(scene)
        except Exception as error:
            profile, script = self._profile, amended(self._profile.script)
            parts = *profile.combos, profile.shoot, script.rules, *dict(script.added).values()
            if users_error := user_code.located(error, parts):
                raise users_error from error
            raise

    def _act(self, scene: Scene) -> Controls | None:
        # Being hit, and an enemy's appearing or vanishing, call for a new choice.
        if scene.known.hit or bool(scene.enemies) != self._saw_enemies:
            self._run = None
        self._saw_enemies = bool(scene.enemies)
        if (controls := self._shooter.take_over(scene)) is not None:
            self._run, self.doing = None, "shoot"
            return controls
        legs = self._step_combo(scene)
        return None if legs is None else self._shooter.add_aim(scene, legs)

    def _step_combo(self, scene: Scene) -> Controls | None:
        if self._run is not None:
            with suppress(StopIteration):
                return self._checked(self._run, self._run.send(scene))
        combo = self._profile.combos[self.chooser.choose(scene)]
        if isinstance(combo, Learnt):
            self.doing, self._run = combo.name, None
            return None
        self.doing, self._run = combo.name, combo.run(scene, self._rng)
        self._runs_users_code = user_code.is_users(combo)
        user_code.check_run(combo, self._run)
        # A user's Combo-Action may end before its first tic.
        return self._checked(self._run, next(self._run, Controls()))

    def _checked(self, run: Run, controls: Controls) -> Controls:
        if self._runs_users_code:
            user_code.check_controls(run, controls)
        return controls
