"""Scenes from the engine's labels, for training and diagnosis in lockstep games."""

import random
from dataclasses import dataclass, replace

from combobot.agent.vision.camera import compose_scene
from combobot.agent.vision.sight import Attention
from combobot.engine.lockstep import LockstepGame
from combobot.world.detections import DEPTH_PASS_TICS, Detection, Space
from combobot.world.observation import PLAIN, Observation
from combobot.world.scene import Scene


@dataclass(frozen=True)
class Noise:
    """Errors like those of the networks, so that what is learnt from labels carries over."""

    min_height_px: float = 6.0
    min_width_px: float = 3.0
    miss_rate: float = 0.1
    jitter_px: float = 0.5
    depth_error: float = 0.15  # This is relative to the distance.


class LabelSight:
    """Makes scenes from the labels of a game that was started `with_truth`."""

    provider = "engine labels"
    rendering = PLAIN
    depth_pass_tics = DEPTH_PASS_TICS

    def __init__(self, game: LockstepGame, rng: random.Random, noise: Noise) -> None:
        self.latest: tuple[tuple[Detection, ...], Space] | None = None
        self._game = game
        self._rng = rng
        self._noise = noise

    def see(self, observation: Observation, depth_pass: bool, attention: Attention) -> Scene:
        truth = self._game.truth(depth_pass)
        boxes = tuple(self._shaken(box) for box in truth.boxes if self._noticed(box))
        error = self._rng.lognormvariate(0.0, self._noise.depth_error)
        space = replace(truth.space, depth=truth.space.depth * error, walk=truth.space.walk * error)
        self.latest = boxes, space
        return compose_scene(observation.status, boxes, space)

    def _noticed(self, box: Detection) -> bool:
        large = box.height >= self._noise.min_height_px and box.width >= self._noise.min_width_px
        return large and self._rng.random() >= self._noise.miss_rate

    def _shaken(self, box: Detection) -> Detection:
        x, y = (self._rng.gauss(corner, self._noise.jitter_px) for corner in (box.x, box.y))
        return replace(box, x=x, y=y)
