"""The champion's skills, each on plain values."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import enemy, knowing
from combobot.agent.agent import load_agent
from combobot.agent.combos.collect import Collect
from combobot.agent.combos.fight import Chase, Fight, Scan
from combobot.agent.combos.roam import Roam
from combobot.agent.combos.shooting.aim import Aim
from combobot.agent.combos.shooting.marksman import MarksmanSettings
from combobot.agent.combos.steering import Gait, drive, way_to
from combobot.agent.combos.traps import Escape, Trace, Wade
from combobot.agent.policy.difficulty import DIFFICULTIES, Handicap
from combobot.agent.policy.profiles import CHAMPION
from combobot.agent.spec import AgentSpec
from combobot.world.controls import Controls, wrap_deg
from combobot.world.geometry import bearing_of, vector
from combobot.world.scene import AROUND_BEARINGS_DEG, HazardState, Motion, Thing
from combobot.world.weapons import WEAPON_STATS

angles = st.floats(-180, 180)
LOADED = {"stocks": (0, *[100] * 6)}


def heading(controls):
    return wrap_deg(controls.turn_deg + bearing_of(complex(controls.forward, controls.right)))


def first(combo, scene, seed=0):
    return next(combo.run(scene, random.Random(seed)))


def holding(weapon, *enemies, also=(), **more):
    return knowing(*enemies, weapon=weapon, arsenal=(weapon, *also), status=LOADED, **more)


def shots(scenes, legs=None):
    marksman = MarksmanSettings().start()
    return [
        marksman.add_aim(marksman.filter_enemies(scene), legs or Controls()) for scene in scenes
    ]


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
    scene = knowing(free=lambda b: 600 if abs(abs(b) - 90) <= 10 else 40, lure=vector(side / 2))
    assert heading(first(Roam(), scene)) == pytest.approx(side, abs=10)


def test_where_there_is_room_we_run_askew_and_faster():
    views = [Gait().view_deg(knowing(free=lambda b, n=n: n), 10) for n in (90, 160, 600)]
    assert views == [10, 26, 42]
    controls = first(Roam(), knowing())
    assert math.hypot(controls.forward, controls.right) > 1.15


def test_wade_goes_back_and_jumps_at_the_bank():
    steps = [
        first(Wade(), knowing(free=lambda b, n=n: n, peril=HazardState(safe_floor=-200j)))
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
    scenes = (holding("super_shotgun", enemy(), reload_tics=tics) for tics in (50, 5))
    assert [round(abs(heading(first(Fight(), scene)))) for scene in scenes] == [135, 45]


def test_where_the_dead_respawn_at_once_fight_charges():
    scene = holding("super_shotgun", enemy(), reload_tics=50, peril=HazardState(dead_tics=40))
    assert round(abs(heading(first(Fight(), scene)))) == 14
    scenes = (
        holding("chaingun", enemy(range_units=450), peril=HazardState(dead_tics=n))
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
    assert side * heading(first(Fight(), scene)) > 0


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


def test_aim_leads_by_the_lag_the_flight_and_our_own_steps():
    def lead_units(weapon, speed=10.0, **motion):
        aim, target = Aim(1, 1, 99), enemy(range_units=500, rightward_speed=speed)
        return 500 * math.tan(
            math.radians(aim.at(target, WEAPON_STATS[weapon], Motion(**motion), False)[0])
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
    assert not diverted.attack and -60 < diverted.turn_deg < -15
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


def test_the_script():
    calm, gun = knowing(), (Thing("super_shotgun", 0, 0, 100),)
    cases = {
        "roam": calm,
        "scan": knowing(hit=True),
        "fight": knowing(enemy()),
        "collect": knowing(enemy(), pickups=gun),
        "chase": holding("chaingun", vanished=enemy()),
        "trace": knowing(lonely_tics=300, roamed_units=200),
        "climb": knowing(lonely_tics=700, roamed_units=200),
        "wade": knowing(enemy(), peril=HazardState(burns=2)),
        "escape": knowing(motion=Motion(stuck_tics=20)),
    }
    assert [CHAMPION.script(scene, calm) for scene in cases.values()] == list(cases)
    assert set(cases) == set(CHAMPION.combo_names)


def test_with_an_empty_weapon_a_pickup_comes_before_a_fight():
    for shells, wanted in ((8, "fight"), (0, "collect")):
        held = {"weapon": "shotgun", "arsenal": ("shotgun",), "status": {"stocks": (0, 0, shells)}}
        scene = knowing(enemy(), pickups=(Thing("ammo", 90, 0, 200),), **held)
        assert CHAMPION.script(scene, scene) == wanted


def test_each_skill_reacts_sooner_and_aims_better_than_the_last():
    delays, errors = [], []
    for skill in DIFFICULTIES.values():
        handicap = Handicap(skill, random.Random(0))
        seen = [one for _ in range(3000) for one in handicap.applied(knowing(enemy())).enemies]
        delays.append(3000 - len(seen))
        errors.append(np.std([one.bearing_deg for one in seen]))
    assert (
        delays == [skill.reaction_tics for skill in DIFFICULTIES.values()] == sorted(delays)[::-1]
    )
    assert errors == pytest.approx(
        [skill.aim_error_deg for skill in DIFFICULTIES.values()], rel=0.2
    )


@pytest.mark.parametrize(
    ("wanted", "enemies", "known"),
    [
        ("roam", (), {"lonely_tics": 60, "roamed_units": 1200}),
        ("fight", (enemy(),), {}),
        ("collect", (), {"pickups": (Thing("chaingun", 20, 0, 150),)}),
        ("escape", (), {"motion": Motion(stuck_tics=20)}),
    ],
)
def test_the_shipped_supervisor_makes_the_plain_choices(wanted, enemies, known):
    chooser = load_agent(AgentSpec.checked(device="cpu"), 0).policy.chooser
    scene = replace(holding("shotgun", *enemies, free=lambda b: 250, **known), doing="roam")
    choices = [chooser.choose(scene) for _ in range(3)]
    assert CHAMPION.combo_names[choices[-1]] == wanted
