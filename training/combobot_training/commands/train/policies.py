"""The commands that train a policy by playing: the ace, a supervisor, or a scenario's DRQN."""

import tempfile
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from combobot.arena.jobs.executor import open_executor
from combobot.support import options
from combobot.support.extras import require_extra
from combobot_training.commands.shared import EvaluationMaps, Maps, Wads
from combobot_training.commands.train.training import TrainingOptions

LearnerPresetName = Annotated[
    Literal["best", "guided", "combo-action", "snapshots"],
    Option(case_sensitive=False, help="The shipped recipe, or another."),
]
Games = Annotated[int | None, Option(min=1, help="Default: the preset's.", metavar="N")]


def ace(
    training: TrainingOptions,
    wad: Wads = None,
    more: options.MoreFiles = None,
    map_names: Maps = None,
    minutes: Annotated[float, Option(help="How long to train for.", metavar="X")] = 60.0,
    evaluation_maps: EvaluationMaps = False,
) -> None:
    """The learnt player, by PPO in the sandbox. With --init and --wad, a specialist for a map."""
    from combobot_training.ace.ppo.maps import default_ace_wads
    from combobot_training.ace.ppo.settings import ace_settings
    from combobot_training.ace.ppo.train import train_ace
    from combobot_training.common.maps import training_maps
    from combobot_training.common.run import uses_cuda

    if on_gpu := uses_cuda(training.device):
        require_extra("train-cuda")
    changes = training.changes(minutes=minutes, seed=training.seed)
    settings = ace_settings(changes, training.start("ace"), bool(wad or map_names), on_gpu)
    with tempfile.TemporaryDirectory() as scratch:
        wads = wad or default_ace_wads()
        holding_out = not (wad and evaluation_maps)
        maps = training_maps(wads, map_names or (), None, Path(scratch), more or (), holding_out)
        training.report(train_ace(maps, settings, training.run("ace")))


def supervisor(
    training: TrainingOptions,
    profile: Annotated[
        str, Option(help="Whose Combo-Actions: paper, champion, or a .py file.", metavar="P")
    ] = "paper",
    wad: Wads = None,
    more: options.MoreFiles = None,
    iwad: options.IwadFile = None,
    map_names: Maps = None,
    games: Games = None,
    minutes: Annotated[
        float | None, Option(help="Of a game. Default: the preset's.", metavar="X")
    ] = None,
    preset: LearnerPresetName = "best",
    workers: options.Workers = None,
) -> None:
    """The recurrent Q-network that chooses Combo-Actions in a deathmatch."""
    from combobot.agent.spec import AgentSpec
    from combobot_training.common.maps import default_wads, training_maps
    from combobot_training.drqn.deathmatch import Deathmatches
    from combobot_training.drqn.presets import learner_settings
    from combobot_training.drqn.train import train

    player = AgentSpec.checked(profile, device="cpu", sight_only=True)
    network = player.profile.network
    changes = training.changes(games=games, minutes=minutes, seed=training.seed)
    settings = learner_settings(network, preset, changes, training.out, training.start(network))
    with tempfile.TemporaryDirectory() as scratch, open_executor(workers, None) as executor:
        wads = wad or default_wads(deathmatch_only=True)
        maps = tuple(training_maps(wads, map_names or (), iwad, Path(scratch), more or ()))
        run = training.run(network)
        training.report(train(Deathmatches(player, maps), settings, run, executor))


def drqn(
    training: TrainingOptions,
    scenario: Annotated[
        str, Option(help="A .cfg file, or the name of one of vizdoom's.", metavar="S")
    ] = "defend_the_center",
    games: Games = None,
    preset: LearnerPresetName = "best",
    workers: options.Workers = None,
) -> None:
    """The same learner, with primitive actions in any ViZDoom scenario."""
    from combobot.engine.files.scenario_file import Scenario
    from combobot_training.drqn.presets import learner_settings
    from combobot_training.drqn.scenario import Episodes
    from combobot_training.drqn.train import train

    changes = training.changes(games=games, seed=training.seed)
    settings = learner_settings("drqn", preset, changes, training.out, training.start("drqn"))
    episodes, run = Episodes(Scenario.find(scenario)), training.run("drqn")
    with open_executor(workers, None) as executor:
        training.report(train(episodes, settings, run, executor))
