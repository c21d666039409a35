"""The ace's features and policy, with the shipped network."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import BLANK, copied_models, edit_metadata, enemy, heading, holding, knowing
from combobot import Controls, Profile
from combobot.agent.agent import load_agent, load_policy
from combobot.agent.policy.ace import features
from combobot.agent.policy.ace.features import DIRECTIONS, PER_DIRECTION, SELECTABLE_START
from combobot.agent.policy.ace.percept import Decision, network_input
from combobot.agent.policy.difficulty import Difficulty
from combobot.agent.spec import AgentSpec
from combobot.api.frame_skip import FrameSkipper
from combobot.support.errors import BadInput
from combobot.world.geometry import bearing_of
from combobot.world.observation import Observation, Status
from combobot.world.scene import Motion, Thing


def ace(profile=None, models=None):
    spec = AgentSpec.checked("ace", models)
    return load_policy(spec, profile or spec.profile, random.Random(0))


def inputs_of(scene):
    return network_input(scene, Decision(scene.status))


def directions_of(scene):
    return inputs_of(scene)[: DIRECTIONS * PER_DIRECTION].reshape(DIRECTIONS, PER_DIRECTION)


@given(st.floats(-180, 180), st.floats(30, 2000), st.integers(1, DIRECTIONS - 1))
def test_turning_the_world_turns_the_rows_of_the_directions(bearing, units, steps):
    def at(bearing):
        return knowing(enemy(bearing, 0, units), pickups=(Thing("bfg", bearing + 90, 0, units),))

    turned = directions_of(at(bearing + steps * 360 / DIRECTIONS))
    np.testing.assert_allclose(turned, np.roll(directions_of(at(bearing)), steps, 0), atol=1e-5)


def test_version_3_of_the_features_keeps_its_values():
    scene = knowing(
        enemy(0, 0, 250, rightward_speed=6, protected=0.4), free=lambda b: 600 if b == 90 else 150
    )
    inputs = inputs_of(scene)
    assert len(inputs) == 375
    assert directions_of(scene)[4, :4] == pytest.approx([0, 1, 0, 0.5])
    assert directions_of(scene)[:, 6] == pytest.approx([1] + [0] * 15)
    assert directions_of(scene)[:, 16] == pytest.approx([0] * 4 + [1] + [0] * 11)
    assert inputs[288:300] == pytest.approx([1, 0, -0.375, 0, 1, 0, 0, 0.5, 0, 0, 0.8, 0])
    own = [0.5, 0, 1, 0, 1, *[0] * 5, -1, 0, 0, 0, 0, 1, 0, 1, -1]
    assert inputs[324:343] == pytest.approx(own)


@pytest.mark.parametrize(("speed", "warning"), [(0, 0), (10j, 2 * (1 - 80 / 300)), (-10j, 0)])
def test_it_is_warned_of_a_pillar_that_it_runs_behind_before_its_rocket_leaves(speed, warning):
    def free(bearing):
        return 93 if bearing == 45 else 600  # The pillar is 80 units ahead and 80 to the right.

    scene = holding("rocket_launcher", enemy(0, 0, 5000), free=free, motion=Motion(speed))
    assert inputs_of(scene)[299] == pytest.approx(warning, abs=0.01)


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


@pytest.mark.parametrize(("gap_deg", "course_deg"), [(10, 10), (-5, -5), (15, 0)])
def test_its_course_bends_into_a_gap_within_the_direction_that_it_chose(gap_deg, course_deg):
    policy = ace()
    policy.network.choose = lambda scene, last: [0, 0, 0, 0]
    controls = policy.act(knowing(free=lambda bearing: 500 if bearing == gap_deg else 200))
    assert heading(controls) == pytest.approx(course_deg, abs=1e-6)


def test_the_network_shoots_an_enemy_and_fetches_a_weapon():
    def play(scene):
        policy = ace(replace(Profile.named("ace"), temperature=0.0))
        return [policy.act(replace(scene, tic=tic)) for tic in range(1, 13)]

    assert any(controls.attack for controls in play(knowing(enemy(20, 0, 200))))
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


@pytest.mark.parametrize(("particles", "chance"), [(True, 0.2), (False, 0.0)])
def test_it_hears_of_protection_only_where_the_sparks_are_drawn(particles, chance):
    policy, told = ace(replace(Profile.named("ace"), particles=particles)), []
    policy.network.choose = lambda scene, last: told.extend(scene.enemies) or [0, 0, 0, 0]
    policy.act(knowing(enemy(protected=0.2)))
    assert [one.protected for one in told] == [chance]


@pytest.mark.parametrize("tics", [2, 3, 4, 8])
def test_a_frame_skip_keeps_the_turn_of_a_decision(tics):
    agent = load_agent(AgentSpec.checked("ace", "fast", "cpu"), 0)
    agent.policy.network.choose = lambda scene, last: [0, DIRECTIONS // 4, 0, 0]
    skipper = FrameSkipper(agent, Difficulty(), random.Random(0), tics)
    assert skipper.step(Observation(1, BLANK, Status()), tics).turn_deg == 90
