from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import boxes
from combobot.agent.vision.camera import locate
from combobot.engine.files.map_lines import VOID, Lines
from combobot.engine.floorplan import RADIUS_UNITS, FloorPlan
from combobot.world.controls import wrap_deg
from combobot.world.detections import Detection
from combobot.world.geometry import FOCAL_X_PX, FOCAL_Y_PX, WALK_LIMIT_UNITS, bearing_deg


def test_the_view_and_a_players_height_are_as_measured():
    assert bearing_deg(320) - bearing_deg(0) == pytest.approx(106.5, abs=0.2)
    ahead = locate(Detection("enemy", 155, 80, 10, 20, 1, depth_units=400))
    assert (ahead.bearing_deg, ahead.elevation_deg) == (0, 0)
    assert pytest.approx(8040, rel=0.01) == 56 * FOCAL_Y_PX
    aside = locate(Detection("enemy", 160 + FOCAL_X_PX, 80, 0, 20, 1, depth_units=400))
    assert (ahead.range_units, aside.range_units) == pytest.approx((400, 400 * 2**0.5))


@given(boxes())
def test_mirroring_a_box_mirrors_its_angles(box):
    x, y, width, height = box
    one = locate(Detection("enemy", *box, 1))
    other = locate(Detection("enemy", 320 - x - width, 180 - y - height, width, height, 1))
    assert (one.bearing_deg, one.elevation_deg) == pytest.approx(
        (-other.bearing_deg, -other.elevation_deg)
    )
    assert (abs(one.bearing_deg) <= one.half_width_deg + 1e-9) == (x <= 160 <= x + width)
    assert (abs(one.elevation_deg) <= one.half_height_deg + 1e-9) == (y <= 90 <= y + height)


@given(st.floats(-2000, 2000))
def test_wrapping_keeps_the_direction(angle):
    assert -180 <= wrap_deg(angle) <= 180
    assert np.exp(1j * np.radians(wrap_deg(angle))) == pytest.approx(np.exp(1j * np.radians(angle)))


def two_rooms(door_units=200, blocking=False):
    """Sector 0 from x = 0 to 200 and sector 1 on to 400, with an opening about y = 100."""
    low, high = 100 - door_units / 2, 100 + door_units / 2
    west = [(200, low), (200, -1), (0, -1), (0, 201), (200, 201), (200, high)]
    east = [(400 - x, y) for x, y in reversed(west)]
    rows = [
        (start, end, sector, VOID, True)
        for sector, corners in enumerate((west, east))
        for start, end in pairwise(corners)
    ]
    rows.append(((200, low), (200, high), 1, 0, blocking))
    start, end, right, left, blocks = map(np.array, zip(*rows, strict=True))
    return FloorPlan(Lines(start.astype(float), end.astype(float), right, left, blocks))


def walk(plan, place, angle_deg, east_room=(0, 128), obstacles=()):
    heights, things = np.array([(0, 128), east_room], float), np.reshape(obstacles, (-1, 2))
    return plan.walk(np.array(place, float), np.array([angle_deg], float), heights, things)[0]


@pytest.mark.parametrize(
    ("east_room", "units"),
    [
        ((24, 128), 285),  # a stair
        ((25, 128), 85),  # a window
        ((-200, 128), 285),  # a drop
        ((0, 55), 85),  # a low ceiling
        ((0, 0), 85),  # a closed door
    ],
)
def test_walking_is_not_seeing(east_room, units):
    assert walk(two_rooms(), (100, 100), 0, east_room) == pytest.approx(units)


def test_what_else_stops_a_walk():
    assert walk(two_rooms(), (300, 100), 180, east_room=(-200, 128)) == pytest.approx(85)
    assert walk(two_rooms(blocking=True), (100, 100), 0) == pytest.approx(85)
    assert walk(two_rooms(door_units=24), (100, 100), 0) == pytest.approx(100 - 9)
    assert walk(two_rooms(door_units=34), (100, 100), 0) == pytest.approx(285)
    assert walk(two_rooms(), (100, 100), 0, obstacles=[(160, 100)]) == pytest.approx(60 - 31)


@given(st.integers(16, 184), st.integers(16, 184), st.integers(-180, 180))
def test_a_walk_in_a_closed_room_ends_one_radius_from_a_wall(x, y, angle_deg):
    units = walk(two_rooms(blocking=True), (x, y), angle_deg)
    x, y = x + units * np.cos(np.radians(angle_deg)), y + units * np.sin(np.radians(angle_deg))
    assert units < WALK_LIMIT_UNITS
    assert min(x, 200 - x, y + 1, 201 - y) == pytest.approx(RADIUS_UNITS, abs=1e-3)
