"""Roam: run along free space to where we have not been, and look round on the way."""

import random
from dataclasses import dataclass

import numpy as np

from combobot.combos.combo import Run
from combobot.combos.steering import glance_round, travel
from combobot.world.plane import bearing_of
from combobot.world.scene import Scene

TOP_SPEED = 16.0


@dataclass(frozen=True)
class Roam:
    name: str = "roam"
    tics: int = 12
    far_units: float = 500.0  # a longer way is no better
    persistence: float = 1.2  # the preference for going on as we are
    curiosity: float = 1.5
    whim: float = 0.2
    glances: bool = True

    def run(self, scene: Scene, rng: random.Random) -> Run:
        whim_deg = rng.uniform(0, 360)

        def pilot(scene: Scene) -> float:
            around, motion = scene.known.around, scene.motion
            onward = np.cos(np.radians(around.bearings_deg - bearing_of(motion.velocity)))
            fancy = np.cos(2 * np.radians(around.bearings_deg + motion.facing_deg - whim_deg))
            pace = 0.3 + 0.7 * min(abs(motion.velocity) / TOP_SPEED, 1.0)
            appeal = (
                np.minimum(around.units, self.far_units) * scene.known.novelty() ** self.curiosity
            )
            appeal = appeal * np.exp(self.persistence * pace * onward + self.whim * fancy)
            appeal = 2 * appeal + np.roll(appeal, 1) + np.roll(appeal, -1)  # the middle of a gap
            return float(around.bearings_deg[appeal.argmax()])

        scene = yield from travel(scene, pilot, self.tics)
        if self.glances:
            yield from glance_round(scene, pilot(scene))
