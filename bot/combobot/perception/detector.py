"""The enemy detector."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from combobot.inference.model import Model
from combobot.inference.store import model_path
from combobot.perception.frames import resized
from combobot.world.errors import BadInput
from combobot.world.observation import Frame
from combobot.world.scene import Detection

MAX_OVERLAP = 0.3  # two boxes that overlap more show the same thing


class Detector:
    """Finds enemies in a frame of Freedoom's art."""

    def __init__(self, model: Model, min_score: float) -> None:
        self._model = model
        self._min_score = min_score

    @classmethod
    def load(
        cls, min_score: float = 0.5, *, models: Path | str | None = None, device: str = "auto"
    ) -> "Detector":
        """Load `detector.onnx` from the folder `models`, or the one that is shipped."""
        if not 0.0 <= min_score <= 1.0:
            raise BadInput(f"min_score must lie between 0 and 1, not {min_score}")
        return cls(Model(model_path(models, "detector"), "detector", device), min_score)

    def __call__(self, frame: Frame) -> list[Detection]:
        """Detections in an H x W x 3 RGB uint8 frame, in its own pixels, the surest first."""
        frame = np.asarray(frame)
        if frame.dtype != np.uint8 or frame.shape[2:] != (3,) or not frame.size:
            raise BadInput(f"a frame must be H x W x 3 uint8, not {frame.shape} {frame.dtype}")
        height, width = self._model.frame_height, self._model.frame_width
        boxes, scores = self._model(frame=resized(frame, height, width))
        found = select_detections(boxes, scores, self._model.metadata.labels, self._min_score)
        scale_x, scale_y = frame.shape[1] / width, frame.shape[0] / height
        inside = []
        for box in found:
            left, right = max(box.x, 0.0) * scale_x, min(box.x + box.width, width) * scale_x
            top, bottom = max(box.y, 0.0) * scale_y, min(box.y + box.height, height) * scale_y
            if right > left and bottom > top:
                inside.append(Detection(box.kind, left, top, right - left, bottom - top, box.score))
        return inside


def select_detections(
    boxes: NDArray[np.float32], scores: NDArray[np.float32], kinds: Sequence[str], min_score: float
) -> list[Detection]:
    """Drop low scores, then suppress overlaps. `scores` is classes x boxes."""
    found = []
    for kind, row in zip(kinds, scores, strict=True):
        likely = np.flatnonzero(row >= min_score)
        kind_boxes, kind_scores = boxes[likely].tolist(), row[likely].tolist()
        for index in cv2.dnn.NMSBoxes(kind_boxes, kind_scores, 0.0, MAX_OVERLAP):
            x, y, width, height = kind_boxes[index]
            found.append(Detection(kind, x, y, width, height, kind_scores[index]))
    return sorted(found, key=lambda detection: -detection.score)
