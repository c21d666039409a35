import random
from dataclasses import replace

import numpy as np
import pytest

from builders import enemy, scene
from combobot.agent.combos.choosers import RandomChooser
from combobot.agent.combos.paper import Forward, Rotate, Turn
from combobot.agent.combos.paper_shoot import Shoot, ShootSettings
from combobot.agent.combos.scheduler import Scheduler
from combobot.world.controls import Controls, wrap_deg

RNG = random.Random(0)


def played(combo, scenes):
    first, *rest = scenes
    run = combo.run(first, random.Random(0))
    controls = [next(run)]
    for later in rest:
        try:
            controls.append(run.send(later))
        except StopIteration:
            break
    return controls


@pytest.mark.parametrize(("middle", "tics"), [(5, 4), (140, 10), (280, 20), (1900, 30)])
def test_forward_takes_its_steps_from_the_middle_columns(middle, tics):
    view = scene(depth=np.array([900, 900, middle, middle, 1, 1]))
    assert played(Forward(), [view] * 99) == [Controls(forward=1.0)] * tics


@pytest.mark.parametrize("look", [1, 2, 3])
def test_turn_looks_four_ways_and_faces_the_deepest(look):
    views = [scene(depth=50)] * 9
    views[look] = scene(depth=np.array([50, 50, 50, 50, 900, 50]))
    turns = [controls.turn_deg for controls in played(Turn(), views)]
    assert turns == [90, 90, 90, 90, pytest.approx(wrap_deg(90 * look + 33.8), abs=0.1)]


def test_turn_does_not_keep_facing_a_window():
    window = scene(depth=np.array([50, 50, 900, 900, 50, 50]))
    views = [window, scene(depth=50), scene(depth=50), scene(depth=50), window]
    assert abs(played(Turn(), views)[-1].turn_deg) > 20


def test_rotate_goes_all_round_or_stops_at_an_enemy():
    assert [c.turn_deg for c in played(Rotate(), [scene()] * 9)] == [90] * 4
    assert len(played(Rotate(), [scene(), scene(), scene(enemy()), scene()])) == 2


def test_a_glimpse_gets_a_second_look():
    glimpse = replace(scene(), glimpses=(enemy(),))
    views = [scene(), glimpse, scene(enemy()), scene()]
    assert played(Rotate(), views) == [Controls(turn_deg=90), Controls()]


def test_shoot_aims_both_ways_and_fires_only_inside_the_box():
    shoot = Shoot(ShootSettings())
    assert shoot.take_over(scene()) is None
    assert shoot.take_over(scene(enemy(-20, 2))) == Controls(turn_deg=-20, look_deg=2)
    assert shoot.take_over(scene(enemy(1, -8))) == Controls(turn_deg=1, look_deg=-8)
    assert shoot.take_over(scene(enemy(-2, 4))) == Controls(turn_deg=-2, look_deg=4, attack=True)


@pytest.mark.parametrize(("ahead", "turns"), [(True, [2, 2, 4, 4, -2]), (False, [2, 2, 2, 2, -2])])
def test_repeated_turns_to_one_side_are_doubled(ahead, turns):
    shoot = Shoot(ShootSettings(aim_ahead=ahead))
    assert [shoot.take_over(scene(enemy(b))).turn_deg for b in (2, 2, 2, 2, -2)] == turns


@pytest.mark.parametrize("drift_deg", [0.0, 1.0, 5.0])
def test_aiming_ahead_stays_within_one_ticks_drift_however_long_a_tick_is(drift_deg):
    shoot, bearing = Shoot(ShootSettings()), 40.0
    for _ in range(30):
        bearing += drift_deg - shoot.take_over(scene(enemy(bearing))).turn_deg
        assert abs(bearing) <= drift_deg


def test_the_view_is_levelled_by_what_the_engine_allowed():
    shoot = Shoot(ShootSettings())
    assert [shoot.take_over(scene(enemy(0, 20))).look_deg for _ in range(3)] == [20, 12, 0]
    assert [shoot.add_aim(scene(), Controls()).look_deg for _ in range(2)] == [-32, 0]


def test_the_trigger_is_released_between_bursts():
    shoot = Shoot(ShootSettings(burst_tics=2))
    assert [shoot.take_over(scene(enemy())).attack for _ in range(6)] == [True, True, False] * 2


def test_a_target_that_takes_no_hit_is_left():
    settings = ShootSettings(patience_tics=5, truce_tics=3)
    idle, hitting = Shoot(settings), Shoot(settings)
    engaged = [idle.take_over(scene(enemy())) is not None for _ in range(9)]
    assert engaged == [True] * 5 + [False] * 3 + [True]
    assert all(hitting.take_over(scene(enemy(), hits=n // 3)) for n in range(20))


@pytest.mark.parametrize(("slot", "near_units", "far_units"), [(1, 60, 300), (3, 500, 600)])
def test_an_enemy_out_of_range_stops_no_combo_action(slot, near_units, far_units):
    near, far = enemy(2, range_units=near_units), enemy(range_units=far_units)
    scheduler = Scheduler([Forward()], ShootSettings(), RandomChooser(1, RNG), RNG)
    assert scheduler.act(scene(far, weapon_slot=slot)) == Controls(forward=1.0)
    assert scheduler.act(scene(near, far, weapon_slot=slot)) == Controls(turn_deg=2, attack=True)
    seen = Shoot(ShootSettings()).filter_enemies(scene(near, far, weapon_slot=slot))
    assert (seen.enemies, seen.far_enemies) == ((near,), (far,))
