"""What the scheduler needs of a Combo-Action."""

import random
from collections.abc import Generator
from typing import Protocol

from combobot.world.controls import Controls
from combobot.world.scene import Scene

# One execution: `scene = yield controls` plays a tic. It lasts at least one, and may be cut short.
Run = Generator[Controls, Scene, None]


class Combo(Protocol):
    """A Combo-Action with its settings."""

    @property
    def name(self) -> str: ...

    def run(self, scene: Scene, rng: random.Random) -> Run: ...


def look(turn_deg: float) -> Generator[Controls, Scene, Scene]:
    """Turn, and hold still for a tic if the tracker needs it to believe what we glimpse there."""
    scene = yield Controls(turn_deg=turn_deg)
    if scene.glimpses:
        scene = yield Controls()
    return scene
