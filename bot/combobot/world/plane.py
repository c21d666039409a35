"""Places and velocities on the floor, as complex numbers: real is ahead, imaginary to the right."""

import cmath
import math


def vector(bearing_deg: float, length: float = 1.0) -> complex:
    return cmath.rect(length, math.radians(bearing_deg))


def bearing_of(place: complex) -> float:
    return math.degrees(cmath.phase(place))
