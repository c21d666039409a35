"""What picks the next Combo-Action, other than a network."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from combobot.policy.outlook import Outlook
from combobot.world.observation import Observation
from combobot.world.scene import Scene


class Chooser(Protocol):
    """Picks the next Combo-Action, by its index in the profile."""

    def choose(self, observation: Observation, scene: Scene) -> int: ...

    def reset(self) -> None: ...


class RandomChooser:
    def __init__(self, choices: int, rng: random.Random) -> None:
        self._choices = choices
        self._rng = rng

    def choose(self, observation: Observation, scene: Scene) -> int:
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

    def choose(self, observation: Observation, scene: Scene) -> int:
        earlier, self._earlier = self._earlier, scene
        return self._names.index(self._script(scene, earlier))

    def reset(self) -> None:
        self._earlier = None


@dataclass(frozen=True)
class PaperScript:
    """Turn when the way is blocked or dull, and else run, with a look round after each run."""

    open_units: float = 70.0
    promise: float = 0.45

    def __call__(self, scene: Scene, earlier: Scene | None) -> str:
        outlook = Outlook.of(scene)
        stuck = scene.motion.stuck_tics > 0 and scene.doing != "turn"
        if outlook.weapon and not stuck:
            return "forward"
        if stuck or outlook.free_units < self.open_units:
            return "turn"
        if earlier is None:  # a spawn point faces the way on
            return "forward"
        if outlook.promise < self.promise and not scene.doing == earlier.doing == "turn":
            return "turn"
        return "rotate" if scene.doing == "forward" else "forward"
