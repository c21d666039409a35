"""The commands that train a policy by playing: the ace, a supervisor, or a scenario's DRQN."""

import tempfile
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from combobot.arena.jobs.executor import open_executor
from combobot.support import options
from combobot.support.extras import require_extra
from combobot_training.commands.shared import (
    RUNS,
    Assignments,
    EvaluationMaps,
    Init,
    Maps,
    Out,
    Threads,
    Wads,
    print_checkpoint,
)


class LearnerPreset(StrEnum):
    BEST = "best"
    UNGUIDED = "unguided"
    COMBO_ACTION = "combo-action"
    SNAPSHOTS = "snapshots"


LearnerPresetName = Annotated[
    LearnerPreset,
    Option(case_sensitive=False, help="The shipped recipe, or another."),
]
Games = Annotated[int | None, Option(min=1, help="Default: the preset's.", metavar="N")]


def ace(
    wad: Wads = None,
    more: options.MoreFiles = None,
    map_names: Maps = None,
    out: Out = RUNS,
    minutes: Annotated[float, Option(help="How long to train for.", metavar="X")] = 60.0,
    assignments: Assignments = None,
    seed: options.Seed = 0,
    init: Init = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    evaluation_maps: EvaluationMaps = False,
    as_json: options.Json = False,
) -> None:
    """The learnt player, by PPO in the sandbox. With --init and --wad, a specialist for a map."""
    require_extra("train")
    from combobot.agent.vision.model_files import starting_checkpoint
    from combobot_training.ace.ppo.maps import default_ace_wads
    from combobot_training.ace.ppo.settings import ace_settings
    from combobot_training.ace.ppo.train import train_ace
    from combobot_training.common.maps import training_maps
    from combobot_training.common.run import Run, uses_cuda

    if on_gpu := uses_cuda(device):
        require_extra("train-cuda")
    init = init and starting_checkpoint(init, "ace")
    changes = _changes(assignments, minutes=minutes, seed=seed)
    settings = ace_settings(changes, init, bool(wad or map_names), on_gpu)
    with tempfile.TemporaryDirectory() as scratch:
        wads = wad or default_ace_wads()
        holding_out = not (wad and evaluation_maps)
        maps = training_maps(wads, map_names or (), None, Path(scratch), more or (), holding_out)
        run = Run.prepare(out, device, threads, init)
        print_checkpoint(train_ace(maps, settings, run), out, as_json)


def supervisor(
    profile: Annotated[
        str, Option(help="Whose Combo-Actions: paper, champion, or a .py file.", metavar="P")
    ] = "paper",
    wad: Wads = None,
    more: options.MoreFiles = None,
    iwad: options.IwadFile = None,
    map_names: Maps = None,
    out: Out = RUNS,
    games: Games = None,
    minutes: Annotated[
        float | None, Option(help="Of a game. Default: the preset's.", metavar="X")
    ] = None,
    preset: LearnerPresetName = LearnerPreset.BEST,
    assignments: Assignments = None,
    seed: options.Seed = 0,
    init: Init = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """The recurrent Q-network that chooses Combo-Actions in a deathmatch."""
    require_extra("train")
    from combobot.agent.spec import AgentSpec
    from combobot.agent.vision.model_files import starting_checkpoint
    from combobot_training.common.maps import default_wads, training_maps
    from combobot_training.common.run import Run
    from combobot_training.drqn.deathmatch import Deathmatches
    from combobot_training.drqn.presets import learner_settings
    from combobot_training.drqn.train import train

    player = AgentSpec.checked(profile, device="cpu", sight_only=True)
    init = init and starting_checkpoint(init, player.profile.network)
    changes = _changes(assignments, games=games, minutes=minutes, seed=seed)
    settings = learner_settings(player.profile.network, preset, changes, out, init)
    with tempfile.TemporaryDirectory() as scratch, open_executor(workers, None) as executor:
        wads = wad or default_wads(deathmatch_only=True)
        maps = tuple(training_maps(wads, map_names or (), iwad, Path(scratch), more or ()))
        run = Run.prepare(out, device, threads, init)
        print_checkpoint(train(Deathmatches(player, maps), settings, run, executor), out, as_json)


def drqn(
    scenario: Annotated[
        str, Option(help="A .cfg file, or the name of one of vizdoom's.", metavar="S")
    ] = "defend_the_center",
    out: Out = RUNS,
    games: Games = None,
    preset: LearnerPresetName = LearnerPreset.BEST,
    assignments: Assignments = None,
    seed: options.Seed = 0,
    init: Init = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """The same learner, with primitive actions in any ViZDoom scenario."""
    require_extra("train")
    from combobot.agent.vision.model_files import starting_checkpoint
    from combobot.engine.files.scenario_file import Scenario
    from combobot_training.common.run import Run
    from combobot_training.drqn.presets import learner_settings
    from combobot_training.drqn.scenario import Episodes
    from combobot_training.drqn.train import train

    init = init and starting_checkpoint(init, "drqn")
    settings = learner_settings(
        "drqn", preset, _changes(assignments, games=games, seed=seed), out, init
    )
    episodes, run = Episodes(Scenario.find(scenario)), Run.prepare(out, device, threads, init)
    with open_executor(workers, None) as executor:
        print_checkpoint(train(episodes, settings, run, executor), out, as_json)


def _changes(assignments: list[str] | None, **flags: float | None) -> list[str]:
    given = [f"{name}={value}" for name, value in flags.items() if value is not None]
    return [*given, *(assignments or ())]
