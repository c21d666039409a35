"""One training game, in an engine's child process, through the runtime's own scheduler."""

import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from combobot.engine import child
from combobot.engine.lockstep import lockstep_game
from combobot.engine.setup import Setup
from combobot.perception.frames import resized
from combobot.perception.truth import Noise, TruthSight
from combobot.policy.profiles import PAPER
from combobot.policy.scheduler import Scheduler
from combobot.policy.supervisor import status_input
from combobot.world.observation import TICS_PER_SECOND, Observation
from combobot_training.checkpoint import Checkpoint
from combobot_training.drqn.network import (
    INPUT_HEIGHT,
    INPUT_WIDTH,
    QNetwork,
    StepQNetwork,
    blank_state,
)
from combobot_training.drqn.replay import DECISION, Decisions
from combobot_training.drqn.rewards import Rewards, RewardWeights

DECISIONS_FILE = "decisions.npy"


@dataclass(frozen=True)
class TrainingGame:
    number: int
    setup: Setup
    weights: Path
    epsilon: float
    rewards: RewardWeights


class RecordingChooser:
    """Chooses epsilon-greedily, and notes each decision with what came of it."""

    def __init__(self, network: QNetwork, game: TrainingGame, rng: random.Random) -> None:
        self.rewards = Rewards(game.rewards)
        self._network = StepQNetwork(network)
        self._game = game
        self._rng = rng
        self._state = blank_state(1)
        self._decisions: list[Decisions] = []
        self._open_tic: int | None = None

    @torch.no_grad()
    def choose(self, observation: Observation) -> int:
        self._close(observation.tic)
        frame = resized(observation.frame, INPUT_HEIGHT, INPUT_WIDTH)
        status = status_input(observation.status)
        q, self._state = self._network(torch.tensor(frame), torch.tensor(status), self._state)
        explore = self._rng.random() < self._game.epsilon
        action = self._rng.randrange(len(q)) if explore else int(q.argmax())
        self._decisions.append(np.array((frame, status, action, 0, 0, False, False), DECISION))
        self._open_tic = observation.tic
        return action

    def reset(self) -> None:
        if self._open_tic is not None:
            self._close(self._open_tic)
            self._decisions[-1]["died"] = True
        self._state = blank_state(1)
        self.rewards = Rewards(self._game.rewards)

    def finish(self) -> Decisions:
        if self._open_tic is not None:
            self._decisions[-1]["cut"] = True
        return np.array(self._decisions, DECISION)

    def _close(self, tic: int) -> None:
        reward = self.rewards.collect()
        if self._open_tic is not None:
            self._decisions[-1]["reward"] = reward
            self._decisions[-1]["tics"] = tic - self._open_tic
        self._open_tic = None


def play(game: TrainingGame, folder: Path) -> int:
    """Write the game's decisions into `folder`, and return its frags."""
    rng = random.Random(game.setup.seed)
    network = QNetwork(len(PAPER.combos))
    Checkpoint.load(game.weights, "supervisor").restore("network", network)
    chooser, sight = RecordingChooser(network, game, rng), TruthSight(rng, Noise())
    policy = Scheduler(PAPER, sight, chooser, rng)
    frags = 0
    with lockstep_game(game.setup, with_truth=True) as engine:
        for observation in engine:
            sight.truth = engine.truth()
            chooser.rewards.observe(observation, sight.truth)
            engine.act(policy.act(observation))
            frags = observation.status.frags
            if observation.tic % TICS_PER_SECOND == 0:
                child.report(observation.tic)
    np.save(folder / DECISIONS_FILE, chooser.finish())
    return frags
