"""Recurrent PPO (Schulman et al., 2017) with generalised advantage estimation, in the sandbox."""

import copy
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter

from combobot.agent.ace.features import CHOICES, DIRECTIONS, VERSION
from combobot.support.terminal import status_line
from combobot_training.ace.ppo.actors import Actors, Rollout
from combobot_training.ace.ppo.maps import build_terrains
from combobot_training.ace.ppo.network import ActorCritic, log_probability_and_entropy
from combobot_training.ace.ppo.settings import PpoSettings
from combobot_training.ace.ppo.widening import widen
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.cuda_graph import Replayed
from combobot_training.common.maps import TrainingMap
from combobot_training.common.muon import Muon
from combobot_training.common.run import Run

SAVE_EVERY_S = 30.0
WARM_UP_UPDATES = 20
LAST_SHARE = 0.03  # Of the rates, at the end.
LAST_BONUS_SHARE = 0.25  # Of the weights of entropy and progress.
SMOOTHING = 0.01  # For each update, in the figures that are shown.


def train_ace(maps: Sequence[TrainingMap], settings: PpoSettings, run: Run) -> Checkpoint:
    torch.manual_seed(settings.seed)
    first = _first_network(run, settings)
    model, keys = copy.deepcopy(first), [one.key for one in maps]
    checkpoint = replace(run, partly=True).open("ace", model, settings, maps=keys, features=VERSION)
    if checkpoint.finished:
        return checkpoint
    if run.has_bfloat16:
        model.policy.ring_type = torch.bfloat16  # An update then takes two thirds of the time.
    optimisers = _optimisers(model, settings)
    for name, optimiser in optimisers.items():
        checkpoint.restore_optimiser(name, optimiser)
        # The rate is a tensor, since a CUDA graph would keep a plain number's first value.
        optimiser.param_groups[0]["lr"] = torch.zeros((), device=run.device)
    step = partial(_learn, model, optimisers, settings)
    learn = Replayed(step) if run.device.type == "cuda" else step
    terrains, figures = build_terrains(maps, settings), checkpoint.metrics
    actors = Actors(terrains, settings, model, settings.seed + checkpoint.step, run.device)
    snapshots = deque([actors.snapshot], settings.snapshots_kept)
    started = time.monotonic() - 60 * figures.get("minutes", 0.0)
    saved = time.monotonic() - SAVE_EVERY_S

    with SummaryWriter(str(run.out / "ace-curves")) as curves, status_line() as show:
        while (left := 1 - figures.get("minutes", 0.0) / settings.minutes) > 0:
            checkpoint.step += 1
            share = min(checkpoint.step / WARM_UP_UPDATES, 2 * left + LAST_SHARE, 1.0)
            for optimiser in optimisers.values():
                optimiser.param_groups[0]["lr"].fill_(share * optimiser.defaults["lr"])
            rollout, last_values = actors.next_rollout()
            advantages = _advantages(rollout, last_values, settings)
            bonus_share = max(left, LAST_BONUS_SHARE)
            losses = _update(learn, rollout, advantages, bonus_share, settings)
            if checkpoint.step % settings.snapshot_every == 0:
                snapshots.append(copy.deepcopy(model.policy))
                actors.snapshot = snapshots[int(torch.randint(len(snapshots), ()))]

            for name, value in (losses | actors.rates_against_bots(rollout)).items():
                old, weight = figures.get(name, value), max(SMOOTHING, 1 / checkpoint.step)
                figures[name] = old + weight * (value - old)
                curves.add_scalar(name, value, checkpoint.step)
            figures["decisions"] = figures.get("decisions", 0) + rollout.values.numel()
            figures["minutes"] = (time.monotonic() - started) / 60
            show(_progress(figures, settings))
            if time.monotonic() - saved > SAVE_EVERY_S:
                saved = time.monotonic()
                checkpoint.keep("network", model)
                for name, optimiser in optimisers.items():
                    checkpoint.keep_optimiser(name, optimiser)
                checkpoint.save(run.out)
    for learnt, initial in zip(model.cpu().parameters(), first.parameters(), strict=True):
        learnt.data.lerp_(initial.data, settings.init_share)
    checkpoint.finish(model, figures)
    checkpoint.save(run.out)
    return checkpoint


def _first_network(run: Run, settings: PpoSettings) -> ActorCritic:
    """The weights of `--init` may be those of a narrower network."""
    model = ActorCritic(settings.design)
    if run.init:
        start = Checkpoint.load(run.init, "ace")
        narrow = ActorCritic(start.settings(PpoSettings).design)
        start.restore("network", narrow)
        widen(narrow, model)
    return model


def _advantages(rollout: Rollout, last_values: Tensor, settings: PpoSettings) -> Tensor:
    """A death ends no episode: the next life's value follows it, as it does in a match."""
    rewards = rollout.events @ rollout.events.new_tensor(settings.rewards.weights())
    next_values = torch.cat((rollout.values[1:], last_values[None]))
    advantages = rewards + settings.discount * next_values - rollout.values
    for step in reversed(range(len(advantages) - 1)):
        advantages[step] += settings.discount * settings.gae_lambda * advantages[step + 1]
    return advantages


def _update(
    learn: Callable[..., Tensor],
    rollout: Rollout,
    advantages: Tensor,
    bonus_share: float,
    settings: PpoSettings,
) -> dict[str, float]:
    """Some epochs over the rollout, cut into sequences. All minibatches have the same size."""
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
            losses = learn(bonus, *parts)
    return dict(zip(("value_loss", "entropy", "progress", "kl"), losses.tolist(), strict=True))


def _learn(
    model: ActorCritic, optimisers: dict[str, torch.optim.Optimizer], settings: PpoSettings,
    bonus_share: Tensor, advantage: Tensor, target: Tensor, *parts: Tensor,
) -> Tensor:  # fmt: skip
    """Take one step on a minibatch."""
    batch = Rollout(*parts)
    logits, hidden, _ = model.policy(batch.inputs, batch.states[0], batch.new_lives)
    likelihood, entropy = log_probability_and_entropy(logits, batch.choices)
    ratio = (likelihood - batch.log_probabilities).exp()
    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    policy_loss = -torch.minimum(ratio * advantage, clipped * advantage).mean()
    value_loss = (model.critic(hidden, batch.secrets) - target).square().mean()
    runs = logits[..., : CHOICES[0]].softmax(-1)[..., :DIRECTIONS]
    progress = (runs * batch.progress).sum(-1).mean()
    bonus = settings.entropy_weight * entropy.mean() + settings.progress_weight * progress
    loss = policy_loss + settings.value_weight * value_loss - bonus_share * bonus
    model.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), settings.max_gradient)
    for optimiser in optimisers.values():
        optimiser.step()
    divergence = (ratio - 1 - ratio.log()).mean()
    return torch.stack((value_loss, entropy.mean(), progress, divergence)).detach()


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


def _progress(figures: dict[str, float], settings: PpoSettings) -> str:
    return (
        f"minute {figures['minutes']:.1f} of {settings.minutes:g}, "
        f"{figures['decisions'] / 1e6:.1f} million decisions: {figures['frags']:.2f} frags, "
        f"{figures['deaths']:.2f} deaths and {figures['suicides']:.2f} suicides a minute"
    )
