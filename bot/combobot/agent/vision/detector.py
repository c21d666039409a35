"""The detector."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from combobot.agent.vision.camera import resized, sight_inputs
from combobot.agent.vision.model import Model
from combobot.agent.vision.model_files import vision_paths
from combobot.agent.vision.refiner import FAST_SCOPE, FULL_SCOPE, Scope, distinct, refined
from combobot.support.errors import BadInput
from combobot.world.detections import Detection, Space
from combobot.world.kinds import KINDS
from combobot.world.observation import BAND_SHAPE, BAND_TOP, FRAME_HEIGHT, FRAME_WIDTH, Frame

MAX_OVERLAP = 0.4  # Two boxes that overlap more show the same thing.
VOTE_OVERLAP = 0.5


class Detector:
    """Finds enemies, pickups and missiles in a frame of Freedoom's art."""

    def __init__(self, model: Model, min_score: float, refiner: Model | None = None) -> None:
        self._model, self._refiner = model, refiner
        self._min_score = min_score

    @classmethod
    def load(
        cls, min_score: float = 0.5, *, models: Path | str | None = None, device: str = "auto"
    ) -> "Detector":
        """Load the network from the folder `models`, or the one that is shipped."""
        if not 0.0 <= min_score <= 1.0:
            raise BadInput(f"min_score must lie between 0 and 1, not {min_score}")
        paths = (path for path in vision_paths(models) if path.stem != "depth")
        model, *refiner = (Model(path, path.stem, device) for path in paths)
        return cls(model, min_score, *refiner)

    def __call__(self, frame: Frame) -> list[Detection]:
        """Detect in an H x W x 3 RGB uint8 frame. Boxes are in its own pixels, the surest first."""
        frame = np.asarray(frame)
        if frame.dtype != np.uint8 or frame.shape[2:] != (3,) or not frame.size:
            raise BadInput(f"a frame must be H x W x 3 uint8, not {frame.shape} {frame.dtype}")
        model = self._model
        size = model.frame_height, model.frame_width
        if "band" in model.metadata.inputs:
            top = frame.shape[0] * BAND_TOP // FRAME_HEIGHT
            band = resized(frame[top : frame.shape[0] - top], *BAND_SHAPE[:2])
            pictures = resized(frame, FRAME_HEIGHT, FRAME_WIDTH), band
            found, _ = look(model, self._refiner, *pictures, self._min_score)
            size = FRAME_HEIGHT, FRAME_WIDTH  # A sight network of any size answers in these pixels.
        else:
            boxes, scores = model(frame=resized(frame, *size))
            found = select_detections(boxes, scores, model.metadata.labels, self._min_score)
        return clipped(found, size, (frame.shape[0] / size[0], frame.shape[1] / size[1]))


def reads_band(sight: Model) -> bool:
    """Whether a sight network reads the band at its full size, as the fast size does not."""
    return sight.metadata.inputs["band"][1] > FRAME_WIDTH


def scope_for(sight: Model) -> Scope:
    return FULL_SCOPE if reads_band(sight) else FAST_SCOPE


def look(
    sight: Model, refiner: Model | None, frame: Frame, band: Frame | None, min_score: float
) -> tuple[list[Detection], Space]:
    """Run a sight network, and then the refiner if there is one."""
    size = sight.frame_height, sight.frame_width
    boxes, scores, depth, walk, pitch = sight(**sight_inputs(frame, band, size))
    if refiner is None:
        found = select_detections(boxes, scores, sight.metadata.labels, min_score)
    else:
        scope, band = scope_for(sight), band if reads_band(sight) else None
        found = select_proposals(boxes, scores, scope, min_score)
        found = distinct(refined(refiner, scope, found, frame, band), min_score)
    return found, Space(depth, walk, pitch.item())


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
        rows = scores[first:end, likely]
        places, confidences = boxes[:, likely].T.tolist(), rows.max(0).tolist()
        numbers = (first + rows.argmax(0)).tolist()
        for index in cv2.dnn.NMSBoxes(
            [place[:4] for place in places], confidences, 0.0, MAX_OVERLAP
        ):
            place = places[index] if first else _voted(places[index], places, confidences)
            x, y, width, height, depth_units = place
            kind, score = kinds[numbers[index]], confidences[index]
            found.append(Detection(kind, x, y, width, height, score, depth_units))
    return sorted(found, key=lambda detection: -detection.score)


def _voted(best: list[float], places: list[list[float]], scores: list[float]) -> list[float]:
    """Average the boxes that agree with the best one, which gives a steadier aim."""
    x, y, width, height, *_ = best
    sums, total = [0.0] * len(best), 0.0
    for place, score in zip(places, scores, strict=True):
        across = min(x + width, place[0] + place[2]) - max(x, place[0])
        down = min(y + height, place[1] + place[3]) - max(y, place[1])
        shared = max(across, 0.0) * max(down, 0.0)
        if shared > VOTE_OVERLAP * (width * height + place[2] * place[3] - shared):
            sums = [part + score**2 * value for part, value in zip(sums, place, strict=True)]
            total += score**2
    return [part / total for part in sums] if total else best
