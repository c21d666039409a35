"""`Sandbox-v0`."""

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from combobot import CombobotError
from combobot.engine.files import assets
from sandboxes import STAND, choices_of, compiled_once  # noqa: F401

MATCH_STEPS = 70  # A tenth of a minute.


def make(num_envs=4, **settings):
    own = {"wad": assets.scenario("cig.wad"), "map": "MAP01", "minutes": 0.1}
    return gymnasium.make_vec("combobot:combobot/Sandbox-v0", num_envs, **own | settings)


def played(envs, seed, steps):
    envs.reset(seed=seed)
    envs.action_space.seed(0)
    return [envs.step(envs.action_space.sample()) for _ in range(steps)]


def test_a_seed_repeats_whole_matches_on_the_bundled_maps():
    envs = RecordEpisodeStatistics(make(wad=None, map=None, seats=2))
    first, again, other = (played(envs, seed, MATCH_STEPS + 1) for seed in (1, 1, 2))
    seen = [np.stack([step[0] for step in steps]) for steps in (first, again, other)]
    assert (seen[0] == seen[1]).all() and (seen[0] != seen[2]).any()
    assert all(step in envs.observation_space for step in seen[0])
    assert [number for number, step in enumerate(first) if step[3].any()] == [MATCH_STEPS - 2]
    _, rewards, _, _, info = first[MATCH_STEPS - 1]
    assert info["waiting"].all() and not rewards.any()
    waiting, born = (np.stack([step[4][key] for step in first]) for key in ("waiting", "new_life"))
    assert (born[1:] == (waiting[:-1] & ~waiting[1:])).all() and born.any(0).all()
    assert not seen[0][waiting].any()


def test_the_ace_kills_those_who_stand_still():
    envs, deaths = make(opponent="ace", opponents=2, minutes=1, respawn_delay=0), 0
    envs.reset(seed=0)
    for _ in range(500):
        deaths += envs.step(choices_of(*[(STAND,)] * 4))[4]["deaths"].sum()
    assert deaths >= 2


def test_a_wrong_action_never_reaches_compiled_code():
    envs = make()
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(envs.action_space.sample())
    envs.reset()
    for actions in (choices_of(*[(0, 19)] * 4), choices_of((0,))):
        with pytest.raises(CombobotError, match="4 rows of 7 whole numbers"):
            envs.step(actions)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"opponent": "champion"}, "'bots' or 'ace'"),
        ({"seats": 3}, "multiple of seats"),
        ({"opponents": 8}, "2 to 8"),
        ({"opponents": 0}, "2 to 8"),
        ({"lag": 5}, "lag must be at most 4"),
        ({"minutes": float("nan")}, "0.1 to 60"),
        ({"map": "map09"}, "map09"),
        ({"wad": "none.wad"}, "none.wad"),
    ],
)
def test_bad_settings_get_one_line(settings, words):
    with pytest.raises(CombobotError, match=words):
        make(**settings)
