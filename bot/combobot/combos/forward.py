"""Forward: run straight on, for longer the deeper the middle of the view is."""

import random
from dataclasses import dataclass

from combobot.combos.combo import Run
from combobot.world.controls import Controls
from combobot.world.scene import Scene


@dataclass(frozen=True)
class Forward:
    name: str = "forward"
    units_per_tic: float = 14.0  # a little under top speed, since a run starts from rest
    min_tics: int = 4
    max_tics: int = 30

    def run(self, scene: Scene, rng: random.Random) -> Run:
        tics = round(scene.depth.towards(0.0) / self.units_per_tic)
        for _ in range(min(max(tics, self.min_tics), self.max_tics)):
            yield Controls(forward=1.0)
