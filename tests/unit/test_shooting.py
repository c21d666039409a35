"""The champion's Shoot, on plain values: aim, targets, the trigger and the choice of weapon."""

import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import enemy, heading, holding, knowing
from combobot.agent.combos.marksman import MarksmanSettings
from combobot.agent.shooting.aim import Aim, aim_at
from combobot.world.controls import Controls, wrap_deg
from combobot.world.scene import Motion
from combobot.world.weapons import WEAPON_STATS


def shots(scenes, legs=None):
    marksman = MarksmanSettings().start()
    return [
        marksman.add_aim(marksman.filter_enemies(scene), legs or Controls()) for scene in scenes
    ]


def test_aim_leads_by_the_lag_the_flight_and_our_own_steps():
    def lead_units(weapon, speed=10.0, **motion):
        aim, target = Aim(1, 1, 99), enemy(range_units=500, rightward_speed=speed)
        return 500 * math.tan(
            math.radians(
                aim_at(aim, target, WEAPON_STATS[weapon].speed, Motion(**motion), False)[0]
            )
        )

    assert [lead_units("chaingun", lag_tics=n) for n in (1, 3, 4)] == pytest.approx([0, 20, 30])
    assert lead_units("plasma_rifle", lag_tics=1) == pytest.approx(10 * 500 / 25)
    assert lead_units("chaingun", 0, lag_tics=3, velocity=8j) == pytest.approx(-8)


def test_the_marksman_takes_the_view_and_leaves_the_legs():
    far, near = enemy(-30, range_units=800, track=1), enemy(20, 6, track=2)
    (controls,) = shots([holding("shotgun", far, near)], Controls.running(-90))
    assert (controls.turn_deg, heading(controls), controls.attack) == pytest.approx((20, -90, True))
    assert controls.look_deg == pytest.approx(7, abs=0.1)
    (level,) = shots([holding("shotgun", near, motion=Motion(free_look=False))])
    assert level.attack and level.look_deg == 0


def test_bullets_are_tapped_at_a_distance_and_shells_are_spared():
    def pulls(weapon, range_units):
        return sum(
            one.attack for one in shots([holding(weapon, enemy(range_units=range_units))] * 9)
        )

    assert [pulls("chaingun", 100), pulls("chaingun", 700), pulls("shotgun", 1200)] == [9, 3, 0]


def test_the_super_shotgun_waits_for_a_sure_range_but_not_for_ever():
    def first_pull(weapon, range_units):
        scenes = [holding(weapon, enemy(range_units=range_units))] * 60
        return [one.attack for one in shots(scenes)].index(True)

    assert [first_pull("super_shotgun", units) for units in (300, 600)] == [0, 39]
    assert first_pull("shotgun", 600) == 0


def looked_round(weapon, reload_tics, glimpse_units=None):
    """Where the view points after each tic, with the enemy at 0."""
    marksman, facings = MarksmanSettings().start(), [0.0]
    for _ in range(25):
        target = enemy(-facings[-1], unseen_tics=int(facings[-1] != 0))
        scene = holding(
            weapon, target, motion=Motion(facing_deg=facings[-1]), reload_tics=reload_tics
        )
        if glimpse_units and facings[-1]:
            scene = replace(scene, glimpses=(enemy(range_units=glimpse_units),))
        controls = marksman.add_aim(
            marksman.filter_enemies(scene), Controls.running(90 - facings[-1])
        )
        assert wrap_deg(facings[-1] + heading(controls)) == pytest.approx(90)
        facings.append(round(wrap_deg(facings[-1] + controls.turn_deg)))
    return [facing for facing in facings if facing]


def test_a_reload_is_spent_looking_behind_us_and_a_nearer_enemy_gets_a_second_look():
    glimpses = (None, 900, 100)
    assert [looked_round("shotgun", 30, g) for g in glimpses] == [[-120, 120]] * 2 + [[-120, -120]]


def test_we_do_not_look_away_when_a_shot_is_due_or_a_missile_may_leave():
    assert looked_round("shotgun", 8) == looked_round("rocket_launcher", 30) == []


def test_the_last_shells_are_kept_for_a_near_enemy():
    def fires(range_units, shells):
        scene = holding("shotgun", enemy(range_units=range_units))
        return shots([replace(scene, status=replace(scene.status, ammo=shells))])[0].attack

    assert [fires(900, 20), fires(900, 2), fires(400, 2)] == [True, False, True]


