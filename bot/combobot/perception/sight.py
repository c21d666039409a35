"""Scenes from pixels."""

from combobot.inference.model import Model
from combobot.perception.camera import compose_scene
from combobot.perception.detector import Detector
from combobot.perception.frames import resized
from combobot.world.observation import Observation
from combobot.world.scene import Scene


class NetworkSight:
    def __init__(self, detector: Detector, depth: Model) -> None:
        self._detector = detector
        self._depth = depth

    def see(self, observation: Observation) -> Scene:
        frame = observation.frame
        (grid,) = self._depth(
            frame=resized(frame, self._depth.frame_height, self._depth.frame_width)
        )
        return compose_scene(observation.status, self._detector(frame), grid)
