"""The learner's player in any game: it chooses epsilon-greedily, and notes what came of it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray

from combobot.agent.vision.camera import resized
from combobot.world.detections import Situation
from combobot.world.observation import Observation
from combobot.world.scene import Scene
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.drqn.network import Design, Ensemble, QNetwork
from combobot_training.drqn.replay import NO_TEACHER, Decisions
from combobot_training.drqn.rewards import Rewards, RewardWeights
from combobot_training.drqn.settings import LearnerSettings

Scores = dict[str, float]  # These are a game's own scores, not the shaped reward.


@dataclass(frozen=True)
class GameRequest:
    """Some games to play with the same weights."""

    network: str
    numbers: range
    settings: LearnerSettings
    weights: Path
    snapshots: tuple[Path, ...]

    def seed(self, number: int) -> int:
        return self.settings.seed * 10**6 + number


class Environment(Protocol):
    @property
    def network(self) -> str: ...

    def describe(self, settings: LearnerSettings) -> dict[str, object]:
        """Check the settings, and return what the recipe records, including the `labels`."""

    def play(self, request: GameRequest, folder: Path) -> dict[int, Scores]:
        """Play the games in an engine's child process, and save their decisions in `folder`."""


def game_file(folder: Path, number: int) -> Path:
    return folder / f"{number:07}.npy"


def load_ensemble(checkpoints: Sequence[Checkpoint]) -> Ensemble:
    members = []
    for checkpoint in checkpoints:
        members.append(QNetwork(len(checkpoint.recipe["labels"]), checkpoint.design(Design)))
        checkpoint.restore("network", members[-1])
    return Ensemble(members).eval()


class Actor:
    """Plays one game. Call `observe` with every frame, and `decide` on some of them."""

    def __init__(
        self, network: Ensemble, epsilon: float, weights: RewardWeights, rng: random.Random
    ) -> None:
        self.rewards = Rewards(weights)
        self._network = network
        self._epsilon = epsilon
        self._weights = weights
        self._rng = rng
        self._state = network.blank_state
        self._decisions: list[Decisions] = []
        self._open_tic: int | None = None
        self._enemy_in_view = False

    def observe(self, observation: Observation, situation: Situation) -> None:
        self.rewards.observe(observation, situation)
        self._enemy_in_view = bool(situation.enemy_ids)

    @torch.inference_mode()
    def decide(
        self,
        observation: Observation | Scene,
        status: NDArray[np.float32],
        teacher: int = NO_TEACHER,
        obeying: bool = False,
    ) -> int:
        """A teacher's choice is noted and, when `obeying`, takes the place of the network's."""
        self._close(observation.tic)
        frame = resized(observation.frame, *self._network.design.frame_size)
        q, self._state = self._network(torch.tensor(frame), torch.tensor(status), self._state)
        action = teacher if obeying else int(q.argmax())
        if self._rng.random() < self._epsilon:
            action = self._rng.randrange(len(q))
        fields = frame, status, self._enemy_in_view, action, teacher, 0, 0, False, False
        self._decisions.append(np.array(fields, self._network.decision))
        self._open_tic = observation.tic
        return action

    def end_life(self) -> None:
        if self._open_tic is not None:
            self._close(self._open_tic)
            self._decisions[-1]["died"] = True
        self._state = self._network.blank_state
        self.rewards = Rewards(self._weights)

    def save(self, folder: Path, number: int) -> None:
        if self._open_tic is not None:
            self._decisions[-1]["cut"] = True
        np.save(game_file(folder, number), np.array(self._decisions, self._network.decision))

    def _close(self, tic: int) -> None:
        reward = self.rewards.collect()
        if self._open_tic is not None:
            self._decisions[-1]["reward"] = reward
            self._decisions[-1]["tics"] = tic - self._open_tic
        self._open_tic = None
