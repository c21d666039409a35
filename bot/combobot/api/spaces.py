"""What an outside agent sees and does in the environments: the spaces, and their meanings."""

import operator
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from combobot.agent.ace import features_6
from combobot.agent.ace.choices import CHOICES
from combobot.agent.ace.own_policy import checked_choices
from combobot.api import scene_vector
from combobot.support.errors import BadInput
from combobot.world.controls import Controls
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH, SLOTS, Frame, Status

OBSERVATIONS = ("pixels", "scene", "features")
ACTIONS = ("continuous", "discrete", "choices")

# These are the turn and the look in one tic, at the ends of a continuous action's range.
TURN_DEG = 15.0
LOOK_DEG = 5.0
CONTINUOUS_SIZE = 7
MAX_STATUS = 1000

# A trained agent depends on these numbers and their order, so add to the end only.
_MOVES = ((0, 0), (1, 0), (-1, 0), (0, -1), (0, 1))
_TURNS_DEG = (0.0, -1.0, 1.0, -5.0, 5.0)
DISCRETE_ACTIONS = (
    *(
        Controls(forward, right, turn_deg, attack=attack)
        for (forward, right), turn_deg, attack in product(_MOVES, _TURNS_DEG, (False, True))
    ),
    Controls(use=True),
)


@dataclass(frozen=True)
class View:
    """One player's part of the game at one step."""

    slot: int
    step: int
    frame: Frame
    status: Status
    vector: NDArray[np.float32] | None = None  # This is the scene or the features, if wanted.
    flags: dict[str, bool] = field(default_factory=dict)  # These go with the features.
    over: bool = False

    def info(self) -> dict[str, Any]:
        status = self.status
        return {
            "frags": status.frags,
            "deaths": status.deaths,
            "hits": status.hits,
            "damage_dealt": status.damage,
            "damage_taken": status.damage_taken,
            **self.flags,
        }

    def observation(self) -> Any:
        if self.vector is not None:
            return self.vector.copy()
        now = self.status
        status = np.array((now.health, now.armor, now.weapon_slot, now.ammo, now.dead), np.float32)
        return {"frame": self.frame.copy(), "status": status.clip(0, MAX_STATUS)}


def observation_space(kind: str) -> spaces.Space[Any]:
    if kind == "features":
        return spaces.Box(-np.inf, np.inf, (features_6.SIZE,), np.float32)
    if kind == "scene":
        return spaces.Box(-1.0, 1.0, (scene_vector.SIZE,), np.float32)
    return spaces.Dict(
        frame=spaces.Box(0, 255, (FRAME_HEIGHT, FRAME_WIDTH, 3), np.uint8),
        status=spaces.Box(0, MAX_STATUS, (5,), np.float32),
    )


def action_space(kind: str) -> spaces.Space[Any]:
    if kind == "choices":
        return spaces.MultiDiscrete(list(CHOICES))
    if kind == "discrete":
        return spaces.Discrete(len(DISCRETE_ACTIONS))
    return spaces.Box(-1.0, 1.0, (CONTINUOUS_SIZE,), np.float32)


def controls_for(action: Any, kind: str) -> Controls | list[int]:
    """The controls for each tic of a step, or the choices from which the ace's pilot makes them."""
    if kind == "choices":
        return list(checked_choices(action).tolist())
    return _discrete(action) if kind == "discrete" else _continuous(action)


def _discrete(action: Any) -> Controls:
    try:
        index = operator.index(action)
    except TypeError:
        index = -1
    if not 0 <= index < len(DISCRETE_ACTIONS):
        last = len(DISCRETE_ACTIONS) - 1
        raise BadInput(f"an action is a whole number from 0 to {last}, not {action!r}")
    return DISCRETE_ACTIONS[index]


def _continuous(action: Any) -> Controls:
    try:
        numbers = np.asarray(action, np.float64)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (CONTINUOUS_SIZE,) or not np.isfinite(numbers).all():
        raise BadInput(f"an action is {CONTINUOUS_SIZE} finite numbers, not {action!r}")
    forward, right, turn, look, attack, use, weapon = numbers.clip(-1, 1).tolist()
    slot = int(np.ceil(weapon * len(SLOTS))) if weapon > 0 else None
    return Controls(forward, right, TURN_DEG * turn, LOOK_DEG * look, attack > 0, use > 0, slot)
