"""Invented textures, so that the networks do not count on the walls of Freedoom."""

import string

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE_PX = 128
Canvas = NDArray[np.float32]


def invented_texture(seed: int) -> bytes:
    """Return a PNG file of blotches, with bricks or panels, and perhaps shapes and letters."""
    rng = np.random.default_rng(seed)
    share = np.clip(0.5 + _noise(rng) * rng.uniform(0.1, 0.8), 0, 1)[..., None]
    first = _colour(rng)
    second = _colour(rng) if rng.random() < 0.4 else first * rng.uniform(0.3, 0.9)
    canvas = np.asarray(share * first + (1 - share) * second, np.float32)
    if rng.random() < 0.7:
        _lay_bricks(canvas, rng)
    for _ in range(rng.choice((0, 0, 0, 2, 6, 20))):
        _draw_shape(canvas, rng)
    canvas *= 1 + rng.uniform(0.02, 0.2) * _noise(rng)[..., None]
    return cv2.imencode(".png", np.clip(canvas, 0, 255).astype(np.uint8))[1].tobytes()


def _colour(rng: np.random.Generator) -> NDArray[np.float64]:
    """Most are dull, as most walls are."""
    return np.minimum(rng.uniform(40, 220) * (1 + rng.random() ** 2 * rng.uniform(-1, 1, 3)), 255)


def _noise(rng: np.random.Generator) -> Canvas:
    """Blotches and streaks of several sizes, with a deviation of about 1."""
    layers = [
        cv2.resize(rng.normal(size=2 ** rng.integers(2, 8, 2)), (SIDE_PX, SIDE_PX))
        for _ in range(3)
    ]
    return np.asarray(0.7 * np.sum(layers, 0), np.float32)


def _lay_bricks(canvas: Canvas, rng: np.random.Generator) -> None:
    height, width = 2 ** rng.integers(3, 8, 2)
    y, x = np.indices((SIDE_PX, SIDE_PX))
    x = (x + y // height * width // 2 * rng.integers(2)) % SIDE_PX
    shades = 1 + rng.uniform(0, 0.3) * rng.normal(size=(SIDE_PX, SIDE_PX))
    canvas *= shades[y // height, x // width, None]
    joint = rng.integers(1, 4)
    canvas[(y % height < joint) | (x % width < joint)] *= rng.uniform(0.2, 0.7)
    canvas[(y % height == joint) | (x % width == joint)] *= rng.uniform(1.0, 1.5)


def _draw_shape(canvas: Canvas, rng: np.random.Generator) -> None:
    corner, size = rng.integers(SIDE_PX, size=2).tolist(), rng.integers(2, 40, 2).tolist()
    far_corner, colour = np.add(corner, size).tolist(), _colour(rng).tolist()
    thickness = int(rng.choice((-1, -1, 1, 3)))  # A negative one fills the shape.
    match rng.integers(4):
        case 0:
            cv2.rectangle(canvas, corner, far_corner, colour, thickness)
        case 1:
            cv2.ellipse(canvas, corner, size, rng.uniform(0, 180), 0, 360, colour, thickness)
        case 2:
            cv2.line(canvas, corner, rng.integers(SIDE_PX, size=2).tolist(), colour, abs(thickness))
        case _:
            letters = "".join(rng.choice(list(string.ascii_uppercase), 3))
            ink = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
            cv2.putText(ink, letters, corner, cv2.FONT_HERSHEY_SIMPLEX, size[0] / 25, (255,), 2)
            canvas[ink > 0] = colour
