"""A user's function as a player."""

import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from builders import knowing
from combobot import Profile
from combobot.agent.ace import features_6
from combobot.agent.agent import load_policy
from combobot.agent.spec import AgentSpec
from combobot.support.errors import BadInput


def policy_of(act, **keywords):
    return load_policy(AgentSpec.checked(), Profile.from_policy(act, **keywords), random.Random(0))


class Recurrent:
    def __init__(self):
        self.lives = []

    def reset(self):
        self.lives.append([])

    def __call__(self, observation):
        self.lives[-1].append(observation)
        return np.array([0, 4, 0, 0, 0, 0, 0])


def test_it_decides_every_third_tic_and_hears_of_each_life_once():
    policy = policy_of(act := Recurrent())
    act.lives.clear()
    for _ in range(2):
        policy.reset()
        policy.reset()
        turns = [policy.act(replace(knowing(), tic=tic)).turn_deg for tic in range(1, 7)]
        assert turns == [90, 0, 0, 90, 0, 0]
    assert [len(life) for life in act.lives] == [2, 2]
    assert (act.lives[0][0].shape, act.lives[0][0].dtype) == ((features_6.SIZE,), np.float32)
    assert policy.choices["turn"] == 1


@pytest.mark.parametrize(
    "action",
    [None, 3, "1234567", [0] * 6, [17, *[0] * 6], [-1] * 7, [0.5] * 7, [np.nan] * 7, [[0], 0]],
    ids=str,
)
def test_a_wrong_action_is_refused_by_the_functions_line(action):
    with pytest.raises(BadInput, match=r"test_own_policy.py, line \d+: an action is 7 whole"):
        policy_of(lambda _: action)


def divide(by, *_):
    return 1 / by


@pytest.mark.parametrize("functions", [(partial(divide, 0), None), (abs, lambda: divide(0))])
def test_an_exception_is_reported_with_its_line(functions):
    line = divide.__code__.co_firstlineno + 1
    with pytest.raises(BadInput, match=f"test_own_policy.py, line {line}: ZeroDivisionError"):
        policy_of(functions[0], reset=functions[1])
