"""How well a network sees: its boxes, and its errors in free space.

Boxes are scored by the Caltech protocol (Dollar et al., 2012), as the paper scores its detector.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import nn

from combobot.agent.vision.camera import resized, sight_inputs
from combobot.agent.vision.detector import select_detections
from combobot.agent.vision.model_files import LAYOUTS
from combobot.world.detections import Detection
from combobot.world.kinds import ENEMY
from combobot.world.observation import FRAME_HEIGHT
from combobot_training.vision.data.shard import Shard

MIN_SCORE = 0.05
MIN_HEIGHT_PX = 0.05 * FRAME_HEIGHT
MIN_ASPECT = 0.25
REFERENCE_ALARMS = np.logspace(-2, 0, 9)  # These are false alarms per frame.
IGNORED_COVER = 0.5  # A detection that lies this much on a box that does not count is dropped.
_SPACE_PARTS = {"depth": "units", "walk": "units", "pitch": "deg"}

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

    def miss_rate(self, alarms_per_frame: float) -> float:
        alarms, misses = self.curve()
        return float(misses[alarms.searchsorted(alarms_per_frame + 1e-12, "right") - 1])

    def log_average_miss_rate(self) -> float:
        at_references = [self.miss_rate(alarms) for alarms in REFERENCE_ALARMS]
        return float(np.exp(np.log(np.maximum(at_references, 1e-10)).mean()))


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


def depth_errors(
    answers: Sequence[Sequence[ArrayLike]], shards: Sequence[Shard], every: int = 1
) -> dict[str, float]:
    """Mean absolute errors. The baseline is given the mean of these very frames, cell by cell."""
    errors = {}
    for (name, unit), given in zip(_SPACE_PARTS.items(), zip(*answers, strict=True), strict=True):
        truth = np.concatenate([getattr(shard, name)[::every] for shard in shards])
        error = np.array(given, np.float32).reshape(truth.shape) - truth
        errors[f"{name}_error_{unit}"] = float(np.abs(error).mean())
        errors[f"{name}_error_of_mean_{unit}"] = float(np.abs(truth - truth.mean(0)).mean())
    return errors


def score_module(
    name: str, module: nn.Module, size: tuple[int, int], shards: Sequence[Shard], every: int
) -> dict[str, float]:
    """Score the module that is exported under this name, on its enemies and its free space."""
    device, (inputs, outputs) = next(module.parameters()).device, LAYOUTS[name]
    module.to(device).eval()
    answers, spaces = [], []
    for shard in shards:
        for index in range(0, len(shard.frames), every):
            pictures = {"frame": resized(shard.frame(index), *size)}
            if "band" in inputs:
                pictures = sight_inputs(shard.frame(index), shard.band(index), size)
            parts = module(*(torch.from_numpy(one).to(device) for one in pictures.values()))
            given = {port: part.cpu().numpy() for port, part in zip(outputs, parts, strict=True)}
            if "boxes" in given:
                found = select_detections(given["boxes"], given["scores"][:1], (ENEMY,), MIN_SCORE)
                answers.append(FrameResult.of(shard, index, found, ENEMY))
            if "walk" in given:
                spaces.append([given[port] for port in _SPACE_PARTS])
    metrics = depth_errors(spaces, shards, every) if spaces else {}
    if (tally := match(answers, overlap=0.5)).truths:
        metrics |= {"enemies": len(tally.truths), "miss_rate": tally.log_average_miss_rate()}
    return metrics
