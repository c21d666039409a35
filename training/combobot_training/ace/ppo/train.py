"""`bot train ace`: rollouts and updates in turn, with the league, the curves and the checkpoint."""

import copy
import time
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import torch

from combobot.agent.ace.features_6 import VERSION
from combobot.support.errors import CheckFailed
from combobot.support.terminal import status_line
from combobot_training.ace.ppo.actors import Actors
from combobot_training.ace.ppo.league import League
from combobot_training.ace.ppo.learner import Learner
from combobot_training.ace.ppo.maps import build_terrains
from combobot_training.ace.ppo.network import ActorCritic
from combobot_training.ace.ppo.settings import PpoSettings, load_network
from combobot_training.ace.ppo.widening import widen
from combobot_training.ace.sandbox.maps.terrain import Terrain
from combobot_training.ace.sandbox.sandbox import Sandbox
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.curves import open_curves
from combobot_training.common.maps import TrainingMap, describe_maps
from combobot_training.common.memory_limit import require_memory
from combobot_training.common.precision import half_precision
from combobot_training.common.run import Run

SAVE_EVERY_S = 30.0
WARM_UP_UPDATES = 20
LAST_SHARE = 0.03  # Of the rates, at the end.
LAST_BONUS_SHARE = 0.25  # Of the weights of entropy and progress.
SMOOTHING = 0.02  # For each update, in the figures that are shown.
MEASURED_MINUTES = (
    5  # A run of at least this length first measures the network that it starts from.
)
SETTLING_ROLLOUTS, MEASURED_ROLLOUTS = 20, 40
GAME_BYTES, CUTOUT_BYTES = 10**5, 10**6


def train_ace(maps: Sequence[TrainingMap], settings: PpoSettings, run: Run) -> Checkpoint:
    torch.manual_seed(settings.seed)
    require_memory(settings.games * GAME_BYTES, "games")
    require_memory(settings.cutouts * CUTOUT_BYTES, "cutouts")
    first = ActorCritic(settings.design)
    if run.init:  # Its network may be narrower.
        widen(load_network(run.init), first)
    model, inputs = copy.deepcopy(first), describe_maps(maps)
    checkpoint = replace(run, partly=True).open("ace", model, settings, **inputs, features=VERSION)
    if checkpoint.finished:
        return checkpoint
    model.policy.open_all_choices()
    learner = Learner(model, settings)
    for name, optimiser in learner.optimisers.items():
        checkpoint.restore_optimiser(name, optimiser)
    cold_step = 0 if checkpoint.has("adam") else checkpoint.step
    league = League(copy.deepcopy(first.policy), model.policy, settings, checkpoint)
    sandbox = open_sandbox(build_terrains(maps, settings), settings, checkpoint.step, run.device)
    actors, figures = Actors(sandbox, settings, model, league), checkpoint.metrics
    started = time.monotonic() - 60 * figures.get("minutes", 0.0)
    saved = time.monotonic() - SAVE_EVERY_S
    if run.init and not checkpoint.step and settings.minutes >= MEASURED_MINUTES:
        with half_precision(run.device):
            figures["start_frags"] = _usual_frags(actors)

    with open_curves(run.out, "ace-curves", checkpoint.step + 1) as plot, status_line() as show:
        while (left := 1 - figures.get("minutes", 0.0) / settings.minutes) > 0:
            checkpoint.step += 1
            share = min((checkpoint.step - cold_step) / WARM_UP_UPDATES, 2 * left + LAST_SHARE, 1.0)
            with half_precision(run.device):
                rollout, last_values = actors.next_rollout()
            latest = learner.update(rollout, last_values, share, max(left, LAST_BONUS_SHARE))
            if not all(parameter.isfinite().all() for parameter in model.parameters()):
                raise CheckFailed(f"training diverged: the checkpoint in {run.out} was not changed")
            if checkpoint.step % settings.snapshot_every == 0:
                league.add_snapshot()
                league.draw()

            latest |= actors.rates_against_bots(rollout)
            plot(checkpoint.step, latest | league.ratings())
            for name, value in latest.items():
                old, weight = figures.get(name, value), max(SMOOTHING, 1 / checkpoint.step)
                figures[name] = old + weight * (value - old)
            figures |= league.ratings()
            figures["decisions"] = figures.get("decisions", 0) + rollout.values.numel()
            figures["minutes"] = (time.monotonic() - started) / 60
            show(_progress(figures, settings))
            if time.monotonic() - saved > SAVE_EVERY_S:
                saved = time.monotonic()
                checkpoint.keep("network", model)
                for name, optimiser in learner.optimisers.items():
                    checkpoint.keep_optimiser(name, optimiser)
                league.keep(checkpoint)
                checkpoint.save(run.out)
    first.policy.open_all_choices()
    for learnt, initial in zip(model.cpu().parameters(), first.parameters(), strict=True):
        learnt.data.lerp_(initial.data, settings.init_share)
    checkpoint.finish(model, figures)
    checkpoint.save(run.out)
    return checkpoint


def open_sandbox(
    terrains: list[Terrain], settings: PpoSettings, step: int, device: torch.device
) -> Any:
    arguments = terrains, settings.variety, settings.games, settings.seed + step
    if device.type != "cuda":
        return Sandbox(*arguments, torch.get_num_threads())
    from combobot_training.ace.sandbox.gpu import GpuSandbox

    return GpuSandbox(*arguments)


def _usual_frags(actors: Actors) -> float:
    """The first rollouts do not count, since in them everyone has only just spawned."""
    rollouts = (actors.next_rollout()[0] for _ in range(SETTLING_ROLLOUTS + MEASURED_ROLLOUTS))
    rates = [actors.rates_against_bots(rollout)["frags"] for rollout in rollouts]
    return fmean(rates[SETTLING_ROLLOUTS:])


def _progress(figures: dict[str, float], settings: PpoSettings) -> str:
    start = f" (the start: {figures['start_frags']:.2f})" if "start_frags" in figures else ""
    meets_start = settings.rival_share and max(settings.variety.learners) > 1
    rating = f"{figures['elo_over_start']:+.0f} Elo over the start, " if meets_start else ""
    return (
        f"minute {figures['minutes']:.1f} of {settings.minutes:g}: {rating}"
        f"{figures['frags']:.2f} frags{start} and {figures['deaths']:.2f} deaths a minute, "
        f"{figures['decisions'] / 1e6:.1f} million decisions"
    )
