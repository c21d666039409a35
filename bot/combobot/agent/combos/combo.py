"""What the scheduler needs of a Combo-Action, and of Shoot."""

import random
from collections.abc import Generator
from typing import Protocol, runtime_checkable

from combobot.world.controls import Controls
from combobot.world.scene import Scene

# One run of a Combo-Action. Each `scene = yield controls` plays a tic. A run lasts at least one
# tic, and the scheduler may end it after any.
Run = Generator[Controls, Scene, None]


class Combo(Protocol):
    """A Combo-Action with its settings."""

    @property
    def name(self) -> str: ...

    def run(self, scene: Scene, rng: random.Random) -> Run: ...


class Shooter(Protocol):
    """Shoot's state, which is made anew at each death. Every tic calls these methods in order."""

    def filter_enemies(self, scene: Scene) -> Scene:
        """Return the scene without the enemies that Shoot does not believe in."""

    def take_over(self, scene: Scene) -> Controls | None:
        """Return this tic's controls to stop the running Combo-Action, or None to let it play."""

    def add_aim(self, scene: Scene, legs: Controls) -> Controls:
        """Add aim and the trigger to the Combo-Action's controls, if Shoot did not take over."""


@runtime_checkable
class ShooterSettings(Protocol):
    """The settings of a Shoot, from which each life starts a new Shooter."""

    def start(self) -> Shooter: ...


def look(turn_deg: float) -> Generator[Controls, Scene, Scene]:
    """Turn, and wait a tic if we glimpse an enemy, because the tracker needs two sightings."""
    scene = yield Controls(turn_deg=turn_deg)
    if scene.glimpses:
        scene = yield Controls()
    return scene
