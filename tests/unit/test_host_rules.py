"""What the client does about teams, packet servers and missed tics, for any policy."""

import random
from dataclasses import replace

import pytest

from builders import BLANK, FixedSight
from combobot.agent.agent import LoadedAgent
from combobot.agent.profiles import Profile
from combobot.agent.restraint import RestrainedAgent
from combobot.client.diagnosis import missed_tics
from combobot.client.report import Report, Tally, TickTimes
from combobot.world.controls import Controls
from combobot.world.detections import Detection
from combobot.world.observation import Observation, Status

BLUE, RED, GREY = (0, 0, 160), (160, 0, 0), (90, 90, 90)


class TriggerHappy:
    doing = "firing"

    def __init__(self, turn_deg):
        self._turn_deg = turn_deg

    def act(self, scene):
        return Controls(attack=True, look_deg=2.0, turn_deg=self._turn_deg)

    def reset(self):
        pass


def played(players, team=0, may_look=True, turn_deg=0.0):
    """`players` gives the colour of the player at each column of the frame."""
    frame = BLANK.copy()
    for x, colour in players.items():
        frame[78:102, x - 5 : x + 5] = colour
    boxes = tuple(Detection("enemy", x - 5, 78, 10, 24, 0.95, 330.0) for x in players)
    agent = LoadedAgent(
        Profile.named("champion"), FixedSight(boxes), TriggerHappy(turn_deg), random.Random(0)
    )
    restrained = RestrainedAgent(agent, team, may_look)
    for tic in range(1 if turn_deg else 6):
        controls = restrained.act(Observation(tic, frame, Status()))
    return controls, agent.scene


@pytest.mark.parametrize(
    ("players", "team", "fires", "enemies"),
    [
        ({170: RED}, 0, True, 1),
        ({170: RED}, 1, False, 0),
        ({170: BLUE}, None, True, 1),
        ({170: GREY}, 0, False, 0),
        ({170: RED, 150: BLUE}, 0, False, 1),
        ({170: RED, 40: BLUE}, 0, True, 1),
    ],
)
def test_no_policy_sees_a_team_mate_as_an_enemy_or_fires_near_one(players, team, fires, enemies):
    controls, scene = played(players, team)
    assert (controls.attack, len(scene.enemies)) == (fires, enemies)


def test_a_turn_onto_a_team_mate_holds_fire():
    assert [played({40: BLUE}, turn_deg=turn)[0].attack for turn in (-45, 45)] == [False, True]


def test_a_forbidden_look_is_neither_sent_nor_remembered():
    (free, _), (level, scene) = (played({}, None, may_look) for may_look in (True, False))
    assert (free.look_deg, level.look_deg, scene.motion.pitch_deg) == (2.0, 0.0, 0.0)


def test_a_frag_lost_without_a_death_is_a_team_kill_and_old_counters_are_dropped():
    tally = Tally("me", "cpu", episode=2)
    for frags, deaths, kills in [(0, 5, 0), (2, 5, 2), (1, 5, 3), (0, 6, 3), (-2, 7, 4)]:
        tally.count_status(Status(frags=frags, deaths=deaths, kills=kills))
    report = tally.report()
    assert (report.team_kills, report.suicides, report.deaths, report.episode) == (2, 2, 2, 2)


@pytest.mark.parametrize(
    ("seconds", "tick_ms", "synchronous", "cause"),
    [
        (5, 5, False, "about 70 tics a second, and we at 35. Pass the host's --ticrate"),
        (10, 40, False, "a whole core"),
        (10, 5, False, "pass --sync"),
        (10, 5, True, "moves sooner"),
    ],
)
def test_many_missed_tics_are_given_a_likely_cause(seconds, tick_ms, synchronous, cause):
    report = Report("me", tics=350, missed_tics=170, tick_ms=TickTimes(tick_ms))
    assert cause in missed_tics(report, seconds, 35, synchronous)
    assert missed_tics(replace(report, missed_tics=30), seconds, 35, synchronous) is None
