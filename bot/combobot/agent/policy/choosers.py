"""What picks the next Combo-Action, other than a network."""

import random
from collections.abc import Sequence
from typing import Protocol

from combobot.world.scene import Scene


class Chooser(Protocol):
    """Picks the next Combo-Action, by its index in the profile."""

    def choose(self, scene: Scene) -> int: ...

    def reset(self) -> None: ...


class RandomChooser:
    def __init__(self, choices: int, rng: random.Random) -> None:
        self._choices = choices
        self._rng = rng

    def choose(self, scene: Scene) -> int:
        return self._rng.randrange(self._choices)

    def reset(self) -> None:
        """It remembers nothing."""


class Script(Protocol):
    """Rules that name the next Combo-Action. `earlier` is the scene of the last choice."""

    def __call__(self, scene: Scene, earlier: Scene | None) -> str: ...


class ScriptedChooser:
    def __init__(self, script: Script, names: Sequence[str]) -> None:
        self._script = script
        self._names = names
        self._earlier: Scene | None = None

    def choose(self, scene: Scene) -> int:
        earlier, self._earlier = self._earlier, scene
        return self._names.index(self._script(scene, earlier))

    def reset(self) -> None:
        self._earlier = None
