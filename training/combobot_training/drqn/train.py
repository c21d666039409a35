"""`bot train supervisor`: deep recurrent Q-learning over Combo-Actions (the paper's 3.5)."""

import copy
import logging
import random
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from combobot.cli.terminal import progress_bar
from combobot.engine.setup import Rules
from combobot.jobs.executor import Executor
from combobot.jobs.job import InChild
from combobot.policy.profiles import PAPER
from combobot.world.errors import EngineLost
from combobot.world.files import make_folder
from combobot_training.checkpoint import Checkpoint, checkpoint_path
from combobot_training.data.maps import TrainingMap
from combobot_training.drqn.actor import DECISIONS_FILE, TrainingGame
from combobot_training.drqn.network import QNetwork, blank_state
from combobot_training.drqn.replay import Decisions, Replay
from combobot_training.drqn.rewards import RewardWeights
from combobot_training.run import Run

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SupervisorSettings:
    games: int
    seed: int = 0
    minutes: float = 5.0  # a game
    bots: int = 5
    games_per_round: int = 2  # played with the same weights, so they can run at once
    updates_per_game: int = 150
    replay_decisions: int = 60_000
    batch: int = 32
    history: int = 5
    discount_per_tic: float = 0.98
    learning_rate: float = 3e-4  # of RMSProp; it decays linearly to a tenth
    max_gradient_norm: float = 5.0
    target_every_updates: int = 150
    final_epsilon: float = 0.1
    exploring_share: float = 0.7  # of the games, over which epsilon falls from 1
    rewards: RewardWeights = field(default_factory=RewardWeights)

    def epsilon(self, game: int) -> float:
        progress = min(1.0, game / (self.exploring_share * self.games))
        return 1.0 + progress * (self.final_epsilon - 1.0)


def q_loss(
    network: QNetwork,
    target: QNetwork,
    sequences: Decisions,
    usable: NDArray[np.bool_],
    discount_per_tic: float,
) -> Tensor:
    """The error against y = r + discount^tics * max Q'(s'), with nothing after a death."""
    device = next(network.parameters()).device
    frames, status, action, reward, tics, died = (
        torch.from_numpy(sequences[key].copy()).to(device)
        for key in ("frame", "status", "action", "reward", "tics", "died")
    )
    state = blank_state(len(frames)).to(device)
    q, _ = network(frames[:, :-1], status[:, :-1], state)
    with torch.no_grad():
        best_next = target(frames, status, state)[0][:, 1:].amax(-1)
        y = reward[:, :-1] + ~died[:, :-1] * discount_per_tic ** tics[:, :-1] * best_next
    errors = functional.huber_loss(q.gather(-1, action[:, :-1, None])[..., 0], y, reduction="none")
    return errors[torch.from_numpy(usable).to(device)].sum() / max(1, int(usable.sum()))


class Learner:
    def __init__(
        self, network: QNetwork, settings: SupervisorSettings, checkpoint: Checkpoint
    ) -> None:
        self.replay = Replay(settings.replay_decisions)
        self._network, self._target = network, copy.deepcopy(network)
        self._optimiser = torch.optim.RMSprop(network.parameters(), eps=1e-5)
        self._settings = settings
        if checkpoint.tensors:
            checkpoint.restore("target", self._target)
            checkpoint.restore_optimiser(self._optimiser)

    def learn(self, game: int) -> None:
        """The updates that follow one game."""
        settings = self._settings
        rng = np.random.default_rng((settings.seed, game))
        decay = 1 - 0.9 * game / settings.games
        self._optimiser.param_groups[0]["lr"] = settings.learning_rate * decay
        first = game * settings.updates_per_game
        for update in range(first, first + settings.updates_per_game):
            if update % settings.target_every_updates == 0:
                self._target.load_state_dict(self._network.state_dict())
            sample = self.replay.sample(rng, settings.batch, settings.history)
            self._optimiser.zero_grad()
            q_loss(self._network, self._target, *sample, settings.discount_per_tic).backward()
            nn.utils.clip_grad_norm_(self._network.parameters(), settings.max_gradient_norm)
            self._optimiser.step()

    def save(self, checkpoint: Checkpoint, out: Path) -> None:
        checkpoint.keep("network", self._network)
        checkpoint.keep("target", self._target)
        checkpoint.keep_optimiser(self._optimiser)
        checkpoint.save(out)


def train_supervisor(
    maps: Sequence[TrainingMap], settings: SupervisorSettings, run: Run, executor: Executor
) -> Checkpoint:
    rules = Rules(settings.minutes, respawn_delay_s=0)
    torch.manual_seed(settings.seed)
    network = QNetwork(len(PAPER.combos))
    keys = [one.key for one in maps]
    checkpoint = run.open("supervisor", network, settings, maps=keys, combos=PAPER.combo_names)
    if checkpoint.finished:
        return checkpoint
    learner = Learner(network, settings, checkpoint)
    played = make_folder(run.out / "supervisor-games")  # the replay memory, for resuming
    for path in sorted(played.glob("*.npy")):
        if int(path.stem) < checkpoint.step:
            learner.replay.add_game(np.load(path))
    order = random.Random(settings.seed).sample(maps, len(maps))
    weights = checkpoint_path(run.out, "supervisor").absolute()

    def game(number: int) -> TrainingGame:
        setup = order[number % len(order)].game(
            rules, settings.bots, settings.seed * 10**6 + number
        )
        return TrainingGame(number, setup, weights, settings.epsilon(number), settings.rewards)

    with progress_bar("supervisor", settings.games, checkpoint.step) as advance:
        for first in range(checkpoint.step, settings.games, settings.games_per_round):
            learner.save(checkpoint, run.out)
            numbers = range(first, min(first + settings.games_per_round, settings.games))
            frags = _play_round([game(number) for number in numbers], played, executor)
            for number in numbers:
                note = f"epsilon {settings.epsilon(number):.2f}"
                if number in frags:
                    decisions = np.load(_game_path(played, number))
                    learner.replay.add_game(decisions)
                    note += f", {frags[number]} frags, reward {decisions['reward'].sum():.0f}"
                if len(learner.replay):
                    learner.learn(number)
                advance(note)
            checkpoint.step = numbers.stop
    if not len(learner.replay):
        raise EngineLost("no game gave a decision to learn from")
    checkpoint.finish(network, {"decisions": len(learner.replay)})
    checkpoint.save(run.out)
    shutil.rmtree(played)
    return checkpoint


def _game_path(played: Path, number: int) -> Path:
    return played / f"{number:07}.npy"


def _play_round(games: list[TrainingGame], played: Path, executor: Executor) -> dict[int, int]:
    """Each game's frags by its number, less any game that crashed."""
    frags = {}
    for outcome in executor.run(InChild("combobot_training.drqn.actor:play"), games, played):
        if outcome.error is None:
            (outcome.folder / DECISIONS_FILE).replace(_game_path(played, outcome.spec.number))
            frags[outcome.spec.number] = outcome.value
        else:
            log.warning("skipping a game on %s: %s", outcome.spec.setup.map, outcome.error)
    return frags
