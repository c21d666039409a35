"""Vectors on the floor, and the engine's camera.

Places and velocities are complex numbers: the real part is ahead, the imaginary part to the right.
"""

import cmath
import math

from combobot.world.observation import FRAME_WIDTH
from combobot.world.records import compilable

FOCAL_X_PX = 0.373 * FRAME_WIDTH  # At 16:9 the view spans about 106 degrees.
FOCAL_Y_PX = 1.2 * FOCAL_X_PX  # Doom's pixels are taller than wide.

LOOK_UP_LIMIT_DEG = 32.0
LOOK_DOWN_LIMIT_DEG = 56.0

DEPTH_ROWS = 3
DEPTH_COLUMNS = 6
WALK_COLUMNS = 40
WALK_LIMIT_UNITS = 640.0


@compilable
def vector(bearing_deg: float, length: float = 1.0) -> complex:
    return cmath.rect(length, math.radians(bearing_deg))


@compilable
def bearing_of(place: complex) -> float:
    return math.degrees(math.atan2(place.imag, place.real))


@compilable
def direction_of(offset: complex) -> complex:
    """Return the vector of length 1 that points the same way, or straight ahead for no offset."""
    units = math.sqrt(offset.real**2 + offset.imag**2)  # Compiled, `abs` is several times slower.
    return offset * (1 / units) if units > 1e-6 else 1 + 0j


@compilable
def floored(value: float) -> int:
    """Compiled for a GPU, `math.floor` and `round` give no integers."""
    return int(value) - (int(value) > value)


@compilable
def rounded(value: float) -> int:
    """Our turns often make exact halves. They go down, whatever error the arithmetic has left."""
    return floored(value + 0.4999)


@compilable
def clamped(value: float, least: float, most: float) -> float:
    return least if value < least else most if value > most else value


def bearing_deg(x_px: float) -> float:
    return math.degrees(math.atan2(x_px - FRAME_WIDTH / 2, FOCAL_X_PX))


def _column_bearings_deg(count: int) -> tuple[float, ...]:
    return tuple(bearing_deg((column + 0.5) * FRAME_WIDTH / count) for column in range(count))


HALF_VIEW_DEG = bearing_deg(FRAME_WIDTH)
DEPTH_BEARINGS_DEG = _column_bearings_deg(DEPTH_COLUMNS)
WALK_BEARINGS_DEG = _column_bearings_deg(WALK_COLUMNS)
