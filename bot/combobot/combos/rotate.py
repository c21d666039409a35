"""Rotate: scan all round for an enemy, and stop at the first."""

import random
from dataclasses import dataclass

from combobot.combos.combo import Run, look
from combobot.world.scene import Scene


@dataclass(frozen=True)
class Rotate:
    name: str = "rotate"
    looks: int = 4

    def run(self, scene: Scene, rng: random.Random) -> Run:
        for _ in range(self.looks):
            scene = yield from look(360 / self.looks)
            if scene.enemies:
                return