@pytest.mark.parametrize(
    ("fired", "hits", "bearing_deg"), [(1, 0, 30), (1, 1, -20), (0, 0, -20)], ids=str
)
def test_an_enemy_whom_our_shot_leaves_unhurt_gives_way_to_another(fired, hits, bearing_deg):
    near, far = enemy(-20, range_units=200, track=1), enemy(30, range_units=400, track=2)
    before = holding("shotgun", near, far)
    after = replace(before.status, hits=hits, stocks=(0, 100, 100 - fired, 100, 100, 100, 100))
    last = shots([before, *[replace(before, status=after)] * 20])[-1]
    assert last.turn_deg == pytest.approx(bearing_deg)


def test_a_rocket_goes_at_the_feet_and_never_into_a_near_wall():
    clear = holding("rocket_launcher", enemy())
    blocked = holding("rocket_launcher", enemy(), free=lambda b: 20 if -15 <= b <= 90 else 600)
    fired, diverted = shots([clear, blocked])
    assert fired.attack and fired.look_deg < -1
    assert not diverted.attack and -60 <= diverted.turn_deg < -15
    charging = holding("rocket_launcher", enemy(range_units=200), motion=Motion(velocity=16))
    for scene in (blocked, charging, holding("rocket_launcher", enemy(range_units=100))):
        assert not shots([scene])[0].attack


def test_no_rocket_is_fired_past_a_corner_that_we_are_sliding_behind_or_near_when_frail():
    def fires(velocity=0j, health=100, range_units=400):
        corner = {"free": lambda b: 80 if 25 <= b <= 70 else 600, "motion": Motion(velocity)}
        scene = holding("rocket_launcher", enemy(range_units=range_units), **corner)
        return shots([replace(scene, status=replace(scene.status, health=health))])[0].attack

    assert [fires(velocity) for velocity in (0j, -10j, 10j)] == [True, True, False]
    assert [fires(health=health, range_units=180) for health in (100, 20)] == [True, False]


def test_the_view_waits_for_a_rocket_to_leave():
    scenes = [holding("rocket_launcher", enemy()), *[holding("rocket_launcher")] * 12]
    turns = [one.turn_deg for one in shots(scenes, Controls(turn_deg=120))]
    assert turns[:9] == [0] * 9 and turns[-1] == 120


def test_weapons_are_chosen_by_range_and_ammunition():
    def slot(*enemies, **status):
        scene = holding("super_shotgun", *enemies, also=("chaingun",))
        return shots([replace(scene, status=replace(scene.status, **status))])[0].weapon_slot

    assert [slot(enemy(range_units=r)) for r in (100, 450, 1000)] == [None, None, 4]
    assert slot(stocks=(0, 50, 1, 50, 0, 0, 0)) == 4


def test_a_slightly_better_weapon_waits_until_the_enemy_is_well_gone():
    scenes = (holding("shotgun", also=("chaingun",), vanished=one) for one in (enemy(), None))
    assert [shots([scene])[0].weapon_slot for scene in scenes] == [None, 4]


def test_an_enemy_who_runs_straight_at_us_is_still_believed_after_a_reload():
    marksman = MarksmanSettings().start()
    scenes = (holding("super_shotgun", enemy(), reload_tics=max(51 - n, 0)) for n in range(60))
    assert all(marksman.filter_enemies(scene).enemies for scene in scenes)


def test_what_never_moves_and_takes_no_damage_is_left_alone():
    def believed(speed, hitting):
        marksman, scene = MarksmanSettings().start(), knowing(enemy(rightward_speed=speed))
        scenes = (
            replace(scene, status=replace(scene.status, hits=n * hitting)) for n in range(120)
        )
        return sum(bool(marksman.filter_enemies(one).enemies) for one in scenes)

    assert [believed(0, False), believed(8, False), believed(0, True)] == [51, 120, 120]


def missile_deg(view_deg, range_units):
    """The engine's rule without free look, for an enemy at 0: the way, and if a trace met it."""
    for trace_deg in (view_deg, view_deg + 5.625, view_deg - 5.625):
        if abs(range_units * math.tan(math.radians(trace_deg))) < 16:
            return trace_deg, True
    return view_deg, False


@given(st.floats(150, 1000), st.floats(-16, 16), st.sampled_from([0, 15]))
def test_without_free_look_a_missiles_lead_allows_for_auto_aim(range_units, speed, elevation):
    target = enemy(0, elevation, range_units, rightward_speed=speed)
    wanted_deg, turn_deg = (
        aim_at(
            Aim(),
            target,
            WEAPON_STATS["rocket_launcher"].speed,
            Motion(lag_tics=1, free_look=f),
            False,
        )[0]
        for f in (True, False)
    )
    flown_deg, traced = missile_deg(turn_deg, range_units)
    assert flown_deg == turn_deg
    if elevation:  # Only a trace that meets the enemy makes the missile climb.
        assert traced
    else:
        assert abs(turn_deg - wanted_deg) <= math.degrees(26 / range_units)
