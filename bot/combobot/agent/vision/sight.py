"""Scenes from pixels."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from combobot.agent.vision.camera import compose_scene, resized
from combobot.agent.vision.detector import Detector, clipped, look
from combobot.agent.vision.model import Model
from combobot.world.detections import Detection, Space
from combobot.world.kinds import ENEMY, MISSILES
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH, PLAIN, Observation, Rendering
from combobot.world.scene import Scene

# After a look, so many tics are left out. With a threat in view, only the fast size leaves any.
QUIET_TICS, FAST_ALERT_TICS = 2, 1
_THREATS = frozenset((ENEMY, *MISSILES))


class Sight(Protocol):
    """A source of scenes: the networks or, in a lockstep game, the engine's labels."""

    provider: str  # This says what computes the scenes, such as onnxruntime's execution provider.
    rendering: Rendering
    latest: tuple[tuple[Detection, ...], Space] | None  # The last scene was made from these.

    def see(self, observation: Observation, depth_pass: bool = True) -> Scene:
        """Without `depth_pass`, the distances and the pitch may be those of the last pass."""


class NetworkSight(ABC):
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

    def __init__(self, model: Model, min_score: float, refiner: Model | None = None) -> None:
        rendering = Rendering(sharp=model.metadata.inputs["band"][1] > FRAME_WIDTH)
        super().__init__([model, refiner] if refiner else [model], rendering)
        self._model, self._refiner, self._min_score = model, refiner, min_score
        self._unseen_tics = range(0)

    def see(self, observation: Observation, depth_pass: bool = True) -> Scene:
        if not depth_pass and observation.tic in self._unseen_tics:
            self.latest = (), self._space
            return compose_scene(observation.status, *self.latest)
        return super().see(observation, depth_pass)

    def find_boxes(self, observation: Observation) -> list[Detection]:
        pictures = observation.frame, observation.band
        found, self._space = look(self._model, self._refiner, *pictures, self._min_score)
        alert_tics = 0 if self.rendering.sharp else FAST_ALERT_TICS
        tics = alert_tics if any(box.kind in _THREATS for box in found) else QUIET_TICS
        self._unseen_tics = range(observation.tic + 1, observation.tic + 1 + tics)
        return clipped(found, (FRAME_HEIGHT, FRAME_WIDTH))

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


def open_sight(paths: Sequence[Path], device: str, min_score: float) -> NetworkSight:
    """`paths` are as `vision_paths` gives them."""
    first, *rest = (Model(path, path.stem, device) for path in paths)
    if first.metadata.network == "sight":
        return JointSight(first, min_score, *rest)
    return SeparateSight(first, rest[0], min_score)
