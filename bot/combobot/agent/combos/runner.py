"""Playing one Combo-Action at a time."""

import random
from collections.abc import Callable
from contextlib import suppress

from combobot.agent.combos import user_code
from combobot.agent.combos.combo import Combo, Run
from combobot.world.controls import Controls
from combobot.world.scene import Scene


class Runner:
    """It asks `pick` whenever a Combo-Action ends, an enemy appears or vanishes, or we are hit."""

    def __init__(self, pick: Callable[[Scene], Combo | None], rng: random.Random) -> None:
        self.doing = "nothing"
        self._pick, self._rng = pick, rng
        self._run: Run | None = None
        self._runs_users_code = self._saw_enemies = False

    def stop(self) -> None:
        self._run = None

    def step(self, scene: Scene) -> Controls | None:
        """Return this tic's controls, or None if no Combo-Action is picked."""
        saw_enemies, self._saw_enemies = self._saw_enemies, bool(scene.enemies)
        if self._run is not None and not scene.known.hit and saw_enemies == self._saw_enemies:
            with suppress(StopIteration):
                return self._checked(self._run, self._run.send(scene))
        self._run = None
        if (combo := self._pick(scene)) is None:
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
