"""Shaped rewards. The first four are the Combo-Action paper's; it gives no weights."""

import math
from dataclasses import dataclass

from combobot.world.detections import Situation
from combobot.world.observation import Observation

MAX_DAMAGE = 100  # No more counts in one tic, since a telefrag deals a million.


@dataclass(frozen=True)
class RewardWeights:
    new_enemy: float = 0.5
    pickup: float = 0.3
    per_health_lost: float = -0.003
    per_unit_moved: float = 0.002
    frag: float = 0.0
    death: float = 0.0
    per_damage: float = 0.0  # This is for damage that we deal.
    per_shot: float = 0.0
    new_weapon: float = 0.0
    new_after_tics: int = 70  # An enemy who was out of sight for this long is new again.
    teleport_units_per_tic: float = 64.0  # A longer step is a teleport, and earns nothing.


class Rewards:
    """Sums rewards from one `collect` to the next. It is made anew at each death."""

    def __init__(self, weights: RewardWeights) -> None:
        self._weights = weights
        self._seen_tic: dict[int, int] = {}
        self._before: tuple[Observation, Situation] | None = None
        self._sum = 0.0
        self._moved = 0j

    def add(self, reward: float) -> None:
        self._sum += reward

    def observe(self, observation: Observation, now: Situation) -> None:
        weights, tic, status = self._weights, observation.tic, observation.status
        if self._before is not None:
            earlier, before = self._before
            gained = status.health - earlier.status.health
            new = sum(
                tic - self._seen_tic.get(enemy, -math.inf) > weights.new_after_tics
                for enemy in now.enemy_ids
            )
            self._sum += weights.new_enemy * new
            self._sum += weights.pickup * (gained > 0 or now.stock > before.stock)
            self._sum += weights.new_weapon * (sum(status.weapons) > sum(earlier.status.weapons))
            self._sum += weights.per_health_lost * max(0, -gained)
            self._sum += weights.frag * (status.frags - earlier.status.frags)
            self._sum += weights.per_damage * min(status.damage - earlier.status.damage, MAX_DAMAGE)
            self._sum += weights.death * (status.dead and not earlier.status.dead)
            if status.weapon_slot == earlier.status.weapon_slot:
                self._sum += weights.per_shot * (status.ammo < earlier.status.ammo)
            step = complex(*now.position) - complex(*before.position)
            if abs(step) < weights.teleport_units_per_tic * (tic - earlier.tic):
                self._moved += step
        self._seen_tic.update(dict.fromkeys(now.enemy_ids, tic))
        self._before = observation, now

    def collect(self) -> float:
        """Return the reward since the last call. Movement counts in a straight line."""
        total = self._sum + self._weights.per_unit_moved * abs(self._moved)
        self._sum, self._moved = 0.0, 0j
        return total
