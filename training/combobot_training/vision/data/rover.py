"""The player behind the camera: it roams, fetches and fights on the engine's labels.

It shares nothing with the agent, so that the detector's test set stays the same as the agent grows.
"""

import math
import random
from dataclasses import dataclass

from combobot.agent.vision.camera import locate
from combobot.world.controls import Controls
from combobot.world.detections import Truth
from combobot.world.geometry import WALK_BEARINGS_DEG
from combobot.world.kinds import ENEMY, PICKUPS
from combobot.world.observation import Observation

STYLE_TICS = 70
MIN_TARGET_PX = 6
DEAD_END_UNITS = 90.0
STUCK_UNITS = 1.0
FETCH_UNITS = 400.0


@dataclass(frozen=True)
class Style:
    fights: bool
    fetches: bool
    advance: float  # This is the forward effort in a fight.
    strafe: float
    gaze_deg: float

    @classmethod
    def draw(cls, rng: random.Random) -> "Style":
        return cls(
            fights=rng.random() < 0.65,
            fetches=rng.random() < 0.5,
            advance=rng.uniform(-0.5, 1.0),
            strafe=rng.choice((-0.8, 0.0, 0.8)),
            gaze_deg=rng.gauss(0, 10) if rng.random() < 0.2 else 0.0,
        )


class Rover:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._style = Style.draw(rng)
        self._style_tic = 0
        self._position = (math.inf, math.inf)

    def act(self, observation: Observation, truth: Truth) -> Controls:
        rng, walk = self._rng, truth.space.walk.tolist()
        if observation.tic - self._style_tic >= STYLE_TICS:
            self._style, self._style_tic = Style.draw(rng), observation.tic
        style, moved = self._style, math.dist(self._position, truth.situation.position)
        self._position = truth.situation.position
        seen = [(box.kind, locate(box)) for box in truth.boxes]
        enemies = [locate(b) for b in truth.boxes if b.kind == ENEMY and b.height >= MIN_TARGET_PX]
        if enemies and style.fights:
            target = min(enemies, key=lambda enemy: enemy.range_units)
            turn_deg = target.bearing_deg + rng.gauss(0, 2)
            aimed = abs(target.bearing_deg) < 10
            return Controls(style.advance, style.strafe, turn_deg, target.elevation_deg, aimed)

        pickups = [p for kind, p in seen if kind in PICKUPS and p.range_units < FETCH_UNITS]
        if moved < STUCK_UNITS or max(walk) < DEAD_END_UNITS:
            turn_deg = rng.choice((-1, 1)) * rng.uniform(50, 180)
        elif pickups and style.fetches:
            turn_deg = min(pickups, key=lambda pickup: pickup.range_units).bearing_deg
        else:
            weights = [units**3 for units in walk]
            turn_deg = rng.choices(WALK_BEARINGS_DEG, weights)[0] + rng.gauss(0, 6)
        look_deg = style.gaze_deg - truth.space.pitch_deg
        return Controls(0.8, 0.0, turn_deg, look_deg, use=rng.random() < 0.4)
