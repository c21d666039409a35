"""Scenes from the engine's labels, for training and diagnosis in lockstep games."""

import random
from dataclasses import dataclass, replace

from combobot.perception.camera import compose_scene
from combobot.world.observation import Observation
from combobot.world.scene import Scene
from combobot.world.sighting import Detection, Truth


@dataclass(frozen=True)
class Noise:
    """Faults like the networks', so that what is learnt on the truth carries over."""

    min_height_px: float = 6.0
    min_width_px: float = 3.0
    miss_rate: float = 0.1
    jitter_px: float = 0.5
    depth_error: float = 0.15  # relative


class TruthSight:
    """Set `truth` to the engine's account of a frame before that frame is seen."""

    truth: Truth

    def __init__(self, rng: random.Random, noise: Noise | None) -> None:
        self._rng = rng
        self._noise = noise

    def see(self, observation: Observation, survey: bool = True) -> Scene:
        boxes, space, noise = self.truth.boxes, self.truth.space, self._noise
        if noise is not None:
            boxes = tuple(self._shaken(box, noise) for box in boxes if self._noticed(box, noise))
            error = self._rng.lognormvariate(0.0, noise.depth_error)
            space = replace(space, depth=space.depth * error, walk=space.walk * error)
        return compose_scene(observation.status, boxes, space)

    def _noticed(self, box: Detection, noise: Noise) -> bool:
        large = box.height >= noise.min_height_px and box.width >= noise.min_width_px
        return large and self._rng.random() >= noise.miss_rate

    def _shaken(self, box: Detection, noise: Noise) -> Detection:
        x, y = (self._rng.gauss(corner, noise.jitter_px) for corner in (box.x, box.y))
        return replace(box, x=x, y=y)
