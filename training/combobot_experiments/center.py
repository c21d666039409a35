"""Schulze and Schulze's experiment: three learners by two schedules, defending the center."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean, pstdev

import torch
from matplotlib.figure import Figure
from torch.nn import functional

from combobot.agent.combos.features import status_input
from combobot.agent.vision.camera import resized
from combobot.arena.evaluation.suites import match_seed
from combobot.arena.jobs.job import InChild
from combobot.engine.files.scenario_file import CENTER, Scenario
from combobot.engine.process import child
from combobot.engine.scenario import ScenarioGame, scenario_game
from combobot_experiments.findings import Cell, Findings, Table, panels
from combobot_experiments.lab import Lab, chosen
from combobot_training.common.checkpoint import Checkpoint, find_snapshots, milestone_path
from combobot_training.common.journal import Journal
from combobot_training.drqn.actor import load_ensemble
from combobot_training.drqn.network import Design
from combobot_training.drqn.presets import PRESETS
from combobot_training.drqn.scenario import Episodes
from combobot_training.drqn.settings import LearnerSettings

TRAINING_GAMES = 800
TEST_GAMES = 30
MAX_TEST_GAMES = 100  # The paper plays this many.
CHECKPOINTS = 10
CYCLES = 5
ENSEMBLE = "ensemble"
VARIED = ("double", "prioritised", "cycles")

LEARNERS = ("plain", "double", "prioritised")
SCHEDULES = {"decay": "A decaying rate", "cycles": "Snapshot cycles"}
VARIANTS = [f"{learner}-{schedule}" for schedule in SCHEDULES for learner in LEARNERS]
# These are the paper's kills (the mean over its checkpoints, their deviation, the best checkpoint
# and the ensemble), and then its highest enemy loss.
PAPER: dict[str, tuple[Cell, ...]] = {
    "plain": (4.65, 0.62, 5.25, None, 0.269),
    "double": (3.90, 0.393, None, 4.37, 0.298),
    "prioritised": (4.82, 0.614, 5.62, 5.51, 0.2196),
}


@dataclass(frozen=True)
class Curve:
    variant: str
    seed: int
    games: list[int]  # Each checkpoint has trained on this many games.
    kills: list[float]
    enemy_losses: list[float]  # This is empty for a network without the enemy head.
    ensemble_kills: float | None


def run(lab: Lab, variants: Sequence[str], seeds: int) -> Findings:
    names = chosen(variants, VARIANTS)
    test_games = min(lab.budget.count(TEST_GAMES), MAX_TEST_GAMES)
    curves = [_curve(lab, name, seed, test_games) for seed in range(seeds) for name in names]
    curves.sort(key=lambda curve: names.index(curve.variant))
    title = (
        f"Kills a game over {len(curves[0].games)} checkpoints of {curves[0].games[-1]} training "
        f"games, with {test_games} test games each"
    )
    figures = ("Mean", "Deviation", "Best", "Ensemble", "Enemy loss, highest")
    headers = ("Variant", "Seed", *figures[:3], "Last", *figures[3:], "Enemy loss, last")
    ours = Table(title, headers, [*map(_row, curves)])
    papers = [(name, *row) for name, row in PAPER.items()]
    title = "The paper's, over 115 checkpoints of 11,500 games, with 100 test games each"
    return Findings((ours, Table(title, ("Learner", *figures), papers)), _plot(curves))


def settings_of(variant: str, games: int, seed: int) -> LearnerSettings:
    """Return the paper's preset, with our small network."""
    learner, schedule = variant.split("-")
    return replace(
        LearnerSettings(**PRESETS["drqn"]["snapshots"]),
        games=games,
        seed=seed,
        games_per_round=80,
        games_per_job=40,
        design=Design(),
        double=learner == "double",
        prioritised=learner == "prioritised",
        cycles=CYCLES if schedule == "cycles" else 0,
        milestones=CHECKPOINTS,
    )


