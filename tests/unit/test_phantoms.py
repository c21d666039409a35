"""Telling enemies from our reflection, and from scenery."""

import numpy as np
import pytest

from builders import enemy, scene
from combobot.world.controls import Controls
from combobot.world.geometry import bearing_of, vector
from lives import Life


def watch(life, controls, tics, place_of):
    """Return the scenes while we move so, and someone is at `place_of(tic, our place)`."""
    scenes, velocity, place = [], 0j, 0j
    for tic in range(tics):
        velocity = 0.90625 * velocity + 1.5625 * complex(controls.forward, controls.right) * (
            tic > 1
        )
        place += velocity
        offset = place_of(tic, place) - place
        scenes.append(
            life.live(1, controls, scene(enemy(bearing_of(offset), 0, abs(offset)), walk=600))
        )
    return scenes


def among_mirrors():
    """A life in a match in which an earlier life has seen its reflection."""
    life = Life(sure_score=0.9)
    watch(life, Controls(right=1), 40, lambda _, us: 400 + us)
    life.memory.reset()
    return life


@pytest.mark.parametrize("copies_us", [True, False])
def test_a_reflection_keeps_its_heading_and_an_enemy_does_not(copies_us):
    life = Life(sure_score=0.9)
    scenes = watch(life, Controls(right=1), 40, lambda _, us: vector(20, 400) + us * copies_us)
    assert scenes[0].enemies and bool(scenes[-1].enemies) != copies_us
    life.live(20)
    assert bool(life.live(1, seen=scene(enemy(20))).enemies) != copies_us
    assert life.live(1, seen=scene(enemy(20), health=90)).enemies


@pytest.mark.parametrize(("bearing", "believed"), [(0, False), (45, False), (20, True)])
def test_only_on_a_map_with_mirrors_is_someone_straight_across_a_wall_doubted(bearing, believed):
    assert Life(sure_score=0.9).live(1, seen=scene(enemy(bearing))).enemies
    assert bool(among_mirrors().live(1, seen=scene(enemy(bearing))).enemies) == believed


@pytest.mark.parametrize(("copies_us", "ahead_units"), [(True, 184), (False, 600)])
def test_a_proven_mirror_is_a_wall_half_way_to_the_reflection(copies_us, ahead_units):
    last = watch(Life(), Controls(right=1), 50, lambda _, us: 400 + us * copies_us)[-1]
    assert last.walk.towards(0) == pytest.approx(ahead_units, abs=1)
    assert last.known.around.towards(0) == pytest.approx(ahead_units, rel=0.1)
    assert last.walk.towards(50) == 600


@pytest.mark.parametrize(
    ("speed", "fires", "hits", "believed"),
    [(0, True, 0, False), (0, False, 0, True), (8, True, 0, True), (0, True, 1, True)],
)
def test_only_what_stands_still_and_unhurt_under_long_fire_is_scenery(speed, fires, hits, believed):
    life, beliefs = Life(), []
    life.live(1, Controls(turn_deg=20))
    for tic in range(200):
        seen = scene(
            enemy(np.degrees(speed * abs(tic % 20 - 10) / 2000), 0, 2000), hits=tic // 50 * hits
        )
        beliefs.append(bool(life.live(1, Controls(attack=fires), seen).enemies))
    assert all(beliefs[1:130]) and beliefs[-1] == believed
    life.live(30)
    assert bool(life.live(3, seen=seen).enemies) == believed


@pytest.mark.parametrize(("bearing", "at_least"), [(0, 50), (45, 50), (20, 59)])
def test_an_enemy_who_comes_head_on_is_believed(bearing, at_least):
    life = among_mirrors()
    scenes = (scene(enemy(bearing, 0, 600 - 8 * tic, score=0.95)) for tic in range(60))
    assert sum(bool(life.live(1, seen=one).enemies) for one in scenes) >= at_least


@pytest.mark.parametrize(
    ("forward", "closing_share", "closing_speed", "believed"),
    [
        (1, 2, 0, False),
        (-1, 2, 0, False),
        (1, 0, 0, False),
        (0.2, 0, 20, True),
        (-1, 0, 5, True),
        (0, 0, -8, True),
    ],
)
def test_a_reflections_range_changes_only_as_we_move(
    forward, closing_share, closing_speed, believed
):
    """In the third case we are pushing against the mirror, though the odometer runs on."""

    def place_of(tic, us):
        return 700 + us - closing_share * us - closing_speed * tic

    assert (
        bool(watch(among_mirrors(), Controls(forward=forward), 20, place_of)[-1].enemies)
        == believed
    )
