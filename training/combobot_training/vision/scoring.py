"""The Caltech protocol (Dollar et al., 2012), by which the paper scores its detector."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from combobot.world.detections import Detection
from combobot.world.kinds import ENEMY
from combobot.world.observation import FRAME_HEIGHT, Frame
from combobot_training.vision.data.shard import Shard

MIN_SCORE = 0.05
MIN_HEIGHT_PX = 0.05 * FRAME_HEIGHT
MIN_ASPECT = 0.25
REFERENCE_ALARMS = np.logspace(-2, 0, 9)  # These are false alarms per frame.
IGNORED_COVER = 0.5  # A detection that lies this much on a box that does not count is dropped.

Boxes = NDArray[np.float64]  # Each row is x, y, width and height.


def counted(boxes: NDArray[np.number], min_height_px: float = MIN_HEIGHT_PX) -> NDArray[np.bool_]:
    return (boxes[:, 3] >= min_height_px) & (boxes[:, 2] >= MIN_ASPECT * boxes[:, 3])


@dataclass(frozen=True)
class FrameResult:
    """A frame's boxes of one kind, and the detections of that kind, the surest first."""

    shard: Shard
    index: int
    truth: Boxes
    depths: NDArray[np.float32]  # Each true box has one.
    boxes: Boxes
    scores: NDArray[np.float64]

    @classmethod
    def of(cls, shard: Shard, index: int, found: Iterable[Detection], kind: str) -> "FrameResult":
        span = shard.boxes_of(index)
        rows = [(d.x, d.y, d.width, d.height, d.score) for d in found if d.kind == kind]
        table = np.array(rows).reshape(-1, 5)
        own = shard.box_kind[span] == kind
        truth, depths = shard.box[span][own].astype(np.float64), shard.box_depth[span][own]
        return cls(shard, index, truth, depths, table[:, :4], table[:, 4])


@dataclass(frozen=True)
class Case:
    answer: FrameResult
    box: Boxes
    score: float  # A true box has the score of the detection that found it, or 0.


@dataclass
class Tally:
    frames: int = 0
    truths: list[Case] = field(default_factory=list)
    alarms: list[Case] = field(default_factory=list)

    def curve(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return false alarms per frame and miss rates, with each alarm as the threshold."""
        thresholds = np.append(np.sort([case.score for case in self.alarms])[::-1], 0.0)
        found = np.sort([case.score for case in self.truths])
        misses = found.searchsorted(thresholds, "right") / len(found)
        return np.arange(len(thresholds)) / self.frames, misses

    def recall(self, alarms_per_frame: float) -> float:
        alarms, misses = self.curve()
        return float(1 - misses[alarms.searchsorted(alarms_per_frame + 1e-12, "right") - 1])

    def log_average_miss_rate(self) -> float:
        alarms, misses = self.curve()
        at_references = misses[alarms.searchsorted(REFERENCE_ALARMS + 1e-12, "right") - 1]
        return float(np.exp(np.log(np.maximum(at_references, 1e-10)).mean()))


def answer_frames(
    detect: Callable[[Frame], list[Detection]], shards: Sequence[Shard], every: int = 1
) -> list[FrameResult]:
    return [
        FrameResult.of(shard, index, detect(shard.frame(index)), ENEMY)
        for shard in shards
        for index in range(0, len(shard.frames), every)
    ]


def match(
    answers: Sequence[FrameResult],
    overlap: float,
    counts: Callable[[Boxes], NDArray[np.bool_]] = counted,
    depth_units: tuple[float, float] = (0.0, np.inf),
) -> Tally:
    """Each detection, the surest first, takes the free box that it overlaps most."""
    tally = Tally(len(answers))
    for answer in answers:
        within = (answer.depths >= depth_units[0]) & (answer.depths <= depth_units[1])
        truth, wanted = answer.truth, counts(answer.truth) & within
        found = np.zeros(len(truth))
        for box, score in zip(answer.boxes, answer.scores.tolist(), strict=True):
            low = np.maximum(truth[:, :2], box[:2])
            high = np.minimum(truth[:, :2] + truth[:, 2:], box[:2] + box[2:])
            shared, area = np.maximum(high - low, 0).prod(1), box[2] * box[3]
            jaccard = shared / (area + truth[:, 2:].prod(1) - shared)
            free = jaccard * wanted * (found == 0)
            on_ignored = (shared[~wanted] >= IGNORED_COVER * area).any()
            if free.max(initial=0) >= overlap:
                found[free.argmax()] = score
            elif not on_ignored:
                tally.alarms.append(Case(answer, box, score))
        tally.truths += [Case(answer, truth[n], found[n]) for n in np.flatnonzero(wanted)]
    return tally
