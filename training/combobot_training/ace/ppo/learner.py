"""Recurrent PPO (Schulman et al., 2017) with generalised advantage estimation."""

from dataclasses import astuple
from functools import partial

import torch
from torch import Tensor, nn

from combobot.agent.ace.choices import CHOICES, DIRECTIONS
from combobot_training.ace.ppo.actors import Rollout
from combobot_training.ace.ppo.network import ActorCritic, log_probability_and_entropy
from combobot_training.ace.ppo.settings import PpoSettings
from combobot_training.ace.sandbox.sandbox import Outcome
from combobot_training.common.cuda_graph import Replayed
from combobot_training.common.muon import Muon
from combobot_training.common.precision import half_precision


def estimate_advantages(rollout: Rollout, last_values: Tensor, settings: PpoSettings) -> Tensor:
    """A death ends no episode: the next life's value follows it, as it does in a match.

    The wait for that life is discounted like any other time, so it costs what the time would have
    brought in this match. A match's last state leads to another match, so it has no advantage.
    """
    seen = Outcome.of(rollout.rows)
    rewards = rollout.events @ rollout.events.new_tensor(astuple(settings.rewards))
    decays = settings.discount * torch.where(seen.waiting, 1.0, settings.gae_lambda)
    next_values = torch.cat((rollout.values[1:], last_values[None]))
    advantages, later = rewards + settings.discount * next_values - rollout.values, last_values * 0
    for step in reversed(range(len(advantages))):
        later = (advantages[step] + decays[step] * later) * ~seen.match_over[step]
        advantages[step] = later
    return advantages


class Learner:
    def __init__(self, model: ActorCritic, settings: PpoSettings) -> None:
        self.optimisers = _optimisers(model, settings)
        self._settings, device = settings, model.policy.head.weight.device
        self._rates = [torch.zeros((), device=device) for _ in self.optimisers]
        step = partial(_learn, model, self.optimisers, settings)
        self._learn = Replayed(step) if device.type == "cuda" else step

    def update(
        self, rollout: Rollout, last_values: Tensor, rate_share: float, bonus_share: float
    ) -> dict[str, float]:
        """Some epochs over the rollout, cut into sequences. All minibatches have the same size."""
        settings = self._settings
        for optimiser, rate in zip(self.optimisers.values(), self._rates, strict=True):
            # The rate is a tensor, since a CUDA graph would keep a plain number's first value.
            optimiser.param_groups[0]["lr"] = rate.fill_(rate_share * optimiser.defaults["lr"])
        advantages = estimate_advantages(rollout, last_values, settings)
        horizon, learners = advantages.shape
        returns, bonus = rollout.values + advantages, advantages.new_tensor(bonus_share)
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        places = torch.arange(horizon * learners, device=advantages.device).view(horizon, learners)
        starts = places[:: settings.sequence].flatten()
        size = len(starts) // settings.minibatches
        for _ in range(settings.epochs):
            order = torch.randperm(len(starts), device=starts.device)[: size * settings.minibatches]
            for firsts in starts[order].split(size):
                rows = firsts + places[: settings.sequence, :1]
                parts = (
                    part.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, rows.shape)
                    for part in (advantages, returns, *rollout)
                )
                losses = self._learn(bonus, *parts)
        return dict(zip(("value_loss", "entropy", "progress", "kl"), losses.tolist(), strict=True))


def _learn(
    model: ActorCritic, optimisers: dict[str, torch.optim.Optimizer], settings: PpoSettings,
    bonus_share: Tensor, advantage: Tensor, target: Tensor, *parts: Tensor,
) -> Tensor:  # fmt: skip
    """Take one step on a minibatch."""
    batch = Rollout(*parts)
    seen = Outcome.of(batch.rows)
    counts = ~(seen.waiting | seen.match_over)  # The other choices have no effect.
    with half_precision(target.device):
        logits, hidden, _ = model.policy(seen.inputs, batch.states[0], seen.new_lives)
        values = model.critic(hidden, seen.critic_inputs)
    likelihood, entropies = log_probability_and_entropy(logits, batch.choices)
    ratio = ((likelihood - batch.log_probabilities) * counts).exp()
    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    policy_loss = -torch.minimum(ratio * advantage, clipped * advantage).mean()
    value_loss = (values - target).square().mean()
    runs = logits[..., : CHOICES[0]].softmax(-1)[..., :DIRECTIONS]
    progress, entropy = (runs * seen.progress).sum(-1).mean(), (entropies * counts).mean()
    bonus = settings.entropy_weight * entropy + settings.progress_weight * progress
    loss = policy_loss + settings.value_weight * value_loss - bonus_share * bonus
    model.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), settings.max_gradient)
    for optimiser in optimisers.values():
        optimiser.step()
    divergence = (ratio - 1 - ratio.log()).mean()
    return torch.stack((value_loss, entropy, progress, divergence)).detach()


def _optimisers(model: ActorCritic, settings: PpoSettings) -> dict[str, torch.optim.Optimizer]:
    optimisers = dict[str, torch.optim.Optimizer]()
    last = model.policy.head, model.policy.directions, model.critic.value
    layers = [one for one in model.modules() if isinstance(one, nn.Linear) and one not in last]
    hidden = [layer.weight for layer in layers] if settings.muon_rate else []
    if hidden:
        optimisers["muon"] = Muon(hidden, settings.muon_rate, settings.weight_decay)
    others = [one for one in model.parameters() if not any(one is weight for weight in hidden)]
    optimisers["adam"] = torch.optim.Adam(
        others, settings.adam_rate, (0.9, 0.99), 1e-6, fused=True, capturable=others[0].is_cuda
    )
    return optimisers
