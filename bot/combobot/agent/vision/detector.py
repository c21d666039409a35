"""The detector."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from combobot.agent.vision.camera import resized, sampled, sight_inputs
from combobot.agent.vision.model import Model, open_alike
from combobot.agent.vision.model_files import vision_paths
from combobot.agent.vision.refiner import FAST_SCOPE, FULL_SCOPE, Scope, distinct, refined
from combobot.support.errors import BadInput
from combobot.world.detections import Detection, Space
from combobot.world.kinds import KINDS, PICKUPS
from combobot.world.observation import BAND_SHAPE, BAND_TOP, FRAME_HEIGHT, FRAME_WIDTH, Frame

MAX_OVERLAP = 0.4  # Two boxes that overlap more show the same thing.
VOTE_OVERLAP = 0.5


class Detector:
    """Finds enemies, pickups and missiles in a frame of Freedoom's art."""

    def __init__(self, model: Model, min_score: float, refiner: Model | None = None) -> None:
        self._model, self._refiner = model, refiner
        self._min_score = min_score
        self._joint = model.metadata.network == "sight"
        self._sharp = self._joint and reads_band(model)

    @classmethod
    def load(
        cls, min_score: float = 0.5, *, models: Path | str | None = None, device: str = "auto"
    ) -> "Detector":
        """Load the network from the folder `models`, or the one that is shipped."""
        if not (isinstance(min_score, int | float | np.floating) and 0.0 <= min_score <= 1.0):
            raise BadInput(f"min_score must lie between 0 and 1, not {min_score!r}")
        if not isinstance(models, PathLike | str | None):
            raise BadInput(f"models must be a folder's path or name, not {models!r}")
        paths = [path for path in vision_paths(models) if path.stem != "depth"]
        model, *refiner = open_alike(paths, device)
        return cls(model, min_score, *refiner)

    def __call__(self, frame: Frame) -> list[Detection]:
        """Detect in an H x W x 3 RGB uint8 frame. Boxes are in its own pixels, the surest first."""
        frame = np.asarray(frame)
        if frame.dtype != np.uint8 or frame.shape[2:] != (3,) or not frame.size:
            raise BadInput(f"a frame must be H x W x 3 uint8, not {frame.shape} {frame.dtype}")
        model = self._model
        if self._joint:
            size = FRAME_HEIGHT, FRAME_WIDTH  # A sight network of any size answers in these pixels.
            top, band = frame.shape[0] * BAND_TOP // FRAME_HEIGHT, None
            if self._sharp:
                band = sampled(frame[top : frame.shape[0] - top], *BAND_SHAPE[:2])
            found, _ = self.look(sampled(frame, *size), band, with_space=False)
        else:
            size = model.frame_height, model.frame_width
            boxes, scores = model(frame=resized(frame, *size))
            found = select_detections(boxes, scores, model.metadata.labels, self._min_score)
        return clipped(found, size, (frame.shape[0] / size[0], frame.shape[1] / size[1]))

    def look(
        self, frame: Frame, band: Frame | None, with_space: bool
    ) -> tuple[list[Detection], Space | None]:
        """Run a sight network on an observation's pictures, and the refiner if there is one."""
        model, space = self._model, None
        inputs = sight_inputs(frame, band, (model.frame_height, model.frame_width))
        if with_space:
            boxes, scores, depth, walk, pitch = model(**inputs)
            space = Space(depth, walk, pitch.item())
        else:
            boxes, scores = model.boxes(**inputs)
        return self._found(boxes, scores, frame, band), space

    def threats_between(
        self, left: int, right: int, frame: Frame, band: Frame | None
    ) -> list[Detection]:
        """Find the enemies and missiles between two columns of the frame. This needs int8."""
        model = self._model
        size = model.frame_height, model.frame_width * (right - left) // FRAME_WIDTH
        strips = frame[:, left:right], None if band is None else band[:, 2 * left : 2 * right]
        boxes, scores = model.boxes(**sight_inputs(*strips, size))
        boxes[0] += left
        scores[1 : 1 + len(PICKUPS)] = -1.0
        return self._found(boxes, scores, frame, band)

    def _found(
        self,
        boxes: NDArray[np.float32],
        scores: NDArray[np.float32],
        frame: Frame,
        band: Frame | None,
    ) -> list[Detection]:
        if self._refiner is None:
            return select_detections(boxes, scores, KINDS, self._min_score)
        scope = scope_for(self._model)
        found = select_proposals(boxes, scores, scope, self._min_score)
        return self.refine(scope, found, frame, band if self._sharp else None)

    def refine(
        self, scope: Scope, found: list[Detection], frame: Frame, band: Frame | None
    ) -> list[Detection]:
        assert self._refiner is not None
        return distinct(refined(self._refiner, scope, found, frame, band), self._min_score)


