"""The ace's features and policy, with the shipped network."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builders import BLANK, copied_models, edit_metadata, enemy, heading, holding, knowing
from combobot import Controls, Profile
from combobot.agent.ace import features, features_6
from combobot.agent.ace.choices import AIM_ON_SIGHT, CHOICES, DIRECTIONS, FIRE_NOW, FIRE_ON_SIGHT
from combobot.agent.ace.features import (
    HOTSPOT,
    LOOKED,
    PER_DIRECTION,
    SELECTABLE_START,
    SHORT_TRAVEL,
    SIGHTING,
)
from combobot.agent.ace.pilot import Pilot, observe
from combobot.agent.agent import load_agent, load_policy
from combobot.agent.difficulty import Difficulty
from combobot.agent.spec import AgentSpec
from combobot.api.frame_skip import FrameSkipper
from combobot.support.errors import BadInput
from combobot.world.geometry import bearing_of, vector
from combobot.world.observation import PROTECTED_TICS, Observation, Status
from combobot.world.scene import HazardState, Missile, Motion, Pace, Thing
from combobot.world.weapons import WEAPONS


def ace(profile=None, models=None):
    spec = AgentSpec.checked("ace", models)
    return load_policy(spec, profile or spec.profile, random.Random(0))


def choosing(run=DIRECTIONS, look=0, fire=0, lead=0, ambush=0, jump=0):
    """The ace, with a network that always makes this choice."""
    policy = ace(Profile.named("ace-no-reflexes"))
    policy.network.choose = lambda inputs: [run, look, fire, 0, lead, ambush, jump]
    return policy


def played(policy, *scenes):
    return [policy.act(replace(scene, tic=tic)) for tic, scene in enumerate(scenes, 1)]


def inputs_of(*scenes, pilot=None):
    """The input at the last of one life's decisions."""
    pilot = pilot or Pilot()
    for scene in scenes:
        observe(pilot, scene, inputs := np.zeros(features_6.SIZE, np.float32))
        pilot.decision.status = scene.status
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
        network.choose(inputs_of(scene))
        return network.logits

    network = ace().network
    mirrored = np.arange(len(logits(1)))
    for start in (0, CHOICES[0]):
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
    pilot, scene = Pilot(), knowing(enemy(0, 0, 200, track=7), enemy(9, 0, 300, track=8))
    inputs_of(scene, pilot=pilot)
    for track, rounds in ((7, 49), (8, 48)):
        pilot.decision.track, status = track, Status(stocks=(0, rounds, 0, 50, 0, 0, 0), damage=30)
        inputs = inputs_of(replace(scene, status=status), pilot=pilot)
    rows = inputs[features.ENEMIES_START : features.OWN_START].reshape(3, -1)
    assert rows[:, 12:14].tolist() == [[1, 0], [0, 1], [0, 0]]


def test_version_5_of_the_features_keeps_its_values():
    scene = knowing(
        enemy(0, 0, 250, track=1, rightward_speed=6, protected=0.4),
        free=lambda b: 600 if b == 90 else 150,
    )
    inputs = inputs_of(scene)
    assert features.SIZE == 475
    assert directions_of(scene)[4, :4] == pytest.approx([1, 0, 1, 0])
    assert directions_of(scene)[:, 12] == pytest.approx([2] + [0] * 15)
    assert directions_of(scene)[::4, 13] == pytest.approx([0, 0.5, 0, -0.5], abs=1e-6)
    assert inputs[368:380] == pytest.approx([1, 0, -0.375, 0, 1, 0, 0, 0.75, 0, 0, 0.8, 0])
    assert inputs[380:383] == pytest.approx([0, 0, 1 / 23])
    own = [0.5, 0, 1, 0, 1, *[0] * 5, -1, 0, 0, 0, 0, 1, -0.5, 1, -1, -1.5, -1.2]
    assert inputs[413:441] == pytest.approx([*own, 2 - 1 / 23, 1, 0, 0, 0, 0, 0])
    assert inputs[441:443] == pytest.approx(0.03**0.5 * np.array([250 / 650, 1 - 250 / 800]))


def test_version_6_of_the_features_keeps_its_values():
    missiles = Missile(200j, -20j, ours=False), Missile(200, 20, ours=True)
    pace = Pace(frag_rate=8 / 2100, frag_tic=100, rival_frag_tic=480)
    status = {"airborne": True, "damage_taken": 30, "hits_taken": 2}
    later = knowing(enemy(0, 10, 400), missiles=missiles, pace=pace, status=status)
    inputs = inputs_of(knowing(), replace(later, tic=480))[features.SIZE :]
    theirs, ours, danger = inputs[:48].reshape(16, 3).T
    assert (theirs.argmax(), ours.argmax(), danger.argmax()) == (4, 0, 4) and danger[0] < danger[12]
    assert inputs[48:60] == pytest.approx([1.102, 0, 0, 1.8, *[0] * 8], abs=1e-3)
    own = [1, 0, 0, -1, 1, 0.5, 0.5, 0, 2 * 75 / 105, 1, 2, 0, 1, 0, 0, (2 / 350) ** 0.5]
    assert inputs[60:] == pytest.approx(own)


