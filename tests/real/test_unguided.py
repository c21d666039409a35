"""Training without a script, from the labels of the engine's smallest screen."""

from dataclasses import replace

import numpy as np

from combobot.agent.spec import AgentSpec
from combobot.arena.jobs.executor import Executor
from combobot.engine.files import assets
from combobot_training.common.maps import training_maps
from combobot_training.common.run import Run
from combobot_training.drqn.deathmatch import Deathmatches
from combobot_training.drqn.presets import PRESETS
from combobot_training.drqn.replay import NO_TEACHER, Replay
from combobot_training.drqn.settings import LearnerSettings
from combobot_training.drqn.train import train

UNGUIDED = LearnerSettings(**PRESETS["supervisor"]["best"])


def deathmatches(profile, maps=()):
    return Deathmatches(AgentSpec.checked(profile, device="cpu", sight_only=True), tuple(maps))


def test_games_share_a_process_and_no_script_is_asked(tmp_path, monkeypatch):
    games, add_game = [], Replay.add_game
    monkeypatch.setattr(Replay, "add_game", lambda *both: games.append(both[1]) or add_game(*both))
    maps = training_maps([assets.scenario("cig.wad")], ["map02"], None, tmp_path)
    settings = replace(UNGUIDED, games=2, minutes=0.1, bots=1)
    with Executor(1) as executor:
        run = Run.prepare(tmp_path / "run", "cpu", 1, None)
        train(deathmatches("paper", maps), settings, run, executor)
    first, second = games
    assert (np.append(first, second)["teacher"] == NO_TEACHER).all()
    assert len(np.unique(second["status"][:, 7])) > 2  # The room ahead is measured, and changes.
