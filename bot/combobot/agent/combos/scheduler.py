"""The policy of the written profiles: a chooser picks Combo-Actions, and Shoot adds the aim."""

import math
import random
from collections.abc import Mapping, Sequence

from combobot.agent.combos.choosers import AddedFirst, Chooser
from combobot.agent.combos.combo import Combo, ShooterSettings
from combobot.agent.combos.runner import Runner
from combobot.agent.combos.supervisor import Supervisor
from combobot.world.controls import Controls
from combobot.world.scene import Scene


class Scheduler:
    next_decision_tic = math.inf  # A Combo-Action does not say when it will end.

    def __init__(
        self, combos: Sequence[Combo], shoot: ShooterSettings, chooser: Chooser, rng: random.Random
    ) -> None:
        self.doing = "nothing"
        self.chooser = chooser
        self._combos, self._shoot = combos, shoot
        self._shooter = shoot.start()
        self._runner = Runner(lambda scene: combos[self.chooser.choose(scene)], rng)

    @property
    def choices(self) -> Mapping[str, float | None]:
        chooser = self.chooser.usual if isinstance(self.chooser, AddedFirst) else self.chooser
        values = chooser.values if isinstance(chooser, Supervisor) else {}
        return {combo.name: values.get(combo.name) for combo in self._combos}

    def reset(self) -> None:
        self._shooter = self._shoot.start()
        self._runner.stop()
        self.chooser.reset()

    def act(self, scene: Scene) -> Controls:
        scene = self._shooter.filter_enemies(scene)
        if (controls := self._shooter.take_over(scene)) is not None:
            self._runner.stop()
            self.doing = "shoot"
            return controls
        legs = self._runner.step(scene) or Controls()
        self.doing = self._runner.doing
        return self._shooter.add_aim(scene, legs)
