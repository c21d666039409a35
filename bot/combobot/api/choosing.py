"""The ace's sight, memory and Shoot, for an outside player who chooses once in each step."""

import random
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from combobot.agent.ace import features_6
from combobot.agent.ace.choices import CHOICES
from combobot.agent.ace.policy import AcePolicy
from combobot.agent.agent import LoadedAgent
from combobot.agent.profiles import ACE
from combobot.agent.shooting.shoot import Gunnery
from combobot.agent.vision.sight import Sight
from combobot.world.controls import Controls
from combobot.world.observation import Observation
from combobot.world.scene import Scene

# It is given the features, whether the player waits, and whether a new life starts.
Ask = Callable[[NDArray[np.float32], bool, bool], list[int]]


class Chooser:
    """It asks in the first tic of every step, also when the player cannot move."""

    def __init__(self, sight: Sight, seed: int, correct: Callable[[Scene], Scene]) -> None:
        rng = random.Random(seed)
        self._outside, self._correct = _Outside(), correct
        self._agent = LoadedAgent(ACE, sight, _SteppedPolicy(self._outside, rng), rng)

    def act(self, observation: Observation, ask: Ask | None) -> Controls:
        """`ask` is given when a step starts."""
        self._outside.ask = ask
        controls = self._agent.act(observation, correct=self._correct)
        if self._outside.ask is not None:
            self._outside.ask(np.zeros(features_6.SIZE, np.float32), True, False)
        return controls


class _Outside:
    """It stands in the place of the ace's network."""

    def __init__(self) -> None:
        self.logits = np.zeros(sum(CHOICES), np.float32)
        self.ask: Ask | None = None
        self._new_life = True

    def reset(self) -> None:
        self._new_life = True

    def choose(self, inputs: NDArray[np.float32]) -> list[int]:
        ask, new_life, self.ask, self._new_life = self.ask, self._new_life, None, False
        assert ask is not None
        return ask(inputs, False, new_life)


class _SteppedPolicy(AcePolicy):
    """All outside players decide in the same tics, whenever their lives began."""

    def __init__(self, outside: _Outside, rng: random.Random) -> None:
        assert isinstance(ACE.shoot, Gunnery)
        super().__init__(outside, ACE.shoot, ACE.combos, ACE.script, rng)
        self._outside = outside

    def _decision_is_due(self, tic: int) -> bool:
        return self._outside.ask is not None
