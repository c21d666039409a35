"""Training without a script, and with as little memory as the paper's Combo-Actions need."""

from dataclasses import replace

import numpy as np
import pytest

from builders import scene
from combobot.agent.combos.features import read_features
from combobot.agent.spec import AgentSpec
from combobot.arena.jobs.executor import Executor
from combobot.engine.files import assets
from combobot.support.errors import BadInput
from combobot.world.scene import Thing
from combobot_training.common.maps import training_maps
from combobot_training.common.run import Run
from combobot_training.drqn.deathmatch import Deathmatches
from combobot_training.drqn.network import Design
from combobot_training.drqn.presets import PRESETS
from combobot_training.drqn.replay import NO_TEACHER, Replay
from combobot_training.drqn.settings import LearnerSettings
from combobot_training.drqn.train import train

UNGUIDED = LearnerSettings(**PRESETS["supervisor"]["unguided"])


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


@pytest.mark.parametrize(
    ("profile", "changes"),
    [
        ("champion", {}),
        ("paper", {"guidance_weight": 0.1}),
        ("paper", {"design": Design(senses=("outlook",))}),
    ],
)
def test_what_needs_the_whole_memory_is_refused_without_it(profile, changes):
    with pytest.raises(BadInput, match="set short_memory=false"):
        deathmatches(profile).describe(replace(UNGUIDED, **changes))


def test_the_view_keeps_the_values_that_networks_were_trained_on():
    things = Thing("shotgun", 2, 0, 250), Thing("chaingun", 40, 0, 83.33), Thing("ammo", 0, 0, 750)
    seen = replace(scene(depth=120.0, walk=240.0, weapon_slot=3), things=things)
    wanted = [100, 50, *[69.31] * 5, 0, 100, 0, 150, 100, 0, 0, 0]
    assert read_features(seen, ["view"], []).tolist() == pytest.approx(wanted, abs=0.01)
