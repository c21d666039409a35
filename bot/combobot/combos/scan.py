"""Scan: look for whoever hit us, without stopping."""

import random
from dataclasses import dataclass

from combobot.combos.combo import Run
from combobot.combos.steering import drive, glance_round
from combobot.world.plane import bearing_of
from combobot.world.scene import Scene


@dataclass(frozen=True)
class Scan:
    name: str = "scan"

    def run(self, scene: Scene, rng: random.Random) -> Run:
        heading_deg = bearing_of(scene.motion.velocity)
        if scene.enemies:
            yield drive(scene, heading_deg)
        else:
            yield from glance_round(scene, heading_deg)
