"""A user's function in the place of the ace's network."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combobot.agent.ace import features_6
from combobot.agent.ace.choices import CHOICES
from combobot.agent.combos import user_code
from combobot.support.errors import BadInput


def checked_choices(action: Any, *players: int) -> NDArray[np.int64]:
    """Return one choice, or one for each of so many players. Compiled code checks no index."""
    try:
        numbers = np.asarray(action)
    except (TypeError, ValueError, RuntimeError):
        numbers = np.empty(0)
    fits = numbers.shape == (*players, len(CHOICES)) and numbers.dtype.kind in "iuf"
    if not (fits and ((numbers >= 0) & (numbers < CHOICES) & (numbers == numbers.round())).all()):
        rows = f"{players[0]} rows of " if players else ""
        raise BadInput(
            f"an action is {rows}{len(CHOICES)} whole numbers from 0, below {CHOICES} in turn, "
            f"not {' '.join(repr(action).split())[:120]}"
        )
    return numbers.astype(np.int64)


@dataclass(frozen=True)
class OwnPolicy:
    act: Callable[[NDArray[np.float32]], Any]
    on_new_life: Callable[[], object] | None


class OwnNetwork:
    """It asks the function once at the start, so that a faulty one never reaches a match."""

    def __init__(self, policy: OwnPolicy) -> None:
        self.logits = np.zeros(sum(CHOICES), np.float32)
        self._policy, self._new_life = policy, True
        self.choose(np.zeros(features_6.SIZE, np.float32))

    def reset(self) -> None:
        self._new_life = True

    def choose(self, inputs: NDArray[np.float32]) -> list[int]:
        new_life, self._new_life = self._new_life, False
        if new_life and self._policy.on_new_life:
            _call(self._policy.on_new_life)
        action = _call(self._policy.act, inputs)
        try:
            chosen = checked_choices(action)
        except BadInput as error:
            where = user_code.definition_of(_written(self._policy.act))
            raise BadInput(f"{where}{error}") from None
        # The overlay shows the choice as a certain one.
        self.logits[:] = -np.inf
        self.logits[np.cumsum(CHOICES) - CHOICES + chosen] = 0.0
        return list(chosen.tolist())


def _call(function: Callable[..., Any], *arguments: object) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        written = _written(function)
        unplaced = BadInput(f"{user_code.definition_of(written)}{type(error).__name__}: {error}")
        raise user_code.located(error, [written]) or unplaced from error


def _written(function: Any) -> Any:
    """Return the function whose source runs when this is called."""
    if isinstance(function, partial):
        return _written(function.func)
    return function if hasattr(function, "__code__") else type(function).__call__
