"""The Combo-Action paper's Table 4: eight agents, from three switches, in the same games."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure

from combobot.agent.spec import AgentSpec
from combobot.arena.evaluation.statistics import Estimate, estimate
from combobot_experiments.findings import Findings, Table, bars, panels
from combobot_experiments.lab import Games, Lab

GAMES = Games(24, 1.25)
# Each switch adds this to a profile's name when it is off.
SWITCHES = {"Learnt choice": "-random", "Rotate": "-no-rotate", "Aim-ahead": "-no-aim-ahead"}
AGENTS = list(product((True, False), repeat=len(SWITCHES)))
PAPER = {
    "frags": (26.35, 20.09, 18.74, 19.58, 17.62, 16.50, 13.44, 14.87),
    "hits": (269.59, 214.44, 198.83, 205.96, 189.17, 186.65, 153.03, 171.98),
}


def profile_name(agent: Sequence[bool]) -> str:
    return "paper" + "".join(
        end for on, end in zip(agent, SWITCHES.values(), strict=True) if not on
    )


def effect(figures: Sequence[float], switch: int) -> float:
    """Compare the four agents that have this switch on with the four that have it off."""
    signs = (1 if agent[switch] else -1 for agent in AGENTS)
    return 2 * fmean(sign * figure for sign, figure in zip(signs, figures, strict=True))


def run(lab: Lab, models: Path | None) -> Findings:
    names, games = [*map(profile_name, AGENTS)], lab.budget.games(GAMES)
    players = [AgentSpec.checked(name, models, "cpu") for name in names]
    found = lab.together("games", players, lab.validation(), games)
    means = {key: [*map(estimate, zip(*found[key], strict=True))] for key in PAPER}
    headers = ("Frags", "The paper's frags", "Hits", "The paper's hits")
    agents = Table(
        f"Per 10 minutes, from {games}",
        ("Profile", *headers),
        [
            (name, *(source[key][number] for key in PAPER for source in (means, PAPER)))
            for number, name in enumerate(names)
        ],
    )
    effects = Table(
        "The four agents with a switch on, less the four without, game by game",
        ("Switch", *headers),
        [
            (name, *(cell for key in PAPER for cell in _effects(found[key], PAPER[key], number)))
            for number, name in enumerate(SWITCHES)
        ],
    )
    return Findings((agents, effects), _plot(names, means))


def _effects(
    games: list[list[float]], published: Sequence[float], switch: int
) -> tuple[Estimate, float]:
    return estimate([effect(game, switch) for game in games]), effect(published, switch)


def _plot(names: list[str], means: dict[str, list[Estimate]]) -> Figure:
    figure, row = panels([f"{key.capitalize()} per 10 minutes" for key in means])
    for axes, (key, ours) in zip(row, means.items(), strict=True):
        bars(axes, names, ours, "ours, with 95% intervals")
        axes.plot(PAPER[key], names, "D", color="C1", label="the paper's")
    row[0].invert_yaxis()
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
