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
    far_units: float = 500.0  # A way that is longer than this is no better.
    persistence: float = 1.2  # This is the preference for keeping our direction.
    curiosity: float = 1.5
    eagerness: float = 0.8  # This is the preference for going where the fights are.
    whim: float = 0.2
    glances: bool = True
    caution: float = 1.5  # This is the dislike of floors that have hurt us.

    def prospects(self, scene: Scene) -> NDArray[np.float32]:
        """Rate each direction round us by its length, its novelty, and the fights it leads to."""
        known = scene.known
        towards_fights = (
            known.fight_direction * np.exp(-1j * np.radians(known.around.bearings_deg))
        ).real
        length = np.minimum(known.around.units, self.far_units)
        # Novelty includes the floor's safety, so that part is given its own exponent.
        liking = known.novelty() ** self.curiosity
        if self.caution != self.curiosity:
            liking = liking * known.floor_safety() ** (self.caution - self.curiosity)
        return np.asarray(length * liking * np.exp(self.eagerness * towards_fights))

    def run(self, scene: Scene, rng: random.Random) -> Run:
        noise_deg = rng.uniform(0, 360)

        def pilot(scene: Scene) -> float:
            around, motion = scene.known.around, scene.motion
            onward = np.cos(np.radians(around.bearings_deg - bearing_of(motion.velocity)))
            noise = np.cos(2 * np.radians(around.bearings_deg + motion.facing_deg - noise_deg))
            pace = 0.3 + 0.7 * min(abs(motion.velocity) / TOP_SPEED, 1.0)
            appeal = self.prospects(scene) * np.exp(
                self.persistence * pace * onward + self.whim * noise
            )
            # Smoothing makes the middle of a gap win over its edges.
            ring = np.concatenate((appeal[-1:], appeal, appeal[:1]))
            appeal = 2 * appeal + ring[:-2] + ring[2:]
            return float(around.bearings_deg[appeal.argmax()])

        scene = yield from travel(scene, pilot, self.tics, self.gait)
        if self.glances:
            yield from glance_round(scene, pilot(scene))
