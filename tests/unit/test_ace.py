"""The ace's features and policy, with the shipped network."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builders import BLANK, copied_models, edit_metadata, enemy, heading, holding, knowing
from combobot import Controls, Profile
from combobot.agent.ace import features
from combobot.agent.ace.features import DIRECTIONS, PER_DIRECTION, SELECTABLE_START
from combobot.agent.ace.percept import Decision, network_input
from combobot.agent.ace.recent import new_recent
from combobot.agent.agent import load_agent, load_policy
from combobot.agent.difficulty import Difficulty
from combobot.agent.spec import AgentSpec
from combobot.api.frame_skip import FrameSkipper
from combobot.support.errors import BadInput
from combobot.world.geometry import bearing_of, vector
from combobot.world.observation import PROTECTED_TICS, Observation, Status
from combobot.world.scene import Motion, Thing


def ace(profile=None, models=None):
    spec = AgentSpec.checked("ace", models)
    return load_policy(spec, profile or spec.profile, random.Random(0))


LOOKED, SHORT_TRAVEL, SIGHTING, HOTSPOT = 6, 9, 14, 22


def inputs_of(*scenes):
    """The input at the last of one life's decisions."""
    record, before = new_recent(), scenes[0].status
    for scene in scenes:
        inputs, before = network_input(scene, Decision(before), record), scene.status
    return inputs


def directions_of(*scenes):
    return inputs_of(*scenes)[: DIRECTIONS * PER_DIRECTION].reshape(DIRECTIONS, PER_DIRECTION)


@given(st.floats(-180, 180), st.floats(30, 2000), st.integers(1, DIRECTIONS - 1))
def test_turning_the_world_turns_the_rows_of_the_directions(bearing, units, steps):
    def at(bearing):
        scene = knowing(enemy(bearing, 0, units), pickups=(Thing("bfg", bearing + 90, 0, units),))
        return np.delete(directions_of(scene), LOOKED, 1)

    turned = at(bearing + steps * 360 / DIRECTIONS)
    np.testing.assert_allclose(turned, np.roll(at(bearing), steps, 0), atol=1e-5)


@given(st.floats(-45, 45), st.floats(100, 2000), st.complex_numbers(max_magnitude=15))
@settings(max_examples=20)
def test_in_a_mirrored_world_it_makes_the_mirrored_choices(bearing, units, velocity):
    def logits(side):
        foe = enemy(side * bearing, 0, units, rightward_speed=side * 5)
        motion = Motion(complex(velocity.real, side * velocity.imag))
        scene = knowing(foe, free=lambda b: 300 + side * b * (abs(b) < 180), motion=motion)
        network.reset()
        network.choose(scene, Decision(scene.status))
        return network.logits

    network, mirrored = ace().network, np.arange(sum(features.CHOICES))
    for start in (0, features.CHOICES[0]):
        mirrored[start : start + DIRECTIONS] = start + -np.arange(DIRECTIONS) % DIRECTIONS
    np.testing.assert_allclose(logits(-1)[mirrored], logits(1), atol=1e-3)


def test_it_remembers_where_it_looked_went_and_saw_an_enemy():
    moved_on = knowing(motion=Motion(place=150j, facing_deg=180))
    rows = directions_of(knowing(enemy(90, 0, 400)), moved_on)
    assert rows[:, LOOKED] == pytest.approx([1] * 3 + [-1] * 3 + [0.76] * 5 + [-1] * 3 + [1] * 2)
    assert rows[::4, SHORT_TRAVEL] == pytest.approx([0, -0.92, 0, 0.92], abs=1e-5)
    assert rows[:, SIGHTING] == pytest.approx([0] * 12 + [2 * 0.96] + [0] * 3, abs=1e-5)


@pytest.mark.parametrize(("frags", "remembered"), [(0, True), (1, False)])
def test_it_forgets_the_enemy_whom_it_has_fragged(frags, remembered):
    rows = directions_of(knowing(enemy(0, 0, 300)), knowing(status={"frags": frags}))
    assert rows[:, SIGHTING].any() == remembered


