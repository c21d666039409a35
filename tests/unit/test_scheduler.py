import random
from dataclasses import replace

import pytest

from builders import enemy, knowing, observation, scene
from combobot.agent.agent import LoadedAgent
from combobot.agent.memory.tracker import TrackerSettings
from combobot.agent.profiles import PAPER
from combobot.lockstep.lag import Lag
from combobot.world.controls import Controls
from combobot.world.scene import Motion, Thing

DULL = {"free": lambda bearing: 150 if abs(bearing) < 60 else 600}


class Script:
    """A sight that shows what it is told to, and a chooser that always runs Forward."""

    depth_pass_tics = 3

    def __init__(self):
        self.enemies, self.asked, self.resets = (), 0, 0

    def see(self, seen, depth_pass=True, attention=None):
        return replace(scene(*self.enemies, depth=140), status=seen.status)

    def choose(self, scene):
        self.asked += 1
        return 0

    def reset(self):
        self.resets += 1


@pytest.fixture
def script():
    return Script()


@pytest.fixture
def agent(script):
    profile = replace(PAPER, tracker=TrackerSettings(bridge_tics=0))
    rng = random.Random(0)
    return LoadedAgent(profile, script, profile.scheduler(script, rng), rng)


def test_the_chooser_is_asked_when_a_combo_ends_and_no_tic_is_idle(script, agent):
    assert all(agent.act(observation()).forward for _ in range(21))
    assert script.asked == 3


def test_shoot_interrupts_and_the_chooser_is_asked_afterwards(script, agent):
    agent.act(observation())
    script.enemies = (enemy(10, 7),)
    assert agent.act(observation()).forward  # one sighting may be a flicker
    assert agent.act(observation()) == Controls(turn_deg=10, look_deg=7)
    script.enemies = ()
    assert agent.act(observation()) == Controls(forward=1.0, look_deg=-7)
    assert script.asked == 2


def test_being_hit_asks_again(script, agent):
    for health in (100, 100, 80, 80, 95):
        agent.act(observation(health=health))
    assert script.asked == 2


@pytest.mark.parametrize("dead_tics", [0, 3])
def test_death_resets_memory_even_if_its_tics_are_skipped(script, agent, dead_tics):
    script.enemies = (enemy(9, 20),)
    assert [agent.act(observation()).look_deg for _ in range(2)] == [0, 20]
    script.enemies = ()
    for _ in range(dead_tics):
        assert not agent.act(observation(dead=True, deaths=1)).forward
    frozen = [Controls()] * (6 if dead_tics else 0)  # until they would take effect
    after = [agent.act(observation(deaths=1)) for _ in range(len(frozen) + 1)]
    assert after == [*frozen, Controls(forward=1.0)]
    assert script.resets > 0


def test_what_a_match_taught_outlasts_a_life_but_not_a_new_start(agent):
    agent.act(observation(), given=Controls(use=True))
    agent.act(observation(2, deaths=1, frags=-1))
    assert agent.scene.known.hazards.exit_kills
    agent.start_over()
    agent.act(observation(deaths=1, frags=-1))
    assert not agent.scene.known.hazards.exit_kills


def test_lag_delays_actions_but_not_our_view_of_them(script):
    script.enemies = (enemy(10),)
    lag = Lag(3, lambda: 0j)
    aim = Controls(turn_deg=10, attack=True)
    assert lag.delayed(aim) == Controls()
    seen = lag.corrected(script.see(observation()))
    assert (seen.enemies[0].bearing_deg, seen.walk.bearings_deg.mean()) == pytest.approx((0, -10))
    assert [lag.delayed(Controls()), lag.delayed(Controls())] == [Controls(), aim]


@pytest.mark.parametrize(("press", "turned_at"), [("attack", [3]), ("use", [3]), ("jump", [1])])
def test_lag_lets_no_turn_overtake_a_press(press, turned_at):
    lag = Lag(3, lambda: 0j)
    asked = [Controls(**{press: True}), Controls(turn_deg=120), *[Controls()] * 4]
    applied = [lag.delayed(controls) for controls in asked]
    assert getattr(applied[2], press)
    assert [tic for tic, controls in enumerate(applied) if controls.turn_deg] == turned_at


def test_lag_lets_no_turn_overtake_a_shot_that_has_yet_to_leave():
    lag = Lag(3, lambda: 0j)
    asked = [Controls(attack=True), *[Controls()] * 3, Controls(turn_deg=120), *[Controls()] * 2]
    assert [lag.delayed(controls).turn_deg for controls in asked] == [0] * 6 + [120]


def test_lag_lets_a_glance_overtake_a_trigger_that_is_held_during_a_reload():
    lag = Lag(3, lambda: 0j)
    for shells in (20, 20, 19):
        stocks, weapons = (0, 50, shells, 50, 0, 0, 0), (1, 1, 1, 0, 0, 0, 0)
        status = {"weapon_slot": 3, "ammo": shells, "stocks": stocks, "weapons": weapons}
        lag.corrected(knowing(status=status))
    lag.delayed(Controls(attack=True))
    assert lag.delayed(Controls(turn_deg=120)).turn_deg == 120


def test_lag_loses_no_turn():
    lag, turns = Lag(4, lambda: 0j), [3, 90, -2, 90, 90, 5, -170, 1]
    applied = [lag.delayed(Controls(turn_deg=turn)).turn_deg for turn in [*turns, 0, 0, 0]]
    assert applied[1] == 93
    assert sum(applied) == sum(turns)


@pytest.mark.parametrize(
    ("doing", "before", "known", "wanted"),
    [
        ("rotate", "forward", {}, "forward"),
        ("forward", "rotate", {}, "rotate"),
        ("forward", "rotate", {"free": lambda bearing: 30}, "turn"),
        ("forward", "rotate", {"motion": Motion(stuck_tics=3)}, "turn"),
        ("turn", "forward", DULL, "turn"),
        ("turn", "turn", DULL, "forward"),
        ("forward", "turn", {**DULL, "pickups": (Thing("chaingun", 5, 0, 150),)}, "forward"),
        ("forward", "turn", {**DULL, "pickups": (Thing("chaingun", 25, 0, 150),)}, "turn"),
    ],
)
def test_the_papers_script(doing, before, known, wanted):
    scenes = (replace(knowing(**known), doing=one) for one in (doing, before))
    assert PAPER.script(*scenes) == wanted