def _curve(lab: Lab, variant: str, seed: int, test_games: int) -> Curve:
    lab = lab.inside(f"{variant}-{seed}")
    planned = settings_of(variant, lab.budget.count(TRAINING_GAMES, least=CYCLES), seed)
    settings = lab.learn(Episodes(Scenario.find(CENTER)), planned, VARIED)
    games, folder = settings.milestone_games[1:], lab.out.absolute()
    candidates = {str(count): (milestone_path(folder, "drqn", count),) for count in games}
    snapshots = tuple(find_snapshots(folder, "drqn"))
    everyone = [*candidates.items(), *([(ENSEMBLE, snapshots)] if snapshots else [])]
    # An engine and torch take seconds to start, so candidates share a job.
    jobs = {f"part {n + 1}": dict(everyone[n::2]) for n in range(2)}
    parts = Journal(folder, "tests", {"games": test_games}).results(
        InChild(partial(play_checkpoints, test_games)), jobs, lab.executor, dict
    )
    found = {name: figures for part in parts.values() for name, figures in part.items()}
    losses = [found[name]["enemy_loss"] for name in candidates]
    return Curve(
        variant,
        seed,
        games,
        [found[name]["kills"] for name in candidates],
        [loss for loss in losses if loss is not None],
        found[ENSEMBLE]["kills"] if snapshots else None,
    )


def play_checkpoints(
    games: int, candidates: dict[str, tuple[Path, ...]], folder: Path
) -> dict[str, dict[str, float | None]]:
    """Play the same games with each candidate, in an `EngineProcess`'s child.

    Returns its mean `kills`, and the `enemy_loss` of its first member. Several make an ensemble.
    """
    loaded = {
        name: [Checkpoint.load(p, "drqn") for p in paths] for name, paths in candidates.items()
    }
    labels = next(iter(loaded.values()))[0].recipe["labels"]
    with scenario_game(Scenario.find(CENTER), labels, with_labels=True) as game:
        return {name: _play(game, members, games) for name, members in loaded.items()}


@torch.inference_mode()
def _play(game: ScenarioGame, members: list[Checkpoint], games: int) -> dict[str, float | None]:
    network, kills, losses = load_ensemble(members), [], []
    for number in range(games):
        state, frames, statuses, in_view = network.blank_state, [], [], []
        for observation in game.episode(match_seed(0, number)):
            frames.append(torch.tensor(resized(observation.frame, *network.design.frame_size)))
            statuses.append(torch.tensor(status_input(observation.status)))
            in_view.append(float(bool(game.situation().enemy_ids)))
            q, state = network(frames[-1], statuses[-1], state)
            game.act(int(q.argmax()), members[0].recipe["frame_skip"])
        kills.append(game.kills)
        whole = torch.stack(frames)[None], torch.stack(statuses)[None], network.blank_state[0]
        if (logits := network.members[0](*whole)[1]) is not None:
            losses += functional.binary_cross_entropy_with_logits(
                logits[0], torch.tensor(in_view), reduction="none"
            ).tolist()
        child.report(number)
    return {"kills": fmean(kills), "enemy_loss": fmean(losses) if losses else None}


def _row(curve: Curve) -> tuple[Cell, ...]:
    kills, losses = curve.kills, curve.enemy_losses
    return (
        *(curve.variant, curve.seed, fmean(kills), pstdev(kills), max(kills), kills[-1]),
        curve.ensemble_kills,
        *((max(losses), losses[-1]) if losses else (None, None)),
    )


def _plot(curves: Sequence[Curve]) -> Figure:
    figure, (*by_schedule, losses) = panels((*SCHEDULES.values(), "The enemy head"), shared=False)
    by_schedule[1].sharey(by_schedule[0])
    for curve in curves:
        learner, schedule = curve.variant.split("-")
        axes, colour = by_schedule[list(SCHEDULES).index(schedule)], f"C{LEARNERS.index(learner)}"
        axes.plot(curve.games, curve.kills, color=colour, lw=1)
        if curve.ensemble_kills is not None:
            axes.plot(1.06 * curve.games[-1], curve.ensemble_kills, "*", color=colour)
        losses.plot(curve.games[: len(curve.enemy_losses)], curve.enemy_losses, color=colour, lw=1)
    for number, learner in enumerate(LEARNERS):
        losses.plot([], color=f"C{number}", label=learner)
    losses.plot([], "k*", label="ensemble")
    losses.legend()
    by_schedule[0].set_ylabel("kills a game")
    losses.set(ylabel="cross entropy", ylim=(0, None))
    figure.supxlabel("training games; each line is one seed", fontsize="medium")
    return figure
