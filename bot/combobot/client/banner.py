"""The engine's "OUT OF SYNC WITH" banner, which is the only sign that a peer has another WAD."""

import cv2
import numpy as np

from combobot.world.observation import Frame

# The green pixels of its first words in Freedoom's font. Counting green alone gives false alarms.
_WORDS = """
..###....##..##..######........###.....####........####..##..##...#..##....####
.#####...##..##....##.........#####...##..........##.....##..##..###.##...###..
###.###..##.###....##........###.###..#####......######...####...######..###...
.#####...######....##.........#####...##............##.....##....##.###...###..
..###.....###.#....##..........###....##.........####......##....##..##....####
"""
_TEMPLATE = np.array([[mark == "#" for mark in row] for row in _WORDS.split()], np.float32)
_TOP_ROWS = 8
_GREEN_MARGIN = 40
_MIN_CORRELATION = 0.75


def shows_out_of_sync(frame: Frame) -> bool:
    red, green, blue = frame[:_TOP_ROWS].astype(np.int16).transpose(2, 0, 1)
    lettering = (green - np.maximum(red, blue) > _GREEN_MARGIN).astype(np.float32)
    if lettering.sum() < _TEMPLATE.sum() / 2:
        return False
    return bool(
        cv2.matchTemplate(lettering, _TEMPLATE, cv2.TM_CCOEFF_NORMED).max() > _MIN_CORRELATION
    )
