"""Wade: get off a floor that hurts, by the way we came."""

import random
from dataclasses import dataclass, replace

from combobot.combos.combo import Run
from combobot.combos.steering import drive, way_to
from combobot.world.plane import bearing_of
from combobot.world.scene import Scene


@dataclass(frozen=True)
class Wade:
    name: str = "wade"
    tics: int = 12
    bank_units: float = 40.0  # we jump at whatever is this near: a pool's bank is often high

    def run(self, scene: Scene, rng: random.Random) -> Run:
        for _ in range(self.tics):
            safe = scene.known.peril.safe_floor
            heading_deg = bearing_of(safe)
            banked = scene.known.around.towards(heading_deg) < self.bank_units
            if scene.motion.stuck_tics:
                heading_deg = way_to(scene, heading_deg, abs(safe))
            scene = yield replace(drive(scene, heading_deg, heading_deg), jump=banked)
