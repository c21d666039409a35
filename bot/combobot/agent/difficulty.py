"""Playing below full strength, by reacting late and aiming badly."""

import math
import random
from dataclasses import dataclass, replace

from combobot.support.errors import BadInput
from combobot.world.scene import Scene

FULL = "full"
DRIFT_TICS = 20.0  # The aim's error drifts over about this long.
FORGETTING = 0.5  # Alertness rises by 1 in each tic with an enemy, and falls by this without one.


@dataclass(frozen=True)
class Difficulty:
    reaction_tics: int = 0
    aim_error_deg: float = 0.0  # This is a standard deviation.


DIFFICULTIES = {
    "easy": Difficulty(24, 11.0),
    "medium": Difficulty(14, 6.0),
    "hard": Difficulty(7, 3.0),
    FULL: Difficulty(),
}


def find_difficulty(name: str) -> Difficulty:
    try:
        return DIFFICULTIES[name.lower()]
    except KeyError:
        raise BadInput(f"no skill is called {name!r}: choose {', '.join(DIFFICULTIES)}") from None


class Handicap:
    def __init__(self, difficulty: Difficulty, rng: random.Random) -> None:
        self._difficulty = difficulty
        self._is_full = difficulty == Difficulty()
        self._rng = rng
        self._alert_tics = 0.0
        self._error = 0.0

    def applied(self, scene: Scene) -> Scene:
        difficulty = self._difficulty
        if self._is_full:
            return scene
        alert_tics = self._alert_tics + (1 if scene.enemies else -FORGETTING)
        self._alert_tics = min(max(alert_tics, 0.0), difficulty.reaction_tics + 1)
        kept = math.exp(-1 / DRIFT_TICS)
        self._error = kept * self._error + self._rng.gauss(0.0, math.sqrt(1 - kept**2))
        if self._alert_tics <= difficulty.reaction_tics:
            return replace(scene, enemies=(), known=replace(scene.known, vanished=None))
        error_deg = difficulty.aim_error_deg * self._error
        enemies = (replace(one, bearing_deg=one.bearing_deg + error_deg) for one in scene.enemies)
        return replace(scene, enemies=tuple(enemies))
