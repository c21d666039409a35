"""Stored networks were trained on these exact values, so version 1 must never change."""

from dataclasses import replace

import numpy as np
import pytest

from builders import enemy, knowing
from combobot.agent.combos.features import read_features
from combobot.world.geometry import HALF_VIEW_DEG
from combobot.world.scene import Motion, Thing


def features(kind, senses):
    pickups = (5, 0, 250, 0.5, 29), (-170, 0, 200, 0.9, 30), (-170, 0, 900, 0.4)
    scene = knowing(
        enemy(10, outward_speed=-4.0),
        free=lambda bearing: 400 + 2 * bearing,
        motion=Motion(velocity=6 + 8j, stuck_tics=2),
        status={"health": 60, "armor": 20},
        novelty=lambda: np.linspace(1, 0.4, 72),
        pickups=tuple(Thing(kind, *fields) for fields in pickups),
        lonely_tics=70,
        roamed_units=600,
        fight_direction=0.5j,
    )
    return read_features(replace(scene, doing="fight"), senses, ["roam", "fight"]).tolist()


def test_version_1_has_the_released_values():
    wanted = [
        *(60, 50, 0, 100, 300, 107.42, 200, 200),
        *(20, 100, 0, 100, 0, 100, 0, 0, 0, 0, 0, 0, 18.2, 100, 45.45, 0, -20, 0, 0, 0),
        *(0, 0, 50, 0, 0, 0, 0, 0, 0, 0),
        *(101.25, 131.67, 150, 50, 30, 17.5, 86.6, 50, 0, 50, 254.9, 40),
    ]
    found = features("chaingun", ["last_choice", "outlook", "scene"])
    assert found == pytest.approx(wanted, abs=0.01)


def test_the_way_keeps_the_values_that_the_supervisor_was_trained_on():
    pickups = ("shotgun", 2, 0, 250), ("chaingun", 40, 0, 83.33), ("ammo", 0, 0, 150)
    scene = knowing(
        free=lambda bearing: 240,
        motion=Motion(velocity=6 + 8j, stuck_tics=2),
        novelty=lambda: np.float32([0.0] * 18 + [1.0] * 36 + [0.0] * 18),
        pickups=tuple(Thing(*fields) for fields in pickups),
        arsenal=("pistol", "chaingun"),
        lonely_tics=700,
        fight_direction=0.3 + 0.4j,
    )
    scene = replace(scene, far_enemies=(enemy(-HALF_VIEW_DEG / 2), enemy(50)))
    rooms, things = [*[69.31] * 5, 51.08, 200], [100, 125, 100, 199.31, 100, 100]
    wanted = [100, 50, *rooms, *things, 60, 50, 350, 72, 200, 0, 0, 0, 100, *[0] * 6]
    assert read_features(scene, ["way"], []).tolist() == pytest.approx(wanted, abs=0.01)


@pytest.mark.parametrize(
    ("bearings", "free", "wanted"),
    [
        ([], 600, [0, 0]),
        ([0], 0, [4 * 25, 0]),
        ([0], 250, [4 * 25, 15 * (100 / 3 - 25)]),
        ([180, 0], 600, [4 * 25, 15 * (125 / 3 - 25)]),  # A run is at most 400 units long.
        ([180], 250, [4 * 25, 15 * (20 - 25)]),
    ],
)
def test_the_approach_tells_how_much_nearer_a_run_brings_a_far_enemy(bearings, free, wanted):
    far = tuple(enemy(bearing, range_units=750) for bearing in bearings)
    scene = replace(knowing(free=lambda bearing: free), far_enemies=far)
    assert read_features(scene, ["approach"], [])[2:].tolist() == pytest.approx(wanted, abs=0.01)


def test_version_1_rates_each_kind_of_pickup_as_released():
    found = [features(kind, ["scene"])[-2] for kind in ("health", "armor", "bonus", "ammo")]
    assert found == pytest.approx([150.09, 150.09, 57.33, 80.1], abs=0.01)
