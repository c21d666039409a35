"""Recurrent Q-networks in play: the supervisor, and the chooser of primitive actions."""

import random
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from combobot.agent.combos.choosers import Script
from combobot.agent.combos.features import FEATURE_SETS, input_size, read_features
from combobot.agent.vision.camera import resized
from combobot.agent.vision.model import Model
from combobot.support.errors import BadInput
from combobot.world.observation import Frame
from combobot.world.scene import Scene


class QNetwork:
    """A model with its recurrent state."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.reset()

    def reset(self) -> None:
        self._state = np.zeros(self._model.metadata.inputs["state"], np.float32)

    def values(self, frame: Frame, status: NDArray[np.float32]) -> NDArray[np.float32]:
        frame = resized(frame, self._model.frame_height, self._model.frame_width)
        q, self._state = self._model(frame=frame, status=status, state=self._state)
        return q


class Supervised(Protocol):
    """What a supervisor needs of its profile."""

    @property
    def combo_names(self) -> tuple[str, ...]: ...
    @property
    def script(self) -> Script: ...
    @property
    def rescue_tics(self) -> int: ...
    @property
    def exploration(self) -> float: ...


class Supervisor:
    def __init__(self, model: Model, profile: Supervised, rng: random.Random) -> None:
        self._labels = model.metadata.labels
        if not set(profile.combo_names) <= set(self._labels):
            raise BadInput(
                f"model {model.path} chooses among {', '.join(model.metadata.labels)}, "
                f"but the profile has {', '.join(profile.combo_names)}"
            )
        self._senses = model.metadata.senses
        known = set(self._senses) <= FEATURE_SETS.keys()
        size = known and input_size(self._senses, len(self._labels))
        if model.metadata.inputs["status"] != [size]:
            raise BadInput(f"model {model.path} reads senses that this release does not have")
        self._network = QNetwork(model)
        self._profile = profile
        self._rng = rng
        self.values: dict[str, float] = {}  # These are the last Q-values, for the overlay.

    def reset(self) -> None:
        self._network.reset()

    def choose(self, scene: Scene) -> int:
        status = read_features(scene, self._senses, self._labels)
        q, names = self._network.values(scene.frame, status), self._profile.combo_names
        q = q[[self._labels.index(name) for name in names]]
        self.values = dict(zip(names, q.tolist(), strict=True))
        if 0 < self._profile.rescue_tics <= scene.motion.stuck_tics:
            return names.index(self._profile.script(scene, scene))
        if self._rng.random() < self._profile.exploration:
            return self._rng.randrange(len(names))
        return int(q.argmax())
