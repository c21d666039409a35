"""Playing the sandbox with the network, to get the rollouts that PPO learns from."""

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor

from combobot.agent.ace.features import DECISION_TICS
from combobot.world.observation import TICS_PER_SECOND
from combobot_training.ace.ppo.network import (
    ActorCritic,
    log_probability_and_entropy,
    sample,
)
from combobot_training.ace.ppo.settings import PpoSettings
from combobot_training.ace.sandbox import state
from combobot_training.ace.sandbox.maps.terrain import Terrain
from combobot_training.ace.sandbox.sandbox import Sandbox

if TYPE_CHECKING:
    from combobot_training.ace.sandbox.gpu import GpuSandbox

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
    """A sandbox's learners. Most play with the present policy, and a few with a snapshot."""

    def __init__(
        self,
        terrains: Sequence[Terrain],
        settings: PpoSettings,
        model: ActorCritic,
        seed: int,
        device: torch.device,
    ) -> None:
        self.snapshot = copy.deepcopy(model.policy)
        self._model, self._horizon = model, settings.horizon
        self._sandbox: Sandbox | GpuSandbox
        if device.type == "cuda":
            from combobot_training.ace.sandbox import gpu

            self._sandbox = gpu.GpuSandbox(terrains, settings.variety, settings.games, seed)
        else:
            threads = torch.get_num_threads()
            self._sandbox = Sandbox(terrains, settings.variety, settings.games, seed, threads)
        learners = self._sandbox.learners
        old = learners.cumsum()[learners >= CROWD] - 1
        own = np.setdiff1d(np.arange(learners.sum()), old)
        alone = learners.repeat(learners)[own] == learners.min()
        self._own, self._old, self._alone = (
            torch.tensor(one).to(device) for one in (own, old, alone)
        )
        self._state = torch.zeros(len(own), settings.design.memory, device=device)
        self._old_state = torch.zeros(len(old), settings.design.memory, device=device)

    @torch.no_grad()
    def next_rollout(self) -> tuple[Rollout, Tensor]:
        """A rollout, and the values of the states that follow it."""
        model, sandbox, steps = self._model, self._sandbox, list[tuple[Tensor, ...]]()
        for _ in range(self._horizon):
            inputs, secrets, progress, lives = self._seen(self._own)
            logits, hidden, next_state = model.policy(inputs, self._state, lives)
            every = logits.new_empty(len(sandbox.inputs), logits.shape[-1])
            every[self._own] = logits[0]
            if len(self._old):
                old_inputs, _, _, old_lives = self._seen(self._old)
                old_logits, _, self._old_state = self.snapshot(
                    old_inputs, self._old_state, old_lives
                )
                every[self._old] = old_logits[0]
            choices = sample(every)
            sandbox.step(choices)
            own = choices[None, self._own], torch.as_tensor(sandbox.events)[None, self._own]
            steps.append(
                (inputs, secrets, progress, lives, self._state[None], logits, hidden, *own)
            )
            self._state = next_state

        inputs, secrets, progress, lives, states, logits, hidden, choices, events = map(
            torch.cat, zip(*steps, strict=True)
        )
        likelihoods, _ = log_probability_and_entropy(logits, choices)
        values = model.critic(hidden, secrets)
        rollout = Rollout(
            inputs, secrets, progress, lives, states, choices, likelihoods, values, events
        )
        inputs, secrets, _, lives = self._seen(self._own)
        return rollout, model.critic(model.policy(inputs, self._state, lives)[1], secrets)[0]

    def rates_against_bots(self, rollout: Rollout) -> dict[str, float]:
        """For each minute alive, in the games with the fewest learners, whose foes are fixed."""
        means = rollout.events[:, self._alone].mean((0, 1)) * 60 * TICS_PER_SECOND / DECISION_TICS
        return dict(zip(state.EVENTS, means.tolist(), strict=True))

    def _seen(self, rows: Tensor) -> list[Tensor]:
        """Return copies of these learners' rows, since the next step overwrites the sandbox's."""
        sandbox = self._sandbox
        arrays = sandbox.inputs, sandbox.secrets, sandbox.progress, sandbox.new_lives
        return [torch.as_tensor(array).index_select(0, rows)[None] for array in arrays]
