"""The environments' actions and scene vector, on which users' trained agents depend."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from combobot import CombobotError, Controls, Scene
from combobot.api.scene_vector import scene_vector
from combobot.api.spaces import controls_for, observation_space
from combobot.world.observation import Status
from combobot.world.scene import Enemy, Motion, Thing


def test_a_discrete_action_is_ten_times_the_move_plus_twice_the_turn_plus_attack():
    assert controls_for(0, "discrete") == Controls()
    assert controls_for(np.int64(13), "discrete") == Controls(1, 0, -1, attack=True)
    assert controls_for(np.array(48), "discrete") == Controls(0, 1, 5)
    assert controls_for(50, "discrete") == Controls(use=True)


@pytest.mark.parametrize("action", [51, -1, 1.5, "1", None, [1, 2], [np.nan] * 7, ["a"] * 7])
@pytest.mark.parametrize("kind", ["discrete", "continuous"])
def test_what_is_no_action_is_refused(action, kind):
    with pytest.raises(CombobotError, match="an action is"):
        controls_for(action, kind)


def test_version_1_of_the_scene_vector_keeps_its_layout():
    blank = Scene.blank()
    near, far = Enemy(6, 3, 1, 1, 300, rightward_speed=10), Enemy(-30, 0, 1, 1, 900)
    around = replace(blank.known.around, units=blank.known.around.units + 320)
    pickups = (Thing("health", 90, 0, 100), Thing("bfg", 0, 0, 300), Thing("shotgun", 0, 0, 900))
    scene = replace(
        blank,
        enemies=(far, near),
        things=(Thing("rocket", 180, 0, 300),),
        motion=Motion(velocity=10 - 5j, pitch_deg=14, stuck_tics=3),
        known=replace(blank.known, around=around, pickups=pickups, vanished=far),
    )
    status = [0.5, 0, 0.5, 0, 1, 0, 1, 0, 0, 0, 0, 0]
    enemies = [1, 0.1, 0.6, 0.1, 0.5, 0.5, 1, -0.5, -1, 0, 0.25, 0, *[0] * 6]
    things = [1, 0, 0.5, 0, 1, 0.75, *[0] * 6, -1, 0, 0.5]
    rest = [0.5, -0.25, 0.25, 1, 0, 1, -1 / 6]
    expected = [*status, *enemies, *[0.5] * 12, *things, *rest]
    assert scene_vector(Status(), scene).tolist() == pytest.approx(expected, abs=1e-6)
    assert scene_vector(Status(), None).tolist() == [*status, *[0] * 52]


@given(st.lists(st.builds(Enemy, *[st.floats(-180, 180)] * 4, st.floats(0, 1e5)), max_size=6))
def test_any_scene_is_inside_the_space(enemies):
    scene = replace(Scene.blank(), enemies=tuple(enemies))
    assert scene_vector(Status(health=500, ammo=600), scene) in observation_space("scene")
