"""A profile of primitive actions like Arnold's: each holds buttons, and nothing aims for it."""

import random
from dataclasses import dataclass, replace

from combobot.agent.combos.combo import Run
from combobot.agent.profiles import Profile
from combobot.world.controls import Controls
from combobot.world.scene import Scene

HOLD_TICS = 4
TURN_DEG = 3.5  # The engine's turning keys turn this far in a tic.

_MOVES = {
    "stand": Controls(),
    "forward": Controls(forward=1.0),
    "left": Controls(right=-1.0),
    "right": Controls(right=1.0),
    "turn-left": Controls(turn_deg=-TURN_DEG),
    "turn-right": Controls(turn_deg=TURN_DEG),
    "forward+turn-left": Controls(forward=1.0, turn_deg=-TURN_DEG),
    "forward+turn-right": Controls(forward=1.0, turn_deg=TURN_DEG),
}


@dataclass(frozen=True)
class Hold:
    name: str
    controls: Controls

    def run(self, scene: Scene, rng: random.Random) -> Run:
        end_tic = scene.tic + HOLD_TICS  # Training draws none of the tics in between.
        while scene.tic < end_tic:
            scene = yield self.controls


@dataclass(frozen=True)
class NoShoot:
    def start(self) -> "NoShoot":
        return self

    def filter_enemies(self, scene: Scene) -> Scene:
        """Hide all enemies, so that the detector cannot even prompt a decision."""
        return replace(scene, enemies=())

    def take_over(self, scene: Scene) -> None:
        return None

    def add_aim(self, scene: Scene, legs: Controls) -> Controls:
        return legs


PROFILE = Profile(
    (
        *(Hold(name, move) for name, move in _MOVES.items()),
        *(Hold(f"{name}+attack", replace(move, attack=True)) for name, move in _MOVES.items()),
    ),
    script=lambda scene, earlier: "forward",
    shoot=NoShoot(),
)
