"""Schulze and Schulze's experiment: three learners by two schedules, defending the center."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, pstdev

from matplotlib.figure import Figure

from combobot.arena.jobs.job import InChild
from combobot.engine.files.scenario_file import CENTER, Scenario
from combobot_experiments.center_games import CheckpointGames, play_checkpoints
from combobot_experiments.findings import Cell, Findings, Table, panels
from combobot_experiments.lab import Lab, chosen
from combobot_training.common.checkpoint import find_snapshots, milestone_path
from combobot_training.common.journal import Journal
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
    jobs = {f"part {n + 1}": CheckpointGames(dict(everyone[n::2]), test_games) for n in range(2)}
    parts = Journal(folder, "tests", {"games": test_games}).results(
        InChild(play_checkpoints), jobs, lab.executor, dict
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
