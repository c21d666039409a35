"""Escape: when stuck, press whatever is in the way, then run off in any other direction."""

import random
from dataclasses import dataclass

from combobot.combos.combo import Run
from combobot.world.controls import Controls
from combobot.world.scene import Scene


@dataclass(frozen=True)
class Escape:
    name: str = "escape"
    min_turn_deg: float = 60.0
    min_tics: int = 8
    max_tics: int = 20

    def run(self, scene: Scene, rng: random.Random) -> Run:
        yield Controls()  # the engine takes only a fresh press
        yield Controls(use=True)
        # The picture has misled us here, so it has no say in the direction.
        turn_deg = rng.choice((-1, 1)) * rng.uniform(self.min_turn_deg, 180)
        yield Controls(forward=1.0, turn_deg=turn_deg)
        for _ in range(rng.randint(self.min_tics, self.max_tics)):
            yield Controls(forward=1.0)