def test_it_remembers_for_long_where_it_saw_enemies():
    rows = directions_of(*[knowing(enemy(90, 0, 800))] * 30, *[knowing()] * 200)
    assert not rows[:, SIGHTING].max() > 0.01
    assert rows[:, HOTSPOT].argmax() == 4 and rows[4, HOTSPOT] > 0.3


def test_damage_and_vain_shots_are_put_down_to_the_enemy_that_it_aimed_at():
    record, both = new_recent(), (enemy(0, 0, 200, track=7), enemy(9, 0, 300, track=8))
    scene = knowing(*both)
    fired = replace(scene.status, stocks=(1, *scene.status.stocks[1:]))
    network_input(scene, Decision(replace(fired, damage=-30), track=7), record)
    inputs = network_input(scene, Decision(fired, track=8), record)
    rows = inputs[features.ENEMIES_START : features.OWN_START].reshape(3, -1)
    assert rows[:, 12:14].tolist() == [[1, 0], [0, 1], [0, 0]]


def test_version_5_of_the_features_keeps_its_values():
    scene = knowing(
        enemy(0, 0, 250, rightward_speed=6, protected=0.4), free=lambda b: 600 if b == 90 else 150
    )
    inputs = inputs_of(scene)
    assert len(inputs) == 475
    assert directions_of(scene)[4, :4] == pytest.approx([1, 0, 1, 0])
    assert directions_of(scene)[:, 12] == pytest.approx([2] + [0] * 15)
    assert directions_of(scene)[::4, 13] == pytest.approx([0, 0.5, 0, -0.5], abs=1e-6)
    assert inputs[368:380] == pytest.approx([1, 0, -0.375, 0, 1, 0, 0, 0.75, 0, 0, 0.8, 0])
    assert inputs[380:383] == pytest.approx([0, 0, 1 / 23])
    own = [0.5, 0, 1, 0, 1, *[0] * 5, -1, 0, 0, 0, 0, 1, 0, 1, -1, -1.5, -1.2]
    assert inputs[413:441] == pytest.approx([*own, 2 - 1 / 23, 1, 0, 0, 0, 0, 0])
    assert inputs[441:443] == pytest.approx(0.03**0.5 * np.array([250 / 650, 1 - 250 / 800]))


@pytest.mark.parametrize(("speed", "warning"), [(0, 0), (10j, 2 * (1 - 80 / 300)), (-10j, 0)])
def test_it_is_warned_of_a_pillar_that_it_runs_behind_before_its_rocket_leaves(speed, warning):
    def free(bearing):
        return 93 if bearing == 45 else 600  # The pillar is 80 units ahead and 80 to the right.

    scene = holding("rocket_launcher", enemy(0, 0, 5000), free=free, motion=Motion(speed))
    assert inputs_of(scene)[features.ENEMIES_START + 11] == pytest.approx(warning, abs=0.01)


def test_only_another_loaded_weapon_that_its_slot_raises_can_be_chosen():
    held = ("fist", "pistol", "shotgun", "super_shotgun", "chaingun", "bfg")
    scene = knowing(arsenal=held, status={"stocks": (0, 9, 4, 9, 0, 39, 39)})
    chosen = np.array(features.WEAPONS)[inputs_of(scene)[SELECTABLE_START:] > 0]
    assert list(chosen) == ["fist", "super_shotgun", "chaingun"]  # The first means no change.


def test_a_decision_lasts_three_tics_while_shoot_follows_the_target():
    policy, asked = ace(), []
    policy.network.choose = lambda scene, last: asked.append(scene.tic) or [4, DIRECTIONS + 1, 1, 0]
    for tic, bearing in enumerate((10, -4, 3, 8), 1):
        far, near = enemy(bearing, 0, 200, track=7), enemy(30, 0, 100, track=8)
        controls = policy.act(replace(knowing(far, near), tic=tic))
        assert (controls.turn_deg, controls.attack) == (pytest.approx(bearing), True)
        legs_deg = bearing_of(complex(controls.forward, controls.right))
        assert controls.turn_deg + legs_deg == pytest.approx(90)
    assert asked == [1, 4]


