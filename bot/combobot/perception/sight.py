"""Scenes from pixels."""

from combobot.inference.model import Model
from combobot.perception.camera import compose_scene
from combobot.perception.detector import Detector
from combobot.perception.frames import resized
from combobot.world.observation import Frame, Observation
from combobot.world.scene import Scene
from combobot.world.sighting import Detection, Space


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
        self.detector = Detector(detector, min_score)
        self.depth = DepthFinder(depth)
        self.latest: tuple[tuple[Detection, ...], Space] | None = None

    def see(self, observation: Observation, survey: bool = True) -> Scene:
        space = self.depth(observation.frame) if survey or not self.latest else self.latest[1]
        self.latest = tuple(self.detector(observation.frame)), space
        return compose_scene(observation.status, *self.latest)
