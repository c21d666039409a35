"""Scenes from pixels."""

from typing import Protocol

from combobot.agent.vision.camera import compose_scene, resized
from combobot.agent.vision.detector import Detector
from combobot.agent.vision.model import Model
from combobot.world.detections import Detection, Space
from combobot.world.observation import Frame, Observation
from combobot.world.scene import Scene


class Sight(Protocol):
    """A source of scenes: the networks or, in a lockstep game, the engine's labels."""

    provider: str  # This says what computes the scenes, such as onnxruntime's execution provider.
    latest: tuple[tuple[Detection, ...], Space] | None  # The last scene was made from these.

    def see(self, observation: Observation, depth_pass: bool = True) -> Scene:
        """Without `depth_pass`, the distances and the pitch may be those of the last pass."""


class DepthFinder:
    def __init__(self, model: Model) -> None:
        self._model = model

    def __call__(self, frame: Frame) -> Space:
        small = resized(frame, self._model.frame_height, self._model.frame_width)
        depth, walk, pitch = self._model(frame=small)
        return Space(depth, walk, pitch.item())


class NetworkSight:
    def __init__(self, detector: Model, depth: Model, min_score: float) -> None:
        self.models = detector, depth
        self.provider = detector.provider
        self.detector = Detector(detector, min_score)
        self.depth = DepthFinder(depth)
        self.latest: tuple[tuple[Detection, ...], Space] | None = None

    def see(self, observation: Observation, depth_pass: bool = True) -> Scene:
        space = self.depth(observation.frame) if depth_pass or not self.latest else self.latest[1]
        self.latest = tuple(self.detector(observation.frame)), space
        return compose_scene(observation.status, *self.latest)
