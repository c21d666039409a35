"""The learner's outer loop: play a round of games, learn from each, save, and again."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

from combobot.arena.jobs.executor import Executor
from combobot.arena.jobs.job import InChild
from combobot.arena.match.host import check_players
from combobot.engine.setup import Rules
from combobot.support.errors import CheckFailed, EngineLost
from combobot.support.files import make_folder
from combobot.support.terminal import progress_bar
from combobot_training.common.checkpoint import (
    Checkpoint,
    checkpoint_path,
    find_snapshots,
    milestone_path,
    snapshot_path,
)
from combobot_training.common.curves import open_curves
from combobot_training.common.memory_limit import require_memory
from combobot_training.common.run import Run
from combobot_training.drqn.actor import Environment, GameRequest, Scores, game_file
from combobot_training.drqn.learner import Learner
from combobot_training.drqn.network import QNetwork
from combobot_training.drqn.settings import LearnerSettings

log = logging.getLogger(__name__)


def train(
    environment: Environment, settings: LearnerSettings, run: Run, executor: Executor
) -> Checkpoint:
    name, about = environment.network, environment.describe(settings)
    Rules(settings.minutes)
    check_players(1 + settings.copies + settings.bots)
    assert isinstance(about["labels"], list | tuple)
    torch.manual_seed(settings.seed)
    network = QNetwork(len(about["labels"]), settings.design)
    decision_bytes = network.decision.itemsize
    require_memory(settings.replay_decisions * decision_bytes, "replay_decisions")
    checkpoint = run.open(name, network, settings, **about)
    stored = run.out / f"{name}-games"  # The replay memory is kept here, for resuming.
    if checkpoint.finished:
        shutil.rmtree(stored, ignore_errors=True)  # A killed run may have left it.
        return checkpoint
    learner = Learner(network, settings)
    make_folder(run.out, stored.name)
    if checkpoint.tensors:
        learner.restore(checkpoint)
    for path in sorted(stored.glob("[0-9]" * 7 + ".npy")):
        if int(path.stem) < checkpoint.step:
            learner.replay.add_game(np.load(path))
        else:
            path.unlink()
    totals = checkpoint.metrics = {"decisions": 0, "tics": 0, **checkpoint.metrics}

    def keep_weights(games: int) -> None:
        kept = replace(checkpoint, step=games)
        kept.finish(network, dict(totals))
        if games in settings.milestone_games:
            kept.save_as(milestone_path(run.out, name, games))
        if games and settings.cycle_of(games) > settings.cycle_of(games - 1):
            kept.save_as(snapshot_path(run.out, name, settings.cycle_of(games)))

    if checkpoint.step == 0:
        keep_weights(0)
    with (
        open_curves(run.out, f"{name}-log", checkpoint.step) as add_figures,
        progress_bar(name, settings.games, checkpoint.step) as advance,
    ):
        for first in range(checkpoint.step, settings.games, settings.games_per_round):
            learner.keep(checkpoint)
            checkpoint.save(run.out)
            _forget_old_games(stored, settings.replay_decisions * decision_bytes)
            numbers = range(first, min(first + settings.games_per_round, settings.games))
            scores = dict(_play_round(environment, numbers, settings, run, stored, executor))
            for number in numbers:
                figures = {f"score/{key}": value for key, value in scores.get(number, {}).items()}
                decisions = 0
                if number in scores:
                    game = np.load(game_file(stored, number))
                    learner.replay.add_game(game)
                    decisions, figures["shaped/reward"] = len(game), float(game["reward"].sum())
                    totals["decisions"] += decisions
                    totals["tics"] += float(game["tics"].sum())
                add_figures(number, figures | _learn(learner, settings, number, decisions))
                keep_weights(number + 1)
                advance(_note(settings.epsilon(number), list(scores.values())))
            checkpoint.step = numbers.stop
    if not learner.updates:
        raise EngineLost("no game gave a decision to learn from")
    checkpoint.finish(network, {**totals, "updates": learner.updates})
    checkpoint.save(run.out)
    shutil.rmtree(stored)
    return checkpoint


def _play_round(
    environment: Environment,
    numbers: range,
    settings: LearnerSettings,
    run: Run,
    stored: Path,
    executor: Executor,
) -> Iterator[tuple[int, Scores]]:
    """Return each game's scores by its number, leaving out any game that crashed."""
    name, size, out = environment.network, settings.games_per_job, run.out.absolute()
    weights, snapshots = checkpoint_path(out, name), tuple(find_snapshots(out, name))
    parts = (numbers[start : start + size] for start in range(0, len(numbers), size))
    jobs = [GameRequest(name, part, settings, weights, snapshots) for part in parts]
    for outcome in executor.run(InChild(environment.play), jobs, stored):
        if outcome.error is not None:
            log.warning("skipping game %d: %s", outcome.spec.numbers[0], outcome.error)
        for number, scores in (outcome.value or {}).items():
            game_file(outcome.folder, number).replace(game_file(stored, number))
            yield number, scores


def _learn(
    learner: Learner, settings: LearnerSettings, game: int, decisions: int
) -> dict[str, float]:
    """Make the updates that follow one game, and return their mean losses."""
    rng, losses = np.random.default_rng((settings.seed, game)), defaultdict(list)
    wanted = settings.reuse * decisions / (settings.batch * settings.learnt_steps)
    count = (settings.updates_per_game or int(np.ceil(wanted))) * learner.replay.can_sample
    for update in range(count):
        rate, beta = settings.rate(game, update / count), settings.beta(game / settings.games)
        for name, loss in learner.update(rng, rate, beta, settings.imitation(game)).items():
            if not np.isfinite(loss):
                raise CheckFailed(f"training diverged in game {game}: the {name} loss is {loss}")
            losses[f"loss/{name}"].append(loss)
    schedule = {"schedule/epsilon": settings.epsilon(game), "schedule/rate": settings.rate(game, 0)}
    return schedule | {tag: fmean(values) for tag, values in losses.items()}


def _forget_old_games(stored: Path, replay_bytes: int) -> None:
    """The disk need not hold more than the replay memory does."""
    kept_bytes = 0
    for path in sorted(stored.glob("*.npy"), reverse=True):
        if kept_bytes >= replay_bytes:
            path.unlink()
        else:
            kept_bytes += path.stat().st_size


def _note(epsilon: float, scores: list[Scores]) -> str:
    means = [f"{key} {fmean(one[key] for one in scores):.1f}" for key in next(iter(scores), ())]
    return ", ".join((f"epsilon {epsilon:.2f}", *means))
