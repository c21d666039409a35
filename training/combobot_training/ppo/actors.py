"""Playing the sandbox with the network, to get the rollouts that PPO learns from."""

import copy
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from combobot.agent.policy.ace.features import DECISION_TICS
from combobot.world.observation import TICS_PER_SECOND
from combobot_training.ppo.network import (
    AceNetwork,
    ActorCritic,
    log_probability_and_entropy,
    sample,
)
from combobot_training.ppo.settings import PpoSettings
from combobot_training.sandbox import state
from combobot_training.sandbox.sandbox import Sandbox
from combobot_training.sandbox.terrain import Terrain

CROWD = 4  # In a game of this many learners, an earlier snapshot plays the last seat.


class Rollout(NamedTuple):
    """Each is steps x learners."""

    inputs: Tensor
    secrets: Tensor
    progress: Tensor
    new_lives: Tensor
    states: Tensor  # Before the step.
    choices: Tensor
    log_probabilities: Tensor
    values: Tensor
    events: Tensor


class Actors:
    """With a GPU, the processors would wait for each decision and each update.

    So there the games are in two groups that take turns, and the next rollout is played during an
    update, with the weights from before it.
    """

    def __init__(
        self,
        terrains: Sequence[Terrain],
        settings: PpoSettings,
        model: ActorCritic,
        seed: int,
        device: torch.device,
    ) -> None:
        self.snapshot = copy.deepcopy(model.policy)
        self._model, self._horizon, self._overlaps = model, settings.horizon, device.type == "cuda"
        count, threads = 1 + self._overlaps, torch.get_num_threads()
        games, memory = -(-settings.games // count), settings.design.memory
        self._groups = [
            _Group(
                Sandbox(terrains, settings.variety, games, count * seed + n, threads),
                memory,
                device,
            )
            for n in range(count)
        ]
        self._alone = torch.cat([group.alone for group in self._groups])
        self._threads = ThreadPoolExecutor(count)
        self._playing: list[Future[tuple[Rollout, Tensor]]] = []

    def next_rollout(self) -> tuple[Rollout, Tensor]:
        """A rollout, and the values of the states that follow it."""
        if not self._overlaps:
            return self._groups[0].play(self._model, self.snapshot, self._horizon)
        rollouts, values = zip(
            *(one.result() for one in self._playing or self._start()), strict=True
        )
        self._playing = self._start()
        parts = (torch.cat(part, 1) for part in zip(*rollouts, strict=True))
        return Rollout(*parts), torch.cat(values)

    def rates_against_bots(self, rollout: Rollout) -> dict[str, float]:
        """For each minute alive, in the games with the fewest learners, whose foes are fixed."""
        means = rollout.events[:, self._alone].mean((0, 1)) * 60 * TICS_PER_SECOND / DECISION_TICS
        return dict(zip(state.EVENTS, means.tolist(), strict=True))

    def close(self) -> None:
        self._threads.shutdown()

    def _start(self) -> list[Future[tuple[Rollout, Tensor]]]:
        arguments = copy.deepcopy(self._model), self.snapshot, self._horizon
        return [self._threads.submit(group.play, *arguments) for group in self._groups]


class _Group:
    """One sandbox's learners. Most play with the present policy, and a few with a snapshot."""

    def __init__(self, sandbox: Sandbox, memory: int, device: torch.device) -> None:
        self._sandbox, self._device = sandbox, device
        learners = sandbox.games["rules"]["learners"]
        old = learners.cumsum()[learners >= CROWD] - 1
        own = np.setdiff1d(np.arange(learners.sum()), old)
        self.alone = self._moved(learners.repeat(learners)[own] == learners.min())
        self._own, self._old = self._moved(own), self._moved(old)
        self._state = torch.zeros(len(own), memory, device=device)
        self._old_state = torch.zeros(len(old), memory, device=device)

    @torch.no_grad()
    def play(
        self, model: ActorCritic, snapshot: AceNetwork, horizon: int
    ) -> tuple[Rollout, Tensor]:
        sandbox, steps = self._sandbox, list[tuple[Tensor, ...]]()
        for _ in range(horizon):
            inputs, secrets, progress, new_lives = self._seen()
            own_inputs, own_lives = inputs[:, self._own], new_lives[:, self._own]
            logits, hidden, next_state = model.policy(own_inputs, self._state, own_lives)
            every = logits.new_empty(len(sandbox.inputs), logits.shape[-1])
            every[self._own] = logits[0]
            if len(self._old):
                old_logits, _, self._old_state = snapshot(
                    inputs[:, self._old], self._old_state, new_lives[:, self._old]
                )
                every[self._old] = old_logits[0]
            choices = sample(every)
            sandbox.step(choices.cpu().numpy())
            own = secrets, progress, choices[None], self._moved(sandbox.events[None])
            seen = own_inputs, own_lives, self._state[None], logits, hidden
            steps.append((*seen, *(part[:, self._own] for part in own)))
            self._state = next_state

        inputs, lives, states, logits, hidden, secrets, progress, choices, events = map(
            torch.cat, zip(*steps, strict=True)
        )
        likelihoods, _ = log_probability_and_entropy(logits, choices)
        values = model.critic(hidden, secrets)
        rollout = Rollout(
            inputs, secrets, progress, lives, states, choices, likelihoods, values, events
        )
        inputs, secrets, _, lives = (part[:, self._own] for part in self._seen())
        return rollout, model.critic(model.policy(inputs, self._state, lives)[1], secrets)[0]

    def _seen(self) -> list[Tensor]:
        sandbox = self._sandbox
        arrays = sandbox.inputs, sandbox.secrets, sandbox.progress, sandbox.new_lives
        return [self._moved(array[None]) for array in arrays]

    def _moved(self, array: np.ndarray) -> Tensor:
        """Return a copy on the device, since the next step overwrites the sandbox's arrays."""
        return torch.from_numpy(array).to(self._device, non_blocking=True, copy=True)
