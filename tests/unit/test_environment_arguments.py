"""The environments' conventions, with no engine."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest

from combobot import Agent, CombobotError, DeathmatchEnv, parallel_env

SETTINGS = "wad iwad map minutes profile models device skill copies bots frame_skip actions"


@pytest.mark.parametrize("make", [DeathmatchEnv, parallel_env])
def test_an_environment_can_be_pickled_and_its_videos_keep_the_games_pace(make):
    env = make(frame_skip=np.int64(5), minutes=np.float32(1), actions="discrete")
    for other in (pickle.loads(pickle.dumps(env)), copy.deepcopy(env)):
        assert other.metadata["render_fps"] == 7
        assert other._game.plan == env._game.plan
        with pytest.raises(gymnasium.error.ResetNeeded):
            other.step(0)
    assert make().metadata["render_fps"] == 35


@pytest.mark.parametrize("name", SETTINGS.split())
def test_a_wrong_type_is_named(name):
    for value in ([1], b"x", "2" if name == "minutes" else 1.5):
        with pytest.raises(CombobotError, match=f"^{name} "):
            DeathmatchEnv(**{name: value})
        if name in ("profile", "models", "device", "skill"):
            with pytest.raises(CombobotError, match=f"^{name} "):
                Agent.load(**{name: value})


@pytest.mark.parametrize("make", [DeathmatchEnv, parallel_env])
@pytest.mark.parametrize("seed", ["1", -1, 0.5])
def test_a_wrong_seed_is_named(make, seed):
    with pytest.raises(CombobotError, match=r"^seed "):
        make().reset(seed=seed)
