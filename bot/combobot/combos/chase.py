"""Chase: follow an enemy to the corner where it vanished."""

import random
from dataclasses import dataclass, field

from combobot.combos.combo import Run
from combobot.combos.steering import Gait, travel, way_to
from combobot.world.scene import Scene


@dataclass(frozen=True)
class Chase:
    name: str = "chase"
    tics: int = 12
    gait: Gait = field(default_factory=Gait)

    def run(self, scene: Scene, rng: random.Random) -> Run:
        def pilot(scene: Scene) -> float | None:
            enemy = scene.known.vanished or next(iter(scene.enemies), None)
            return way_to(scene, enemy.bearing_deg, enemy.range_units) if enemy else None

        yield from travel(scene, pilot, self.tics, self.gait)
