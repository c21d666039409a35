"""How far a player can walk in a straight line, worked out from a map's sectors."""

import numpy as np
from numpy.typing import NDArray

from combobot.engine.files.map_lines import VOID, Lines
from combobot.world.geometry import WALK_LIMIT_UNITS

# A player's radius is 16. One unit less keeps a wall that we lean on from stopping us.
RADIUS_UNITS = 15.0
HEIGHT_UNITS = 56.0
STEP_UNITS = 24.0
OBSTACLE_RADIUS_UNITS = 16.0

Floats = NDArray[np.float64]


class FloorPlan:
    """Holds each line as two faces. A face is met from the sector on its left."""

    def __init__(self, lines: Lines) -> None:
        self._start = np.vstack((lines.start, lines.end))
        self._end = np.vstack((lines.end, lines.start))
        self._near = np.hstack((lines.left, lines.right))
        self._far = np.hstack((lines.right, lines.left))
        self._solid = np.tile(lines.blocking, 2) | (self._far == VOID)
        self._low = np.minimum(self._start, self._end)
        self._high = np.maximum(self._start, self._end)

    def walk(
        self, place: Floats, angles_deg: Floats, heights: Floats, obstacles: Floats
    ) -> NDArray[np.float32]:
        """Return the free distance along each of these angles on the map.

        `heights` holds each sector's floor and ceiling, and `obstacles` the places of solid things.
        """
        reach = WALK_LIMIT_UNITS + RADIUS_UNITS
        floor, ceiling = heights[self._near].T
        next_floor, next_ceiling = heights[self._far].T
        gap = np.minimum(ceiling, next_ceiling) - np.maximum(floor, next_floor)
        stops = self._solid | (next_floor - floor > STEP_UNITS) | (gap < HEIGHT_UNITS)
        stops &= self._near != VOID
        stops &= ((self._low < place + reach) & (self._high > place - reach)).all(1)
        start, end = self._start[stops] - place, self._end[stops] - place
        faces_us = start[:, 0] * end[:, 1] > start[:, 1] * end[:, 0]
        start, end = start[faces_us], end[faces_us]

        radians = np.radians(angles_deg)
        ways = np.stack((np.cos(radians), np.sin(radians)), 1)
        free = np.minimum.reduce(
            (
                _until_face(ways, start, end),
                _until_point(ways, np.vstack((start, end)), RADIUS_UNITS),
                _until_point(ways, obstacles - place, RADIUS_UNITS + OBSTACLE_RADIUS_UNITS),
            )
        )
        return np.asarray(free, np.float32)


def _until_face(ways: Floats, start: Floats, end: Floats) -> Floats:
    """Return how far a disc moves from the origin before it touches the inside of a face."""
    length = np.hypot(*(end - start).T)
    along = (end - start) / length[:, None]
    outward = np.stack((along[:, 1], -along[:, 0]), 1)
    closing = ways @ outward.T
    clearance = np.maximum((start * outward).sum(1) - RADIUS_UNITS, 0.0)
    distance = clearance / np.maximum(closing, 1e-9)
    where = distance * (ways @ along.T) - (start * along).sum(1)
    touches = (closing > 0) & (where >= 0) & (where <= length)
    return np.asarray(distance.min(1, initial=WALK_LIMIT_UNITS, where=touches))


def _until_point(ways: Floats, points: Floats, radius: float) -> Floats:
    ahead = ways @ points.T
    spare = radius**2 - (np.square(points).sum(1) - np.square(ahead))
    distance = np.maximum(ahead - np.sqrt(np.maximum(spare, 0.0)), 0.0)
    return np.asarray(distance.min(1, initial=WALK_LIMIT_UNITS, where=(spare > 0) & (ahead > 0)))
