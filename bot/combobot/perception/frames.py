"""Fitting a frame to a network's input, the same way in training and in play."""

import cv2
import numpy as np

from combobot.world.observation import Frame


def resized(frame: Frame, height: int, width: int) -> Frame:
    if frame.shape[:2] != (height, width):
        frame = np.asarray(cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA))
    return np.ascontiguousarray(frame)
