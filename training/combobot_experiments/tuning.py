"""`bot tune`: CMA-ES on a profile's settings, by the frags of lockstep games from pixels."""

import math
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np
from cmaes import CMA
from numpy.typing import NDArray

from combobot.agent.spec import AgentSpec
from combobot.arena.evaluation.lockstep_matches import Melee, play_in_lockstep
from combobot.arena.evaluation.suites import match_seed
from combobot.arena.jobs.executor import Executor
from combobot.engine.setup import Rules, Setup
from combobot.support.dotted_keys import read
from combobot.support.errors import BadInput
from combobot.support.files import read_text, sha256, write_atomically
from combobot_training.common.journal import Journal
from combobot_training.common.maps import TrainingMap, describe_maps

DEFAULT_SETTINGS = (
    *("shoot.aim.flight_lead", "shoot.switch_gain", "shoot.priorities.loyalty"),
    *("combos.fight.strafe", "combos.fight.range_share"),
    *("combos.roam.persistence", "combos.roam.curiosity", "combos.roam.eagerness"),
    *("combos.collect.health_need", "combos.collect.half_units"),
    *("script.over_roam", "script.over_fight"),
)
FIRST_STEP = 0.4  # It is measured in the logarithm of a setting.
MAX_FACTOR = 4.0


@dataclass(frozen=True)
class Search:
    settings: tuple[str, ...]
    population: int
    minutes: float
    seed: int


@dataclass(frozen=True)
class Tuned:
    path: Path
    before: dict[str, float]
    after: dict[str, float]
    frags: list[float]  # These are each generation's mean.


def tune(
    player: AgentSpec,
    maps: Sequence[TrainingMap],
    search: Search,
    generations: int,
    out: Path,
    executor: Executor,
) -> Tuned:
    """A generation shares one map and seed, so that its members differ only by their settings."""
    before = {name: _positive(player, name) for name in search.settings}
    rules = Rules(search.minutes)
    plan = {
        **asdict(search),
        "profile": player.profile_name,
        "before": before,
        **describe_maps(maps),
        "models": [sha256(path) for path in player.model_files],
    }
    journal, order = Journal(out, "tune", plan), random.Random(search.seed).sample(maps, len(maps))
    size = max(len(before), 2)  # The library needs at least two dimensions.
    bounds = np.tile((-math.log(MAX_FACTOR), math.log(MAX_FACTOR)), (size, 1))
    optimiser = CMA(
        np.zeros(size), FIRST_STEP, bounds, seed=search.seed, population_size=search.population
    )
    means, frags = [], []
    for generation in range(generations):
        one = order[generation % len(order)]
        setup = Setup(one.files, one.name, rules, seed=match_seed(search.seed, generation))
        points = [optimiser.ask() for _ in range(search.population)]
        players = (replace(player, changes=tuple(_scaled(before, x).items())) for x in points)
        games = {f"{generation + 1}/{n + 1}": Melee(setup, (who,)) for n, who in enumerate(players)}
        scores = journal.results(play_in_lockstep, games, executor, lambda r: r.players[0].frags)
        optimiser.tell([(x, -score) for x, score in zip(points, scores.values(), strict=True)])
        means.append(optimiser.mean.copy())
        frags.append(fmean(scores.values()))
    # The games are so noisy that the mean wanders, so its later half is averaged.
    after = _scaled(before, np.mean(means[generations // 2 :], axis=0))
    return Tuned(_write_profile(player, after, out / "tuned.py"), before, after, frags)


def _positive(player: AgentSpec, name: str) -> float:
    value: float = read(player.profile, name)
    if type(value) not in (int, float) or value <= 0:
        raise BadInput(f"only numbers above 0 can be tuned, and {name} is not one")
    return value


def _scaled(values: dict[str, float], point: NDArray[np.float64]) -> dict[str, float]:
    scaled = {name: values[name] * math.exp(x) for name, x in zip(values, point, strict=False)}
    return {
        name: max(1, round(value)) if isinstance(values[name], int) else float(f"{value:.3g}")
        for name, value in scaled.items()
    }


def _write_profile(player: AgentSpec, values: dict[str, float], path: Path) -> Path:
    if isinstance(player.source, Path):
        start = read_text(player.source, "the profile")
    else:
        start = f"from combobot import Profile\n\nPROFILE = Profile.named({player.source!r})"
    lines = "".join(f"    {name!r}: {value!r},\n" for name, value in values.items())
    write_atomically(path, f"{start.rstrip()}\nPROFILE = PROFILE.changed({{\n{lines}}})\n".encode())
    return path
