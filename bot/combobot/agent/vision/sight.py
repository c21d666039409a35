"""Scenes from pixels."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from combobot.agent.vision.camera import compose_scene, resized
from combobot.agent.vision.detector import Detector, clipped, look, reads_band
from combobot.agent.vision.model import Model
from combobot.agent.vision.sparks import with_protection
from combobot.world.detections import DEPTH_PASS_TICS, Detection, Space
from combobot.world.kinds import ENEMY, MISSILES
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH, PLAIN, Observation, Rendering
from combobot.world.scene import Scene

_THREATS = frozenset((ENEMY, *MISSILES))


@dataclass(frozen=True)
class Cadence:
    """How many tics lie between two looks of a sight network's."""

    quiet_tics: int
    alert_tics: int  # This holds while a threat is in view.
    lingering_tics: int  # The alert outlasts the threat, so that one miss does not end a track.


FULL_CADENCE, FAST_CADENCE = Cadence(DEPTH_PASS_TICS, 1, 0), Cadence(4, 2, 2)


class Sight(Protocol):
    """A source of scenes: the networks or, in a lockstep game, the engine's labels."""

    provider: str  # This says what computes the scenes, such as onnxruntime's execution provider.
    rendering: Rendering
    depth_pass_tics: int  # The memory asks for a depth pass this often.
    latest: tuple[tuple[Detection, ...], Space] | None  # The last scene was made from these.

    def see(self, observation: Observation, depth_pass: bool = True) -> Scene:
        """Without `depth_pass`, the distances and the pitch may be those of the last pass."""


class NetworkSight(ABC):
    depth_pass_tics = DEPTH_PASS_TICS

    def __init__(self, models: Sequence[Model], rendering: Rendering) -> None:
        self.models, self.rendering = models, rendering
        self.provider = models[0].provider
        self.latest: tuple[tuple[Detection, ...], Space] | None = None

    def see(self, observation: Observation, depth_pass: bool = True) -> Scene:
        boxes = tuple(self.find_boxes(observation))
        space = self.find_space(observation) if depth_pass or not self.latest else self.latest[1]
        self.latest = boxes, space
        return compose_scene(observation.status, *self.latest)

    @abstractmethod
    def find_boxes(self, observation: Observation) -> list[Detection]: ...

    @abstractmethod
    def find_space(self, observation: Observation) -> Space:
        """Call it after `find_boxes`, with the same observation."""


class JointSight(NetworkSight):
    """One network gives both the boxes and the free space.

    It leaves out some of the tics between depth passes, which the tracker bridges.
    """

    def __init__(
        self,
        model: Model,
        min_score: float,
        refiner: Model | None = None,
        sparks: Model | None = None,
    ) -> None:
        rendering = Rendering(reads_band(model), frozenset(["particles"] if sparks else []))
        super().__init__([one for one in (model, refiner, sparks) if one], rendering)
        self._model, self._refiner, self._sparks = model, refiner, sparks
        self._min_score = min_score
        self._cadence = FULL_CADENCE if rendering.sharp else FAST_CADENCE
        self.depth_pass_tics = self._cadence.quiet_tics
        self._unseen_tics = self._alert_tics = range(0)

    def see(self, observation: Observation, depth_pass: bool = True) -> Scene:
        if not depth_pass and observation.tic in self._unseen_tics:
            self.latest = (), self._space
            return compose_scene(observation.status, *self.latest)
        return super().see(observation, depth_pass)

    def find_boxes(self, observation: Observation) -> list[Detection]:
        pictures = observation.frame, observation.band
        found, self._space = look(self._model, self._refiner, *pictures, self._min_score)
        tic, cadence = observation.tic, self._cadence
        if any(box.kind in _THREATS for box in found):
            self._alert_tics = range(tic, tic + 1 + cadence.lingering_tics)
        gap_tics = cadence.alert_tics if tic in self._alert_tics else cadence.quiet_tics
        self._unseen_tics = range(tic + 1, tic + gap_tics)
        found = clipped(found, (FRAME_HEIGHT, FRAME_WIDTH))
        if self._sparks and observation.band is not None:
            return with_protection(self._sparks, found, observation.frame, observation.band)
        return found

    def find_space(self, observation: Observation) -> Space:
        return self._space


class SeparateSight(NetworkSight):
    """A detector gives the boxes, and a depth network the free space."""

    def __init__(self, detector: Model, depth: Model, min_score: float) -> None:
        super().__init__([detector, depth], PLAIN)
        self._detector, self._depth = Detector(detector, min_score), depth

    def find_boxes(self, observation: Observation) -> list[Detection]:
        return self._detector(observation.frame)

    def find_space(self, observation: Observation) -> Space:
        small = resized(observation.frame, self._depth.frame_height, self._depth.frame_width)
        depth, walk, pitch = self._depth(frame=small)
        return Space(depth, walk, pitch.item())


def open_sight(
    paths: Sequence[Path], device: str, min_score: float, sparks: Path | None = None
) -> NetworkSight:
    """`paths` are as `vision_paths` gives them. Sparks show only on the larger screen."""
    first, *rest = (Model(path, path.stem, device) for path in paths)
    if first.metadata.network != "sight":
        return SeparateSight(first, rest[0], min_score)
    # The sparks network is too small to gain from a GPU.
    judge = Model(sparks, "sparks", "cpu") if sparks and reads_band(first) else None
    return JointSight(first, min_score, rest[0] if rest else None, judge)
