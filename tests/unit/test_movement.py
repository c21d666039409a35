"""The champion's Combo-Actions, which move the legs, on plain values."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import LOADED, enemy, heading, holding, knowing
from combobot import Profile
from combobot.agent.combos.collect import Collect
from combobot.agent.combos.fight import Chase, Fight, Scan
from combobot.agent.combos.roam import Roam
from combobot.agent.combos.steering import Gait, drive, way_to
from combobot.agent.combos.traps import Escape, Trace, Wade
from combobot.world.controls import Controls, wrap_deg
from combobot.world.geometry import vector
from combobot.world.scene import AROUND_BEARINGS_DEG, HazardState, Motion, Thing

angles = st.floats(-180, 180)


def first(combo, scene, seed=0):
    return next(combo.run(scene, random.Random(seed)))


@given(angles, angles, angles)
def test_the_legs_keep_their_heading_at_full_speed_wherever_the_view_turns(course, turn, other):
    controls = Controls.running(course, turn).turning(other)
    assert wrap_deg(heading(controls) - course) == pytest.approx(0, abs=1e-6)
    assert max(abs(controls.forward), abs(controls.right)) == pytest.approx(1)


def test_steering_goes_round_a_wall_leans_against_drift_and_opens_doors():
    walled = knowing(free=lambda bearing: 30 if -60 < bearing < 25 else 600)
    assert (way_to(walled, 0, 300), way_to(walled, 90, 300)) == (25, 90)
    assert heading(drive(knowing(motion=Motion(velocity=10j)), 0)) < -30
    assert drive(walled, 0).use and not drive(knowing(), 0).use


def test_roam_takes_the_open_way_and_of_two_the_new_one():
    def corridor(bearing):
        return 600 if abs(abs(bearing) - 90) <= 10 else 40

    for worn in (-90, 90):
        novelty = np.where(worn * AROUND_BEARINGS_DEG > 0, 0.3, 1)
        controls = first(Roam(), knowing(free=corridor, novelty=novelty.copy))
        assert heading(controls) == pytest.approx(-worn, abs=10)


@pytest.mark.parametrize("side", [-90, 90])
def test_roam_is_drawn_to_the_fights(side):
    scene = knowing(
        free=lambda b: 600 if abs(abs(b) - 90) <= 10 else 40, fight_direction=vector(side / 2)
    )
    assert heading(first(Roam(), scene)) == pytest.approx(side, abs=10)


def test_where_there_is_room_we_run_askew_and_faster():
    views = [Gait().view_deg(knowing(free=lambda b, n=n: n), 10) for n in (90, 160, 600)]
    assert views == [10, 26, 42]
    controls = first(Roam(), knowing())
    assert math.hypot(controls.forward, controls.right) > 1.15


def test_wade_goes_back_and_jumps_at_the_bank():
    steps = [
        first(Wade(), knowing(free=lambda b, n=n: n, hazards=HazardState(safe_floor=-200j)))
        for n in (300, 20)
    ]
    assert [(round(heading(one)), one.jump) for one in steps] == [(-90, False), (-90, True)]


def test_collect_prefers_a_sure_pickup_to_a_doubtful_better_one():
    things = Thing("super_shotgun", -40, 0, 200, 0.33), Thing("shotgun", 30, 0, 200, 0.6)
    assert heading(first(Collect(), knowing(pickups=things))) == pytest.approx(30)


def test_scan_sees_all_round_without_changing_course():
    run, facing, views = Scan().run(knowing(), random.Random(0)), 0.0, []
    for scene in (None, knowing(motion=Motion(facing_deg=120))):
        controls = run.send(scene)
        assert wrap_deg(facing + heading(controls)) == pytest.approx(0)
        views.append(facing := wrap_deg(facing + controls.turn_deg))
    assert views == pytest.approx([120, -120])


@pytest.mark.parametrize(
    ("status", "arsenal", "stale_tics", "wanted"),
    [
        ({}, ("pistol",), 0, "shotgun"),
        ({}, ("pistol",), 99, "bonus"),
        ({"health": 20, **LOADED}, ("pistol", "shotgun"), 0, "health"),
        (LOADED, ("pistol", "shotgun"), 0, "bonus"),
    ],
)
def test_collect_goes_by_need_and_gives_up(status, arsenal, stale_tics, wanted):
    places = {"shotgun": -40, "health": 10, "bonus": 130}
    things = [Thing(k, b, 0, 200, 1, stale_tics * (k == "shotgun")) for k, b in places.items()]
    scene = knowing(status=status, arsenal=arsenal, pickups=tuple(things))
    assert heading(first(Collect(), scene)) == pytest.approx(places[wanted])


@pytest.mark.parametrize("seed", range(4))
def test_fight_strafes_holds_the_range_and_keeps_off_walls(seed):
    def course(weapon, range_units, **more):
        return heading(
            first(Fight(), holding(weapon, enemy(range_units=range_units), **more), seed)
        )

    assert 20 < abs(course("super_shotgun", 400)) < 70
    assert 110 < abs(course("rocket_launcher", 120)) < 160
    assert course("shotgun", 160, free=lambda bearing: 10 if bearing < 0 else 600) > 0
    assert abs(course("rocket_launcher", 120, free=lambda b: 10 if abs(b) > 100 else 600)) <= 100


@pytest.mark.parametrize("seed", range(4))
def test_fight_does_not_strafe_behind_a_pillar(seed):
    scene = holding("chaingun", enemy(), free=lambda b: 100 if 10 <= b <= 30 else 600)
    assert heading(first(Fight(), scene, seed)) < 0


@pytest.mark.parametrize("side", [-1, 1])
def test_fight_keeps_its_momentum(side):
    scene = holding("shotgun", enemy(), motion=Motion(velocity=9j * side))
    assert all(side * heading(first(Fight(), scene, seed)) > 0 for seed in range(8))


def test_fight_backs_off_while_it_cannot_fire():
    near = enemy(range_units=100)
    scenes = (holding("super_shotgun", near, reload_tics=tics) for tics in (50, 5))
    assert [round(abs(heading(first(Fight(), scene)))) for scene in scenes] == [130, 90]


@pytest.mark.parametrize("reload_tics", [0, 50])
def test_fight_runs_nearly_straight_at_a_far_enemy(reload_tics):
    scene = holding("super_shotgun", enemy(range_units=750), reload_tics=reload_tics)
    assert round(abs(heading(first(Fight(), scene)))) == 14


def test_where_the_dead_respawn_at_once_fight_charges():
    scene = holding("super_shotgun", enemy(), reload_tics=50, hazards=HazardState(dead_tics=40))
    assert round(abs(heading(first(Fight(), scene)))) == 7
    scenes = (
        holding("chaingun", enemy(range_units=450), hazards=HazardState(dead_tics=n))
        for n in (40, 350)
    )
    assert [abs(heading(first(Fight(), scene))) < 90 for scene in scenes] == [True, False]


@pytest.mark.parametrize(
    ("weapon", "rocket_deg", "side"),
    [("shotgun", 3, -1), ("shotgun", -3, 1), ("shotgun", 30, 1), ("rocket_launcher", 3, 1)],
)
def test_fight_steps_away_from_a_rocket_unless_it_goes_wide_or_is_ours(weapon, rocket_deg, side):
    scene = holding(weapon, enemy(range_units=500), motion=Motion(velocity=9j))
    scene = replace(scene, things=(Thing("rocket", rocket_deg, 0, 250),))
    assert side * heading(first(Fight(most_closing=1), scene)) > 0


def test_trace_keeps_the_wall_on_one_side_and_turns_away_from_a_corner():
    def course(is_wall):
        scene = knowing(free=lambda b: 15 if is_wall(b) else 600, motion=Motion(velocity=9))
        return heading(first(Trace(lean_deg=0), scene))

    assert abs(course(lambda b: -170 < b < -10)) < 15
    assert course(lambda b: -170 < b < 70) > 30
    assert course(lambda b: -170 < b < -100) < -30


def test_chase_and_escape():
    assert heading(first(Chase(), knowing(vanished=enemy(35)))) == pytest.approx(35)
    steps = list(Escape().run(knowing(), random.Random(0)))
    assert steps[1].use and abs(steps[2].turn_deg) >= 60 and all(s.forward for s in steps[2:])


@pytest.mark.parametrize("side", [-1, 1])
def test_without_strafing_we_still_dodge(side):
    fight, scene = (
        Profile.named("champion-no-strafe").combos[2],
        holding("shotgun", enemy(0, 0, 500)),
    )
    rocket = Thing("rocket", -3 * side, 0, 250)
    assert heading(first(fight, scene)) == 0
    assert heading(first(fight, replace(scene, things=(rocket,)))) == pytest.approx(45 * side)


@pytest.mark.parametrize("burning", [-90, 90])
def test_without_curiosity_we_still_avoid_a_floor_that_hurts(burning):
    roam = Profile.named("champion-no-curiosity").combos[0]
    safety = np.where(burning * AROUND_BEARINGS_DEG > 0, 0.05, 1)
    worn = np.where(burning * AROUND_BEARINGS_DEG > 0, 1, 0.01)
    scene = knowing(
        free=lambda b: 600 if abs(abs(b) - 90) <= 10 else 40,
        novelty=(safety * worn).copy,
        floor_safety=safety.copy,
    )
    assert heading(first(roam, scene)) == pytest.approx(-burning, abs=10)
