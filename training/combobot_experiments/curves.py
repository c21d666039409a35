"""The Combo-Action paper's Figure 3: learning curves at equal game tics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from combobot.agent.spec import AgentSpec
from combobot.arena.evaluation.statistics import estimate
from combobot.arena.evaluation.suites import PreparedSuite
from combobot.support.files import write_atomically
from combobot_experiments import primitive
from combobot_experiments.findings import Findings, Table, panels
from combobot_experiments.lab import Games, Lab, chosen
from combobot_export.graphs import load_graph, write_onnx
from combobot_training.common.checkpoint import Checkpoint, milestone_path
from combobot_training.common.maps import default_wads, training_maps
from combobot_training.drqn.deathmatch import Deathmatches
from combobot_training.drqn.network import Design
from combobot_training.drqn.presets import PRESETS
from combobot_training.drqn.settings import LearnerSettings

SHIPPED = LearnerSettings(**PRESETS["supervisor"]["best"])
TRAINING = Games(SHIPPED.games, SHIPPED.minutes)
TESTS = Games(32, 2.0)  # Each checkpoint plays these on each set of maps.
MAX_TEST_GAMES = 50  # These make the 100 minutes that the paper plays.
CHECKPOINTS = 2  # The untrained network is tested too.
KNOWN_MAPS = tuple(f"map{number:02}" for number in range(2, 32, 4))  # These are FreeDM's.

VARIANTS = {
    "combo": "paper",
    "no-rotate": "paper-no-rotate",
    "primitive": primitive.__file__,
}


@dataclass(frozen=True)
class Curve:
    variant: str
    seed: int | str
    maps: str
    minutes: list[float]  # Each checkpoint has trained for this many minutes of play.
    frags: list[list[float]]  # It is indexed by checkpoint, then by test game.


def run(lab: Lab, variants: Sequence[str], seeds: int) -> Findings:
    names, unknown = chosen(variants, VARIANTS), lab.validation()
    courses = {
        "known": replace(unknown, suite=replace(unknown.suite, maps=KNOWN_MAPS)),
        "unknown": unknown,
    }
    curves = [
        curve
        for seed in range(seeds)
        for name in names
        for curve in _curves(lab.inside(f"{name}-{seed}"), name, seed, courses)
    ]
    curves.sort(key=lambda curve: (curve.maps, names.index(curve.variant)))
    lines = [*curves, *(means_of_seeds(curves) if seeds > 1 else ())]
    table = Table(
        f"Frags per 10 minutes against 7 bots, each from {_tests(lab)}",
        ("Maps", "Variant", "Seed", *(f"After {minutes:g} min" for minutes in curves[0].minutes)),
        [(curve.maps, curve.variant, curve.seed, *map(estimate, curve.frags)) for curve in lines],
    )
    return Findings((table,), _plot(curves, list(courses)))


def means_of_seeds(curves: Sequence[Curve]) -> list[Curve]:
    """All seeds play the same test games, so each game counts once, with their mean."""
    runs = (list(group) for _, group in groupby(curves, lambda curve: (curve.maps, curve.variant)))
    return [
        replace(seeds[0], seed="mean", frags=np.mean([one.frags for one in seeds], 0).tolist())
        for seeds in runs
    ]


def settings_of(variant: str, games: Games, seed: int) -> LearnerSettings:
    """Each variant learns as the shipped supervisor did."""
    settings = replace(
        SHIPPED, games=games.count, minutes=games.minutes, seed=seed, milestones=CHECKPOINTS
    )
    if variant != "primitive":
        return settings
    # Nothing aims for primitive actions, so they see the frame, which takes more time and memory.
    settings = replace(settings, design=Design(), batch=32, reuse=4.0, replay_decisions=100_000)
    return replace(settings, hold_tics=primitive.HOLD_TICS, weight_decay=0.0)


def _tests(lab: Lab) -> Games:
    games = lab.budget.games(TESTS)
    return replace(games, count=min(games.count, MAX_TEST_GAMES))


def _curves(lab: Lab, variant: str, seed: int, courses: dict[str, PreparedSuite]) -> list[Curve]:
    player = AgentSpec.checked(VARIANTS[variant], device="cpu", sight_only=True)
    maps = tuple(training_maps(default_wads(deathmatch_only=True), (), None, lab.scratch))
    planned = settings_of(variant, lab.budget.games(TRAINING), seed)
    settings = lab.learn(Deathmatches(player, maps), planned)
    players = {
        str(games): replace(player, supervisor=_exported(lab.out.absolute(), games, lab.scratch))
        for games in settings.milestone_games
    }
    minutes = [games * settings.minutes for games in settings.milestone_games]
    tests = _tests(lab)
    return [
        Curve(variant, seed, name, minutes, [*lab.against_bots(name, players, one, tests).values()])
        for name, one in courses.items()
    ]


def _exported(folder: Path, games: int, scratch: Path) -> Path:
    weights = milestone_path(folder, "supervisor", games)
    if not (model := weights.with_suffix(".onnx")).exists():
        draft = scratch / model.name
        write_onnx(load_graph(Checkpoint.load(weights, "supervisor")), draft)
        write_atomically(model, draft.read_bytes())
    return model


def _plot(curves: Sequence[Curve], map_sets: list[str]) -> Figure:
    figure, row = panels([f"{name.capitalize()} maps" for name in map_sets])
    for curve in curves:
        row[map_sets.index(curve.maps)].plot(
            curve.minutes,
            [fmean(games) for games in curve.frags],
            marker="o",
            color=f"C{list(VARIANTS).index(curve.variant)}",
            label=None if curve.seed else curve.variant,
        )
    row[0].set_ylabel("frags per 10 minutes")
    row[0].legend()
    figure.supxlabel("minutes of training games; each line is one seed", fontsize="medium")
    return figure