@pytest.mark.parametrize(("speed", "warning"), [(0, 0), (10j, 2 * (1 - 80 / 300)), (-10j, 0)])
def test_it_is_warned_of_a_pillar_that_it_runs_behind_before_its_rocket_leaves(speed, warning):
    def free(bearing):
        return 93 if bearing == 45 else 600  # The pillar is 80 units ahead and 80 to the right.

    scene = holding("rocket_launcher", enemy(0, 0, 5000), free=free, motion=Motion(speed))
    assert inputs_of(scene)[features.ENEMIES_START + 11] == pytest.approx(warning, abs=0.01)


def test_only_another_loaded_weapon_that_its_slot_raises_can_be_chosen():
    held = ("fist", "pistol", "shotgun", "super_shotgun", "chaingun", "bfg")
    scene = knowing(arsenal=held, status={"stocks": (0, 9, 4, 9, 0, 39, 39)})
    chosen = np.array(WEAPONS)[inputs_of(scene)[SELECTABLE_START : features.SIZE] > 0]
    assert list(chosen) == ["fist", "super_shotgun", "chaingun"]  # The first means no change.


def test_a_decision_lasts_three_tics_while_shoot_follows_the_target():
    policy, asked = ace(Profile.named("ace-no-reflexes")), []
    policy.network.choose = lambda inputs: asked.append(tic) or [4, DIRECTIONS + 1, 1, 0, 0, 0, 0]
    for tic, bearing in enumerate((10, -4, 3, 8), 1):
        far, near = enemy(bearing, 0, 200, track=7), enemy(30, 0, 100, track=8)
        controls = policy.act(replace(knowing(near, far), tic=tic))
        assert (controls.turn_deg, controls.attack) == (pytest.approx(bearing), True)
        legs_deg = bearing_of(complex(controls.forward, controls.right))
        assert controls.turn_deg + legs_deg == pytest.approx(90)
    assert asked == [1, 4]


@pytest.mark.parametrize(
    ("profile", "deciding"),
    [
        (Profile.named("ace"), [1, 4, 5, 7, 9, 11]),
        (Profile.from_policy(lambda _: [0] * len(CHOICES)), [1, 4, 7, 10, 13]),
    ],
)
def test_only_the_ace_decides_at_once_for_the_nearest_newcomer_and_sooner_in_a_fight(
    profile, deciding
):
    policy, asked = ace(profile), []
    policy.network.choose = lambda inputs: asked.append(tic) or [0] * len(CHOICES)
    for tic, count in enumerate((0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 0, 0, 0), 1):
        enemies = enemy(10, track=1), enemy(-20, track=2)
        policy.act(replace(knowing(*enemies[:count]), tic=tic))
    assert asked == deciding


def test_the_ace_saves_its_sooner_decisions_while_it_reloads():
    policy, asked, scene = ace(), [], knowing(enemy(10, track=1))
    policy.network.choose = lambda inputs: asked.append(inputs) or [0] * len(CHOICES)
    played(policy, *[replace(scene, known=replace(scene.known, reload_tics=30))] * 12)
    assert len(asked) == 4


@pytest.mark.parametrize("phase", range(2))
def test_its_decisions_fall_in_with_a_sight_that_looks_on_every_second_tic(phase):
    policy, asked = ace(), []
    policy.network.choose = lambda inputs: asked.append(tic) or [0] * len(CHOICES)
    for tic in range(1, 20):
        scene = knowing(replace(enemy(10, track=1), unseen_tics=(tic - phase) % 2))
        policy.act(replace(scene, tic=tic))
    assert asked[1:] == list(range(4 - phase, 20, 2))


def test_a_newcomer_whom_it_cannot_shoot_yet_is_decided_on_in_the_next_tic():
    policy, asked = ace(), []
    policy.network.choose = lambda inputs: asked.append(tic) or [0] * len(CHOICES)
    for tic in range(1, 8):
        scene = knowing(*[enemy(10, track=1)] * (tic > 1))
        policy.act(replace(scene, tic=tic, known=replace(scene.known, reload_tics=30)))
    assert asked == [1, 3, 6]


