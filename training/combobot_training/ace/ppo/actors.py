"""Playing the sandbox with the network, to get the rollouts that PPO learns from."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor

from combobot.agent.ace.choices import CHOICES, DECISION_TICS
from combobot.agent.profiles import ACE
from combobot.world.observation import TICS_PER_SECOND
from combobot_training.ace.ppo.league import League
from combobot_training.ace.ppo.network import ActorCritic, log_probability_and_entropy, sample
from combobot_training.ace.ppo.settings import PpoSettings
from combobot_training.ace.sandbox import state
from combobot_training.ace.sandbox.sandbox import Outcome, Sandbox

if TYPE_CHECKING:
    from combobot_training.ace.sandbox.gpu import GpuSandbox


class Rollout(NamedTuple):
    """Each is steps x learners. The events follow the step, and all else comes before it."""

    rows: Tensor  # The sandbox's rows, which `Outcome.of` divides.
    states: Tensor
    choices: Tensor
    log_probabilities: Tensor
    values: Tensor
    events: Tensor


class Actors:
    """A sandbox's seats. In some games of several, every second seat is a rival's."""

    def __init__(
        self,
        sandbox: "Sandbox | GpuSandbox",
        settings: PpoSettings,
        model: ActorCritic,
        league: League,
    ) -> None:
        self._sandbox, self._model, self._league = sandbox, model, league
        self._horizon, device = settings.horizon, model.policy.head.weight.device
        game, seat = sandbox.clients["game"], sandbox.clients["seat"]
        rng, rivals = np.random.default_rng(settings.seed), len(league.playing)
        contested = (sandbox.learners > 1) & (rng.random(settings.games) < settings.rival_share)
        rival = np.where(contested, contested.cumsum() % rivals, -1)[game]
        # Of two who fire in the same tic the earlier seat wins, so the sides take turns at it.
        own = (rival < 0) | ((seat + contested.cumsum()[game] // rivals) % 2 == 0)

        def rows(wanted: np.ndarray) -> Tensor:
            return torch.tensor(np.flatnonzero(wanted), device=device)

        self._own = rows(own)
        self._alone = rows(sandbox.learners[game][own] == sandbox.learners.min())
        self._rivals = [rows((rival == number) & ~own) for number in range(rivals)]
        self._opposed = [rows((rival == number) & own) for number in range(rivals)]
        self._state = torch.zeros(len(self._own), settings.design.memory, device=device)
        designs = (getattr(one.player, "design", settings.design) for one in league.playing)
        self._rival_states = [
            torch.zeros(len(seats), design.memory, device=device)
            for seats, design in zip(self._rivals, designs, strict=True)
        ]

    @torch.no_grad()
    def next_rollout(self) -> tuple[Rollout, Tensor]:
        """A rollout, and the values of the states that follow it."""
        model, steps = self._model, list[tuple[Tensor, ...]]()
        everyone = torch.as_tensor(self._sandbox.rows)
        frags = torch.zeros_like(everyone[:, 0])
        for _ in range(self._horizon):
            rows = everyone[None, self._own]  # It is a copy, which the next step leaves alone.
            seen = Outcome.of(rows)
            logits, hidden, next_state = model.policy(seen.inputs, self._state, seen.new_lives)
            choices = sample(self._everyones_logits(everyone, logits[0]))
            self._sandbox.step(choices)
            events, own = Outcome.of(everyone).events, choices[None, self._own]
            frags += events[:, state.FRAGS]
            likelihoods, _ = log_probability_and_entropy(logits, own)
            values = model.critic(hidden, seen.critic_inputs)
            steps.append(
                (rows, self._state[None], own, likelihoods, values, events[None, self._own])
            )
            self._state = next_state

        for rival, theirs, ours in zip(
            self._league.playing, self._rivals, self._opposed, strict=True
        ):
            rival.add(frags[theirs].sum().item(), frags[ours].sum().item())
        seen = Outcome.of(everyone[None, self._own])
        _, hidden, _ = model.policy(seen.inputs, self._state, seen.new_lives)
        rollout = Rollout(*map(torch.cat, zip(*steps, strict=True)))
        return rollout, model.critic(hidden, seen.critic_inputs)[0]

    def _everyones_logits(self, everyone: Tensor, own_logits: Tensor) -> Tensor:
        """Rivals draw their choices as sharply as the ace does in a match."""
        logits = own_logits.new_empty(len(everyone), sum(CHOICES))
        logits[self._own] = own_logits
        for number, seats in enumerate(self._rivals):
            if len(seats):
                seen = Outcome.of(everyone[None, seats])
                player = self._league.playing[number].player
                theirs, _, self._rival_states[number] = player(
                    seen.inputs, self._rival_states[number], seen.new_lives
                )
                logits[seats] = theirs[0] / ACE.temperature
        return logits

    def rates_against_bots(self, rollout: Rollout) -> dict[str, float]:
        """For each minute, in the games with the fewest learners, whose foes are fixed."""
        means = rollout.events[:, self._alone].mean((0, 1)) * 60 * TICS_PER_SECOND / DECISION_TICS
        return dict(zip(state.EVENTS, means.tolist(), strict=True))
