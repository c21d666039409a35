"""The detector."""

from collections.abc import Callable, Sequence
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

# Of the proposals that the refiner has room for, this returns those that it is to look at.
Choice = Callable[[list[Detection]], list[Detection]]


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
        self, frame: Frame, band: Frame | None, with_space: bool, choose: Choice = list
    ) -> tuple[list[Detection], Space | None]:
        """Run a sight network on an observation's pictures, and the refiner if there is one."""
        model, space = self._model, None
        inputs = sight_inputs(frame, band, (model.frame_height, model.frame_width))
        if with_space:
            boxes, scores, depth, walk, pitch = model(**inputs)
            space = Space(depth, walk, pitch.item())
        else:
            boxes, scores = model.boxes(**inputs)
        return self._found(boxes, scores, frame, band, choose), space

    def threats_between(
        self, left: int, right: int, frame: Frame, band: Frame | None, choose: Choice = list
    ) -> list[Detection]:
        """Find the enemies and missiles between two columns of the frame. This needs int8."""
        model = self._model
        size = model.frame_height, model.frame_width * (right - left) // FRAME_WIDTH
        strips = frame[:, left:right], None if band is None else band[:, 2 * left : 2 * right]
        boxes, scores = model.boxes(**sight_inputs(*strips, size))
        boxes[0] += left
        scores[1 : 1 + len(PICKUPS)] = -1.0
        return self._found(boxes, scores, frame, band, choose)

    def _found(
        self,
        boxes: NDArray[np.float32],
        scores: NDArray[np.float32],
        frame: Frame,
        band: Frame | None,
        choose: Choice,
    ) -> list[Detection]:
        if self._refiner is None:
            return select_detections(boxes, scores, KINDS, self._min_score)
        scope = scope_for(self._model)
        found = select_proposals(boxes, scores, scope, self._min_score)
        chosen = choose(scope.proposals(found)[: scope.most_crops])
        return self.refine(chosen, found, frame, band if self._sharp else None)

    def refine(
        self, chosen: list[Detection], found: list[Detection], frame: Frame, band: Frame | None
    ) -> list[Detection]:
        assert self._refiner is not None
        return distinct(refined(self._refiner, chosen, found, frame, band), self._min_score)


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
        left, top, right, bottom = box.x, box.y, box.x + box.width, box.y + box.height
        if scales == (1, 1) and 0 <= left < right <= width and 0 <= top < bottom <= height:
            inside.append(box)
            continue
        left, right = max(left, 0.0) * scale_x, min(right, width) * scale_x
        top, bottom = max(top, 0.0) * scale_y, min(bottom, height) * scale_y
        if right > left and bottom > top:
            place = left, top, right - left, bottom - top
            inside.append(Detection(box.kind, *place, box.score, box.depth_units))
    return inside


def select_proposals(
    boxes: NDArray[np.float32], scores: NDArray[np.float32], scope: Scope, min_score: float
) -> list[Detection]:
    """Return a sight network's detections, and also the faint ones that the refiner looks at."""
    least = np.minimum(scope.least_column, min_score)
    return select_detections(boxes, scores, KINDS, least, voting=False)


def select_detections(
    boxes: NDArray[np.float32],
    scores: NDArray[np.float32],
    kinds: Sequence[str],
    min_score: float | NDArray[np.float32],
    voting: bool = True,
) -> list[Detection]:
    """Drop low scores, suppress overlaps, and put the surest first.

    Both arrays have a column for each anchor, and a box is x, y, width, height and depth.
    Enemies, the first kind, are sought apart from the rest, since they stand on pickups.
    `min_score` may be a column with a row for each kind.
    """
    (likely,) = (scores >= min_score).ravel().nonzero()
    if not len(likely):
        return []
    rows, anchors = divmod(likely, scores.shape[1])
    places, confidences, numbers = boxes.take(anchors, 1), scores.take(likely), rows.tolist()
    rectangles, sureties = places[:4].T.tolist(), confidences.tolist()
    groups = [int(number > 0) for number in numbers]
    kept = cv2.dnn.NMSBoxesBatched(rectangles, sureties, groups, 0.0, MAX_OVERLAP)
    found = []
    for index in map(int, kept):
        place = places[:, index]
        if voting and numbers[index] == 0:
            place = _voted(place, places[:, rows == 0], confidences[rows == 0])
        (x, y, width, height, depth_units), kind = place.tolist(), kinds[numbers[index]]
        found.append(Detection(kind, x, y, width, height, sureties[index], depth_units))
    return found


def _voted(best: NDArray[Any], places: NDArray[Any], scores: NDArray[Any]) -> NDArray[Any]:
    """Average the boxes that agree with the best, which steadies the aim without a refiner."""
    corner, size, corners, sizes = best[:2, None], best[2:4, None], places[:2], places[2:4]
    sides = np.minimum(corner + size, corners + sizes) - np.maximum(corner, corners)
    shared = np.maximum(sides, 0.0).prod(0)
    agree = shared >= VOTE_OVERLAP * (size.prod() + sizes.prod(0) - shared)
    return np.asarray(np.average(places, 1, agree * np.square(scores, dtype=float)))
