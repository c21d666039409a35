"""What picks the next Combo-Action, other than a network."""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from combobot.agent.combos.user_code import definition_of
from combobot.support.errors import BadInput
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
        if (name := self._script(scene, earlier)) not in self._names:
            where = definition_of(getattr(self._script, "rules", self._script))
            raise BadInput(f"{where}the script chose {name!r}, not one of {', '.join(self._names)}")
        return self._names.index(name)

    def reset(self) -> None:
        self._earlier = None


class AddedFirst:
    """Picks an added Combo-Action whose condition holds, and otherwise asks the usual chooser."""

    def __init__(
        self,
        added: Mapping[str, Callable[[Scene], bool]],
        usual: Chooser,
        usual_names: Sequence[str],
        names: Sequence[str],
    ) -> None:
        self.usual = usual
        self._added = added
        self._usual_names = usual_names
        self._names = names

    def choose(self, scene: Scene) -> int:
        for name, when in self._added.items():
            if when(scene):
                return self._names.index(name)
        return self._names.index(self._usual_names[self.usual.choose(scene)])

    def reset(self) -> None:
        self.usual.reset()