@pytest.mark.parametrize(("ambush", "fires"), [(AIM_ON_SIGHT, False), (FIRE_ON_SIGHT, True)])
def test_an_enemy_who_appears_between_two_decisions_is_taken_at_once(ambush, fires):
    before, after = played(choosing(ambush=ambush), knowing(), knowing(enemy(30, track=1)))
    assert not before.attack and (after.turn_deg, after.attack) == (pytest.approx(30), fires)


def test_an_enemy_whom_it_chose_to_ignore_stays_ignored():
    answers = played(choosing(ambush=FIRE_ON_SIGHT), *[knowing(enemy(30, track=1))] * 3)
    assert not any(one.turn_deg or one.attack for one in answers)


def test_a_blind_rocket_goes_where_the_enemy_went_out_of_sight():
    seen, gone = holding("rocket_launcher", enemy(30, 0, 500, track=1)), holding("rocket_launcher")
    policy = choosing(look=1, ambush=FIRE_NOW)
    inputs_of(seen, pilot=policy._pilot)
    (controls,) = played(policy, gone)
    assert (controls.turn_deg, controls.attack) == (pytest.approx(30), True)


def test_it_chooses_the_lead_of_a_missile_and_to_jump():
    scene = holding(
        "plasma_rifle", enemy(0, 0, 400, track=1, rightward_speed=10), motion=Motion(lag_tics=1)
    )
    turns_deg = [
        played(choosing(look=DIRECTIONS, lead=lead), scene)[0].turn_deg for lead in range(4)
    ]
    assert 400 * np.tan(np.radians(turns_deg)) == pytest.approx([72, 0, 144, -50.4])
    assert played(choosing(jump=1), scene)[0].jump


def test_it_keeps_firing_at_an_enemy_whom_it_cannot_hit():
    scenes = [holding("shotgun", enemy(track=1))] * 400
    assert all(one.attack for one in played(choosing(look=DIRECTIONS, fire=1), *scenes))


def test_no_rocket_is_fired_at_a_near_wall_and_the_view_waits_for_one_to_leave():
    def play(*scenes):
        policy = ace()
        policy.network.choose = lambda inputs: [0, DIRECTIONS if inputs[368] else 4, 1, 0, 0, 0, 0]
        return played(policy, *scenes)

    assert not play(holding("rocket_launcher", enemy(track=1), free=lambda b: 60))[0].attack
    fired, *later = play(
        holding("rocket_launcher", enemy(track=1)), *[holding("rocket_launcher")] * 12
    )
    assert fired.attack and [one.turn_deg for one in later] == [0] * 10 + [90, 0]
    cornered = holding("rocket_launcher", enemy(track=1), free=lambda b: 600 if b < -20 else 60)
    assert -60 < play(holding("rocket_launcher", enemy(track=1)), cornered)[1].turn_deg < -20


@pytest.mark.parametrize(("gap_deg", "course_deg"), [(10, 10), (-5, -5), (15, 0)])
def test_its_course_bends_into_a_gap_within_the_direction_that_it_chose(gap_deg, course_deg):
    controls = choosing(run=0).act(knowing(free=lambda bearing: 500 if bearing == gap_deg else 200))
    assert heading(controls) == pytest.approx(course_deg, abs=1e-6)


def test_the_network_shoots_an_enemy_and_fetches_a_weapon():
    def play(scene):
        policy = ace(replace(Profile.named("ace"), temperature=0.0))
        # At a match's start everyone is protected, so it may hold its fire for that long.
        return [policy.act(replace(scene, tic=tic)) for tic in range(1, PROTECTED_TICS + 13)]

    # A living enemy in view always sets the direction of the fights. Only a frag clears it.
    fight = holding("super_shotgun", enemy(20, 0, 200, track=1), fight_direction=vector(20))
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


def test_a_script_that_names_no_combo_of_the_aces_is_refused():
    with pytest.raises(BadInput, match="the script chose 'roam', not one of trace"):
        ace(replace(Profile.named("ace"), script=lambda scene, earlier: "roam")).act(knowing())


def test_the_network_goes_on_watching_and_shooting_while_a_combo_steers():
    policy, burning = choosing(look=DIRECTIONS, fire=1), HazardState(burns=2, safe_floor=-100)
    (controls,) = played(policy, knowing(enemy(30, track=1), hazards=burning))
    assert (policy.doing, controls.attack, controls.turn_deg) == ("wade", True, pytest.approx(30))
    assert abs(heading(controls)) == pytest.approx(180)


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
    agent.policy.network.choose = lambda inputs: [0, DIRECTIONS // 4, 0, 0, 0, 0, 0]
    skipper = FrameSkipper(agent, Difficulty(), random.Random(0), tics)
    assert skipper.step(Observation(1, BLANK, Status()), tics).turn_deg == 90
