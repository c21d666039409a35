"""The engine's camera: from pixels to angles and ranges."""

import math
from collections.abc import Iterable

from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH, Status
from combobot.world.scene import (
    DEPTH_COLUMNS,
    DEPTH_ROWS,
    ENEMY,
    DepthGrid,
    Detection,
    Enemy,
    Opening,
    Scene,
)

FOCAL_X_PX = 0.373 * FRAME_WIDTH  # at 16:9 the view spans about 106 degrees
FOCAL_Y_PX = 1.2 * FOCAL_X_PX  # Doom's pixels are taller than wide
PLAYER_HEIGHT_UNITS = 56


def bearing_deg(x_px: float) -> float:
    return math.degrees(math.atan2(x_px - FRAME_WIDTH / 2, FOCAL_X_PX))


def locate(box: Detection) -> Enemy:
    left, right = bearing_deg(box.x), bearing_deg(box.x + box.width)
    bearing = (left + right) / 2
    # Heights are projected by depth along the view axis, so turning to face a thing shrinks them.
    focal_px = FOCAL_Y_PX / math.cos(math.radians(bearing))
    top, bottom = (
        math.degrees(math.atan2(FRAME_HEIGHT / 2 - y, focal_px))
        for y in (box.y, box.y + box.height)
    )
    return Enemy(
        bearing_deg=bearing,
        elevation_deg=(top + bottom) / 2,
        half_width_deg=(right - left) / 2,
        half_height_deg=(top - bottom) / 2,
        range_units=PLAYER_HEIGHT_UNITS * focal_px / max(box.height, 1.0),
    )


_COLUMN_BEARINGS_DEG = tuple(
    bearing_deg((column + 0.5) * FRAME_WIDTH / DEPTH_COLUMNS) for column in range(DEPTH_COLUMNS)
)


def compose_scene(status: Status, boxes: Iterable[Detection], depth: DepthGrid) -> Scene:
    eye_level = depth[DEPTH_ROWS // 2].tolist()
    return Scene(
        status=status,
        enemies=tuple(locate(box) for box in boxes if box.kind == ENEMY),
        openings=tuple(map(Opening, _COLUMN_BEARINGS_DEG, eye_level)),
    )
