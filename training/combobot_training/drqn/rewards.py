"""The paper's four rewards (its section 3.5). It gives no weights, so these are ours."""

import math
from dataclasses import dataclass

from combobot.world.observation import Observation
from combobot.world.scene import Truth


@dataclass(frozen=True)
class RewardWeights:
    new_enemy: float = 0.5
    pickup: float = 0.3
    per_health_lost: float = -0.003
    per_unit_moved: float = 0.002
    new_after_tics: int = 70  # an enemy who was out of sight for this long is new again
    teleport_units: float = 64.0  # a longer step in one tic is no achievement


class Rewards:
    """One life's rewards, summed from one `collect` to the next."""

    def __init__(self, weights: RewardWeights) -> None:
        self._weights = weights
        self._seen_tic: dict[int, int] = {}
        self._before: tuple[Observation, Truth] | None = None
        self._sum = 0.0
        self._moved = (0.0, 0.0)

    def observe(self, observation: Observation, truth: Truth) -> None:
        weights, tic = self._weights, observation.tic
        if self._before is not None:
            status, known = self._before[0].status, self._before[1]
            gained = observation.status.health - status.health
            new = sum(
                tic - self._seen_tic.get(enemy, -math.inf) > weights.new_after_tics
                for enemy in truth.enemy_ids
            )
            self._sum += weights.new_enemy * new
            self._sum += weights.pickup * (gained > 0 or truth.stock > known.stock)
            self._sum += weights.per_health_lost * max(0, -gained)
            if math.dist(truth.position, known.position) < weights.teleport_units:
                self._moved = (
                    self._moved[0] + truth.position[0] - known.position[0],
                    self._moved[1] + truth.position[1] - known.position[1],
                )
        self._seen_tic.update(dict.fromkeys(truth.enemy_ids, tic))
        self._before = observation, truth

    def collect(self) -> float:
        """The reward since the last call. Displacement is from there to here in a straight line."""
        total = self._sum + self._weights.per_unit_moved * math.hypot(*self._moved)
        self._sum, self._moved = 0.0, (0.0, 0.0)
        return total