def reads_band(sight: Model) -> bool:
    """Whether a sight network reads the band at its full size, as the fast size does not."""
    return sight.metadata.inputs["band"][1] > FRAME_WIDTH


def scope_for(sight: Model) -> Scope:
    return FULL_SCOPE if reads_band(sight) else FAST_SCOPE


def clipped(
    boxes: Sequence[Detection], size: tuple[int, int], scales: tuple[float, float] = (1.0, 1.0)
) -> list[Detection]:
    """Cut the boxes to a frame of this height and width, and then scale them down and across."""
    (height, width), (scale_y, scale_x), inside = size, scales, []
    for box in boxes:
        left, right = max(box.x, 0.0) * scale_x, min(box.x + box.width, width) * scale_x
        top, bottom = max(box.y, 0.0) * scale_y, min(box.y + box.height, height) * scale_y
        if right > left and bottom > top:
            place = left, top, right - left, bottom - top
            inside.append(Detection(box.kind, *place, box.score, box.depth_units))
    return inside


def select_proposals(
    boxes: NDArray[np.float32], scores: NDArray[np.float32], scope: Scope, min_score: float
) -> list[Detection]:
    """Return a sight network's detections, and also the faint ones that the refiner looks at."""
    return select_detections(boxes, scores, KINDS, np.minimum(scope.least_column, min_score))


def select_detections(
    boxes: NDArray[np.float32],
    scores: NDArray[np.float32],
    kinds: Sequence[str],
    min_score: float | NDArray[np.float32],
) -> list[Detection]:
    """Drop low scores, then suppress overlaps. Both arrays have a column for each anchor.

    A box is x, y, width, height and depth.
    Enemies, the first kind, are sought apart from the rest, since they stand on pickups.
    `min_score` may be a column with a row for each kind.
    """
    found, enough = [], scores >= min_score
    for first, end in ((0, 1), (1, len(scores))):
        likely = np.flatnonzero(enough[first:end].any(0))
        if not len(likely):
            continue
        rows, places = scores[first:end].take(likely, 1), boxes.take(likely, 1).T.astype(float)
        confidences, numbers = rows.max(0), rows.argmax(0)
        rectangles: Any = places[:, :4]
        kept = np.asarray(cv2.dnn.NMSBoxes(rectangles, confidences, 0.0, MAX_OVERLAP), np.intp)
        best = places[kept] if first else _voted(places[kept], places, confidences)
        answers = zip(
            numbers[kept].tolist(), best.tolist(), confidences[kept].tolist(), strict=True
        )
        for number, (x, y, width, height, depth_units), score in answers:
            found.append(Detection(kinds[first + number], x, y, width, height, score, depth_units))
    return sorted(found, key=lambda detection: -detection.score)


def _voted(best: NDArray[Any], places: NDArray[Any], scores: NDArray[Any]) -> NDArray[Any]:
    """Average the boxes that agree with each of the best, which gives a steadier aim."""
    corners, sizes, others = best[:, None, :2], best[:, None, 2:4], places[:, 2:4]
    ends = np.minimum(corners + sizes, places[:, :2] + others)
    sides = np.maximum(ends - np.maximum(corners, places[:, :2]), 0.0)
    shared = sides[..., 0] * sides[..., 1]
    either = sizes[..., 0] * sizes[..., 1] + others[:, 0] * others[:, 1] - shared
    weights = (shared >= VOTE_OVERLAP * either) * np.square(scores, dtype=float)
    return np.asarray(weights @ places / weights.sum(1, keepdims=True))
