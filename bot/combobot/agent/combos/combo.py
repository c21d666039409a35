"""What the scheduler needs of a Combo-Action, and of Shoot."""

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


class Shooter(Protocol):
    """One life's Shoot. These are called in their order, on every tic."""

    def filter_enemies(self, scene: Scene) -> Scene:
        """The scene without the enemies that it does not believe in."""

    def take_over(self, scene: Scene) -> Controls | None:
        """This tic's controls, if it stops the running Combo-Action."""

    def add_aim(self, scene: Scene, legs: Controls) -> Controls:
        """Otherwise, its part added to the Combo-Action's."""


class ShooterSettings(Protocol):
    """A Shoot's settings."""

    def start(self) -> Shooter: ...


def look(turn_deg: float) -> Generator[Controls, Scene, Scene]:
    """Turn, and hold still for a tic if the tracker needs it to believe what we glimpse there."""
    scene = yield Controls(turn_deg=turn_deg)
    if scene.glimpses:
        scene = yield Controls()
    return scene
