"""The paper's three Combo-Actions: Forward, Turn and Rotate."""

import random
from dataclasses import dataclass

from combobot.agent.combos.combo import Run, look
from combobot.world.controls import Controls, wrap_deg
from combobot.world.scene import Scene

LOOKS = 4


@dataclass(frozen=True)
class Forward:
    """Run straight on, for longer the deeper the middle of the view is."""

    name: str = "forward"
    units_per_tic: float = 14.0  # This is under top speed, since a run starts from rest.
    min_tics: int = 4
    max_tics: int = 30

    def run(self, scene: Scene, rng: random.Random) -> Run:
        tics = round(scene.depth.towards(0.0) / self.units_per_tic)
        for _ in range(min(max(tics, self.min_tics), self.max_tics)):
            yield Controls(forward=1.0)


@dataclass(frozen=True)
class Turn:
    """Take four looks a quarter turn apart, then face the most open direction."""

    name: str = "turn"
    # A window is deep but cannot be walked through. Without these two, Turn would face the same
    # window for the rest of the match.
    min_turn_deg: float = 20.0
    whim: float = 0.25  # This is the relative noise on each direction's depth.

    def run(self, scene: Scene, rng: random.Random) -> Run:
        step_deg = 360 / LOOKS
        choices: list[tuple[float, float]] = []
        for steps in range(1, LOOKS + 1):
            scene = yield from look(step_deg)
            for bearing_deg in scene.depth.bearings_deg.tolist():
                heading_deg = wrap_deg(steps * step_deg + bearing_deg)
                if abs(heading_deg) >= self.min_turn_deg:
                    appeal = scene.depth.towards(bearing_deg) * rng.lognormvariate(0.0, self.whim)
                    choices.append((appeal, heading_deg))
        yield Controls(turn_deg=max(choices)[1])


@dataclass(frozen=True)
class Rotate:
    """Scan all round for an enemy, and stop at the first."""

    name: str = "rotate"
    looks: int = 4

    def run(self, scene: Scene, rng: random.Random) -> Run:
        for _ in range(self.looks):
            scene = yield from look(360 / self.looks)
            if scene.enemies:
                return
