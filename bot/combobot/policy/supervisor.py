"""The supervisor: a recurrent Q-network that chooses the next Combo-Action."""

import random

import numpy as np
from numpy.typing import NDArray

from combobot.inference.model import Model
from combobot.perception.frames import resized
from combobot.policy.profiles import Profile
from combobot.world.errors import BadInput
from combobot.world.observation import Observation, Status


def status_input(status: Status) -> NDArray[np.float32]:
    return np.array((status.health, status.ammo), np.float32)


class Supervisor:
    def __init__(self, model: Model, profile: Profile, rng: random.Random) -> None:
        if tuple(model.metadata.labels) != profile.combo_names:
            raise BadInput(
                f"model {model.path} chooses among {', '.join(model.metadata.labels)}, "
                f"but the profile has {', '.join(profile.combo_names)}"
            )
        self._model = model
        self._exploration = profile.exploration
        self._rng = rng
        self.reset()

    def reset(self) -> None:
        self._state = np.zeros(self._model.metadata.inputs["state"], np.float32)

    def choose(self, observation: Observation) -> int:
        frame = resized(observation.frame, self._model.frame_height, self._model.frame_width)
        q, self._state = self._model(
            frame=frame, status=status_input(observation.status), state=self._state
        )
        if self._rng.random() < self._exploration:
            return self._rng.randrange(len(q))
        return int(q.argmax())
