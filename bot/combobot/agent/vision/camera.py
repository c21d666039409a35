"""From pixels to angles and ranges."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from combobot.world.detections import Detection, Space
from combobot.world.geometry import (
    DEPTH_BEARINGS_DEG,
    DEPTH_ROWS,
    FOCAL_Y_PX,
    WALK_BEARINGS_DEG,
    bearing_deg,
)
from combobot.world.kinds import ENEMY, MISSILES, PICKUPS
from combobot.world.observation import (
    BAND_HEIGHT,
    BAND_TOP,
    FRAME_HEIGHT,
    Frame,
    Status,
)
from combobot.world.scene import Enemy, Fan, Scene, Thing

_THINGS = frozenset((*PICKUPS, *MISSILES))
_DEPTH_BEARINGS_DEG = np.array(DEPTH_BEARINGS_DEG, np.float32)
_WALK_BEARINGS_DEG = np.array(WALK_BEARINGS_DEG, np.float32)


def locate(box: Detection) -> Enemy:
    left, right = bearing_deg(box.x), bearing_deg(box.x + box.width)
    bearing = (left + right) / 2
    # Heights are projected by depth along the view axis, so turning to face a thing shrinks them.
    slant = 1 / math.cos(math.radians(bearing))
    top, bottom = (
        math.degrees(math.atan2(FRAME_HEIGHT / 2 - y, FOCAL_Y_PX * slant))
        for y in (box.y, box.y + box.height)
    )
    return Enemy(
        bearing_deg=bearing,
        elevation_deg=(top + bottom) / 2,
        half_width_deg=(right - left) / 2,
        half_height_deg=(top - bottom) / 2,
        range_units=box.depth_units * slant,
        score=box.score,
        protected=box.protected,
    )


def compose_scene(status: Status, boxes: Sequence[Detection], space: Space) -> Scene:
    enemies, things = [], []
    for box in boxes:
        if box.kind == ENEMY:
            enemies.append(locate(box))
        elif box.kind in _THINGS:
            at = locate(box)
            things.append(
                Thing(box.kind, at.bearing_deg, at.elevation_deg, at.range_units, at.score)
            )
    depth = Fan(_DEPTH_BEARINGS_DEG, space.depth[DEPTH_ROWS // 2])
    walk = Fan(_WALK_BEARINGS_DEG, space.walk)
    return Scene(status, tuple(enemies), tuple(things), depth, walk, space.pitch_deg)


def resized(frame: Frame, height: int, width: int) -> Frame:
    if frame.shape[:2] != (height, width):
        frame = np.asarray(cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA))
    return np.ascontiguousarray(frame)


def sampled(frame: Frame, height: int, width: int) -> Frame:
    """Resize without smoothing, as if the engine had drawn at this size. It is also far faster."""
    return np.asarray(cv2.resize(frame, (width, height), interpolation=cv2.INTER_NEAREST_EXACT))


def sight_inputs(frame: Frame, band: Frame | None, size: tuple[int, int]) -> dict[str, Frame]:
    """The two pictures of a sight network whose frame has this height and width.

    Without a band, the frame's own middle rows take its place.
    """
    height, width = 2 * BAND_HEIGHT * size[0] // FRAME_HEIGHT, 2 * size[1]
    if band is None or size[0] < FRAME_HEIGHT:
        band = frame[BAND_TOP : BAND_TOP + BAND_HEIGHT]
    return {"frame": resized(frame, *size), "band": resized(band, height, width)}
