"""Climb: try a wall for a way up. Press it, jump at it and, if it is a lift, ride it."""

import random
from collections.abc import Generator
from dataclasses import dataclass

from combobot.combos.combo import Run
from combobot.world.controls import Controls
from combobot.world.scene import Scene

LOOKS = 4


@dataclass(frozen=True)
class Climb:
    name: str = "climb"
    approach_tics: int = 35
    descent_tics: int = 45
    boarding_tics: int = 25
    ride_tics: int = 170  # a lift waits for 105
    open_units: float = 80.0
    blocked_units: float = 24.0
    whim: float = 0.3

    def run(self, scene: Scene, rng: random.Random) -> Run:
        choices = []
        for _ in range(LOOKS):  # above a ledge or a lift, one sees farther than one can walk
            scene = yield Controls(turn_deg=360 / LOOKS)
            for bearing_deg in scene.depth.bearings_deg.tolist():
                beyond = scene.depth.towards(bearing_deg) / (scene.walk.towards(bearing_deg) + 60)
                heading_deg = scene.motion.facing_deg + bearing_deg
                choices.append((beyond * rng.lognormvariate(0.0, self.whim), heading_deg))
        scene = yield Controls(forward=1.0, turn_deg=max(choices)[1] - scene.motion.facing_deg)
        scene = yield from self._push(scene, self.approach_tics, until_open=False)
        square_deg = float(scene.walk.bearings_deg[scene.walk.units.argmin()])
        presses = not scene.known.peril.exit_kills
        scene = yield Controls(forward=1.0, turn_deg=square_deg, use=presses, jump=True)
        scene = yield from self._push(scene, self.descent_tics, until_open=True)
        if scene.walk.towards(0.0) > self.open_units:
            scene = yield from self._push(scene, self.boarding_tics, until_open=False)
            yield from self._push(scene, self.ride_tics, until_open=True)

    def _push(self, scene: Scene, tics: int, until_open: bool) -> Generator[Controls, Scene, Scene]:
        for _ in range(tics):
            free_units = scene.walk.towards(0.0)
            if free_units > self.open_units if until_open else free_units < self.blocked_units:
                break
            scene = yield Controls(forward=1.0)
        return scene