def test_no_rocket_is_fired_at_a_near_wall_and_the_view_waits_for_one_to_leave():
    def play(*scenes):
        policy = ace()
        policy.network.choose = lambda scene, last: [0, DIRECTIONS if scene.enemies else 4, 1, 0]
        return [policy.act(replace(scene, tic=tic)) for tic, scene in enumerate(scenes, 1)]

    assert not play(holding("rocket_launcher", enemy(), free=lambda b: 60))[0].attack
    fired, *later = play(holding("rocket_launcher", enemy()), *[holding("rocket_launcher")] * 12)
    assert fired.attack and [one.turn_deg for one in later] == [0] * 11 + [90]
    cornered = holding("rocket_launcher", enemy(), free=lambda b: 600 if b < -20 else 60)
    assert -60 < play(holding("rocket_launcher", enemy()), cornered)[1].turn_deg < -20


@pytest.mark.parametrize(("gap_deg", "course_deg"), [(10, 10), (-5, -5), (15, 0)])
def test_its_course_bends_into_a_gap_within_the_direction_that_it_chose(gap_deg, course_deg):
    policy = ace()
    policy.network.choose = lambda scene, last: [0, 0, 0, 0]
    controls = policy.act(knowing(free=lambda bearing: 500 if bearing == gap_deg else 200))
    assert heading(controls) == pytest.approx(course_deg, abs=1e-6)


def test_the_network_shoots_an_enemy_and_fetches_a_weapon():
    def play(scene):
        policy = ace(replace(Profile.named("ace"), temperature=0.0))
        # At a match's start everyone is protected, so it may hold its fire for that long.
        return [policy.act(replace(scene, tic=tic)) for tic in range(1, PROTECTED_TICS + 13)]

    # A living enemy in view always sets the lure. Only a frag clears it.
    fight = holding("super_shotgun", enemy(20, 0, 200), lure=vector(20))
    assert any(controls.attack for controls in play(fight))
    first = play(knowing(free=lambda b: 300, pickups=(Thing("super_shotgun", -45, 0, 120),)))[0]
    assert -80 < first.turn_deg + bearing_of(complex(first.forward, first.right)) < -10


def test_a_trap_and_an_added_combo_take_over_from_the_network():
    class Hop:
        name = "hop"

        def run(self, scene, rng):
            yield Controls(jump=True)

    policy, doing = ace(Profile.named("ace").adding(Hop(), when=lambda scene: scene.tic == 2)), []
    for tic, stuck_tics in enumerate((0, 0, 0, 30), 1):
        policy.act(replace(knowing(motion=Motion(stuck_tics=stuck_tics)), tic=tic))
        doing.append(policy.doing)
    assert doing == ["run", "hop", "run", "escape"]


def test_a_folder_without_the_ace_gets_the_shipped_one_and_other_features_are_refused(tmp_path):
    models = copied_models(tmp_path / "models")
    edit_metadata(models / "ace.onnx", senses=["ace-99"])
    with pytest.raises(BadInput, match="reads features that this release does not have"):
        ace(models=models)
    (models / "ace.onnx").unlink()
    assert AgentSpec.checked("ace", models).supervisor == AgentSpec.checked("ace").supervisor


@pytest.mark.parametrize("tics", [2, 3, 4, 8])
def test_a_frame_skip_keeps_the_turn_of_a_decision(tics):
    agent = load_agent(AgentSpec.checked("ace", "fast", "cpu"), 0)
    agent.policy.network.choose = lambda scene, last: [0, DIRECTIONS // 4, 0, 0]
    skipper = FrameSkipper(agent, Difficulty(), random.Random(0), tics)
    assert skipper.step(Observation(1, BLANK, Status()), tics).turn_deg == 90
