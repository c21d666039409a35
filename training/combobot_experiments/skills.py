"""What each of the champion's skills is worth, from games with several switched off at once.

A block is five games on one map, and every skill is switched in one of them, drawn at random. So
every game is evidence on every skill, and we need under a quarter of the games that testing one
skill at a time would take.
"""

import math
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from combobot.agent.profiles import CHAMPION, SWITCHES
from combobot.agent.spec import AgentSpec
from combobot.arena.evaluation.statistics import Estimate, student_t
from combobot_experiments.findings import Findings, Table, bars, panels
from combobot_experiments.lab import Games, Lab, chosen

BLOCKS = Games(64, 2.0)
BLOCK_GAMES = 5
HEARING = "hearing"  # This is the only skill that is off by default.
SKILLS = (*SWITCHES["champion"], *CHAMPION.combo_names[1:], HEARING)
FIGURES = ("frags", "deaths")


def switched(skills: Sequence[str], block: int, game: int) -> list[str]:
    return [s for s in skills if random.Random(f"{s}/{block}").randrange(BLOCK_GAMES) == game]


def profile_name(skills: Sequence[str]) -> str:
    """Return the name of the profile in which these skills are switched."""
    base = "champion-hearing" if HEARING in skills else "champion"
    return "-no-".join((base, *(skill for skill in skills if skill != HEARING)))


def effects(switches: NDArray[np.float64], scores: NDArray[np.float64]) -> list[Estimate] | None:
    """Fit each skill's effect by least squares within the blocks.

    `scores` is indexed by block and game, and `switches` by skill too. Returns None if too few
    blocks were played to tell the skills apart.
    """
    blocks, games, skills = switches.shape
    x = (switches - switches.mean(1, keepdims=True)).reshape(-1, skills)
    y = (scores - scores.mean(1, keepdims=True)).ravel()
    freedom = blocks * (games - 1) - skills
    if freedom < 1 or np.linalg.matrix_rank(x) < skills:
        return None
    inverse = np.linalg.inv(x.T @ x)
    means = inverse @ x.T @ y
    deviation = math.sqrt(((y - x @ means) ** 2).sum() / freedom)
    radii = student_t(freedom) * deviation * np.sqrt(inverse.diagonal())
    return [Estimate(m, m - r, m + r) for m, r in zip(means.tolist(), radii.tolist(), strict=True)]


def run(lab: Lab, wanted: Sequence[str], models: Path | None) -> Findings:
    skills = chosen(wanted, SKILLS)
    blocks = lab.budget.games(BLOCKS, least=math.ceil(len(skills) / 2))
    course = lab.validation()
    plan = {
        (block, game): switched(skills, block, game)
        for block in range(blocks.count)
        for game in range(BLOCK_GAMES)
    }
    seats = {
        f"{block}/{game}/{profile_name(those)}": (
            course.setup(block, game, blocks.minutes),
            AgentSpec.checked(profile_name(those), models, "cpu"),
        )
        for (block, game), those in plan.items()
    }
    found = lab.alone("games", seats, blocks.minutes).values()
    shape = (blocks.count, BLOCK_GAMES)
    switches = np.array([[s in those for s in skills] for those in plan.values()], float)
    scores = {key: np.reshape([one[key] for one in found], shape) for key in FIGURES}
    changes = {key: effects(switches.reshape(*shape, -1), scores[key]) for key in FIGURES}
    names = [profile_name([skill]) for skill in skills]
    games = Games(len(plan), blocks.minutes)
    means = " and ".join(f"{scores[key].mean():.1f} {key}" for key in FIGURES)
    table = Table(
        f"The change per 10 minutes, from {games} with a mean of {means}",
        ("Profile", *map(str.capitalize, FIGURES)),
        [
            (name, *(one[n] if one else None for one in changes.values()))
            for n, name in enumerate(names)
        ],
    )
    return Findings((table,), _plot(names, changes))


def _plot(names: list[str], changes: Mapping[str, list[Estimate] | None]) -> Figure:
    figure, row = panels([f"Change in {key} per 10 minutes" for key in changes])
    for axes, found in zip(row, changes.values(), strict=True):
        if found:
            bars(axes, names, found)
    row[0].invert_yaxis()
    return figure
