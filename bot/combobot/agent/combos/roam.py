"""Roam: run along free space to where we have not been, and look round on the way."""

import random
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from combobot.agent.combos.combo import Run
from combobot.agent.combos.steering import Gait, glance_round, travel
from combobot.world.geometry import bearing_of
from combobot.world.scene import Scene

TOP_SPEED = 16.0


@dataclass(frozen=True)
class Roam:
    name: str = "roam"
    tics: int = 12
    gait: Gait = field(default_factory=Gait)
    far_units: float = 500.0  # a longer way is no better
    persistence: float = 1.2  # the preference for going on as we are
    curiosity: float = 1.5
    eagerness: float = 0.8  # to go where the fights are
    whim: float = 0.2
    glances: bool = True
    caution: float = 1.5  # The dislike of floors that have hurt us.

    def prospects(self, scene: Scene) -> NDArray[np.float32]:
        """For each direction round us: is it long, new, and towards the fights?"""
        known = scene.known
        lured = (known.lure * np.exp(-1j * np.radians(known.around.bearings_deg))).real
        length = np.minimum(known.around.units, self.far_units)
        # Novelty includes the floor's safety, so that part is given its own exponent.
        liking = known.novelty() ** self.curiosity
        if self.caution != self.curiosity:
            liking = liking * known.floor_safety() ** (self.caution - self.curiosity)
        return np.asarray(length * liking * np.exp(self.eagerness * lured))

    def run(self, scene: Scene, rng: random.Random) -> Run:
        whim_deg = rng.uniform(0, 360)

        def pilot(scene: Scene) -> float:
            around, motion = scene.known.around, scene.motion
            onward = np.cos(np.radians(around.bearings_deg - bearing_of(motion.velocity)))
            fancy = np.cos(2 * np.radians(around.bearings_deg + motion.facing_deg - whim_deg))
            pace = 0.3 + 0.7 * min(abs(motion.velocity) / TOP_SPEED, 1.0)
            appeal = self.prospects(scene) * np.exp(
                self.persistence * pace * onward + self.whim * fancy
            )
            appeal = 2 * appeal + np.roll(appeal, 1) + np.roll(appeal, -1)  # the middle of a gap
            return float(around.bearings_deg[appeal.argmax()])

        scene = yield from travel(scene, pilot, self.tics, self.gait)
        if self.glances:
            yield from glance_round(scene, pilot(scene))
