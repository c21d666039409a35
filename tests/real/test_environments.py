"""The Gymnasium and PettingZoo environments."""

import sys

import gymnasium
import numpy as np
import psutil
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test

from combobot import CombobotError, DeathmatchEnv, parallel_env
from combobot.api.spaces import DISCRETE_ACTIONS
from combobot.engine.process.cleanup import instance_id_of
from combobot.world.controls import Controls

FIRE = DISCRETE_ACTIONS.index(Controls(attack=True))
RUN_AND_FIRE = DISCRETE_ACTIONS.index(Controls(forward=1, turn_deg=1, attack=True))


def engines():
    return [one for one in psutil.Process().children(recursive=True) if instance_id_of(one)]


def play_out(env, action):
    steps = [env.step(action)]
    while not steps[-1][3]:
        steps.append(env.step(action))
    return steps


def test_the_environment_passes_gymnasiums_checker_and_plays_to_the_end(here):
    with DeathmatchEnv(skill="easy", minutes=0.04, frame_skip=4, render_mode="rgb_array") as env:
        check_env(env, skip_close_check=True)
        with pytest.raises(CombobotError, match="7 finite numbers"):
            env.step(np.zeros(3))
        assert len(engines()) == 2
        fire = np.float32([0, 0, 0, 0, 1, 0, 0])
        seen, _, terminated, _, info = play_out(env, fire)[-1]
        assert seen["status"][3] < 50 and not terminated
        assert set(info) == {"frags", "deaths", "hits", "damage_dealt", "damage_taken"}
        assert not engines() and not list(here.iterdir())
        with pytest.raises(ResetNeeded):
            env.step(fire)


def test_a_lone_engine_is_reused_with_its_bots_and_a_seed_repeats_its_episodes():
    def two_episodes():
        env.reset(seed=3)
        (engine,) = engines()
        env.step(RUN_AND_FIRE)
        episodes = []
        for _ in range(2):  # One reset cuts an episode short, and one follows its end.
            _, info = env.reset()
            assert not any(info.values()) and engines() == [engine]
            episodes.append(play_out(env, RUN_AND_FIRE))
        return episodes

    settings = {"observation": "scene", "actions": "discrete", "frame_skip": 7, "minutes": 0.2}
    with DeathmatchEnv(copies=0, bots=7, **settings) as env:
        first, second = two_episodes(), two_episodes()
        assert gymnasium.utils.env_checker.data_equivalence(first, second, exact=True)
        for steps in first:
            info = steps[-1][4]
            assert len(steps) == 60 and sum(step[1] for step in steps) == info["frags"]
            assert all(step[0] in env.observation_space for step in steps)
            assert any(step[0][12] for step in steps), "no enemy was ever in the vector"
        assert sum(steps[-1][4]["damage_taken"] for steps in first) > 0


def test_the_users_policy_plays_the_opponent_from_its_own_view():
    ammo = []

    def opponent(observation):
        ammo.append(observation["status"][3])
        return FIRE

    with DeathmatchEnv(opponent=opponent, actions="discrete", frame_skip=4, minutes=0.02) as env:
        env.reset(seed=1)
        assert len(engines()) == 2
        steps = play_out(env, 0)
    assert len(ammo) == len(steps) and ammo[-1] < 50 == steps[-1][0]["status"][3]


def test_the_parallel_environment_passes_pettingzoos_checker_beside_both_kinds_of_bot():
    with parallel_env(2, copies=1, bots=1, actions="discrete", frame_skip=4, minutes=0.02) as env:
        parallel_api_test(env, num_cycles=20)
        env.reset(seed=1)
        assert len(engines()) == 3
        with pytest.raises(CombobotError, match="one action for each"):
            env.step({"player_0": 0})
        while env.agents:
            seen, *_ = env.step({"player_0": 0, "player_1": FIRE})
        assert seen["player_1"]["status"][3] < 50 == seen["player_0"]["status"][3]
    assert not engines()


@pytest.mark.parametrize("modules", ["combobot, gymnasium", "gymnasium, combobot", "gymnasium"])
def test_the_id_is_registered_by_importing_the_package_which_loads_no_engine(box, modules):
    code = (
        f"import sys, {modules}\n"
        "assert not {'vizdoom', 'onnxruntime'} & set(sys.modules)\n"
        "print(gymnasium.make('combobot:combobot/Deathmatch-v0', copies=2).unwrapped)"
    )
    assert "DeathmatchEnv" in box.start([sys.executable, "-c", code]).wait().out


@pytest.mark.parametrize(
    ("settings", "saying"),
    [
        ({"skill": "best"}, "no skill is called 'best'"),
        ({"copies": -1}, "copies must be a whole number of at least 0"),
        ({"frame_skip": 2.5}, "frame_skip must be a whole number"),
        ({"observation": "depth"}, "observation is 'pixels' or 'scene'"),
        ({"actions": None}, "actions is 'continuous' or 'discrete'"),
        ({"opponent": "champion"}, "opponent must be a function"),
        ({"bots": 14}, "1 to 15 players, bots included, not 16"),
    ],
)
def test_bad_settings_are_refused_before_any_game(settings, saying):
    with pytest.raises(CombobotError, match=saying):
        DeathmatchEnv(**settings)


def test_the_sandboxs_spaces_are_served_from_pixels():
    spaces = {"observation": "features", "actions": "choices"}
    run_and_fire = np.array([0, 0, 0, 0, 0, 2, 0])
    asked = []

    def opponent(observation):
        asked.append(observation)
        return run_and_fire

    settings = {"minutes": 0.04, "lag": 2, "respawn_delay": 0, "opponent": opponent}
    with DeathmatchEnv(**spaces, **settings) as env:
        seen, info = env.reset(seed=1)
        assert seen in env.observation_space and run_and_fire in env.action_space
        with pytest.raises(CombobotError, match="7 whole numbers"):
            env.step([17] * 7)
        steps = [(seen, info), *((step[0], step[4]) for step in play_out(env, run_and_fire))]
    assert abs(len(steps) - 0.04 * 60 * 35 / 3) <= 2 and np.any(asked[-1])
    assert all(seen.any() != info["waiting"] for seen, info in steps)
    first = [info["waiting"] for _, info in steps].index(False)
    assert [number for number, (_, info) in enumerate(steps) if info["new_life"]] == [first]
    assert (steps[first][0] != steps[-1][0]).any()
    for wrong in ({"actions": "choices"}, {"lag": 2}, {**spaces, "frame_skip": 4}):
        with pytest.raises(CombobotError, match="choice"):
            DeathmatchEnv(**wrong)
