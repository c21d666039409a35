"""The Combo-Action paper's future work: the champion's supervisor goes on against itself."""

from dataclasses import replace
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure

from combobot.agent.spec import AgentSpec
from combobot.agent.vision.model_files import shipped_models
from combobot.arena.evaluation.statistics import estimate, verdict
from combobot_experiments.findings import Cell, Findings, Table, panels
from combobot_experiments.lab import Games, Lab
from combobot_export.export import export_models
from combobot_training.common.checkpoint import Checkpoint, checkpoint_path
from combobot_training.common.maps import default_wads, training_maps
from combobot_training.drqn.deathmatch import Deathmatches
from combobot_training.drqn.presets import PRESETS
from combobot_training.drqn.settings import LearnerSettings

TRAINING = Games(20, 2.0)
HEAD_TO_HEAD = Games(16, 1.0)  # Two new champions meet two original ones.
AGAINST_BOTS = Games(16, 1.5)  # Each of the two supervisors plays these.
SNAPSHOTS = 4
NETWORK = "champion"

Pairs = list[tuple[float, float]]  # Each game gives the new supervisor's frags and the original's.


def run(lab: Lab, seed: int) -> Findings:
    course, games = lab.validation(), lab.budget.games(TRAINING)
    start = checkpoint_path(shipped_models() / "checkpoints", NETWORK)
    original = AgentSpec.checked("champion", device="cpu")
    maps = tuple(training_maps(default_wads(deathmatch_only=True), (), None, lab.scratch))
    lab.learn(Deathmatches(original, maps), _settings(start, games, seed), init=start)
    models = lab.out / "models"
    if not all((models / path.name).exists() for path in original.model_files):
        export_models(lab.out, models)
    new = AgentSpec.checked("champion", models, "cpu")

    sizes = lab.budget.games(HEAD_TO_HEAD), lab.budget.games(AGAINST_BOTS)
    melees = lab.together("head-to-head", (new, original) * 2, course, sizes[0])["frags"]
    bots = lab.against_bots("bots", {"new": new, "original": original}, course, sizes[1])
    results = {
        "Head to head": [(fmean(game[::2]), fmean(game[1::2])) for game in melees],
        "Against 7 bots": list(zip(bots["new"], bots["original"], strict=True)),
    }
    rows: list[list[Cell]] = []
    for (name, pairs), size in zip(results.items(), sizes, strict=True):
        difference = estimate([ours - theirs for ours, theirs in pairs])
        scores = map(estimate, zip(*pairs, strict=True))
        rows.append([name, str(size), *scores, difference, verdict(difference)])
    table = Table(
        f"Frags per 10 minutes, after {games} of self-play",
        ("Test", "Games", "After self-play", "Original", "Difference", "Verdict"),
        rows,
    )
    return Findings((table,), _plot(results))


def _settings(start: Path, games: Games, seed: int) -> LearnerSettings:
    """The script's guidance is faint, so that the rewards can overrule it."""
    return replace(
        LearnerSettings(**PRESETS[NETWORK]["best"]),
        design=Checkpoint.load(start, NETWORK).settings(LearnerSettings).design,
        games=games.count,
        minutes=games.minutes,
        seed=seed,
        games_per_round=2,
        copies=2,
        bots=2,
        respawn_delay_s=2,
        cycles=min(SNAPSHOTS, games.count),
        imitation_share=0.0,
        guidance_weight=0.01,
        first_epsilon=0.1,
        learning_rate=3e-4,
    )


def _plot(results: dict[str, Pairs]) -> Figure:
    figure, row = panels(list(results), shared=False)
    for axes, pairs in zip(row, results.values(), strict=True):
        ours, theirs = zip(*pairs, strict=True)
        axes.plot(theirs, ours, "o", alpha=0.6)
        axes.axline((theirs[0], theirs[0]), slope=1, color="grey", lw=1)
        axes.set(xlabel="original", ylabel="after self-play")
    figure.supxlabel("frags per 10 minutes; each dot is one map and seed", fontsize="medium")
    return figure
