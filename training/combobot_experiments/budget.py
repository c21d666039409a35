"""One factor that scales all of an experiment's games."""

import math
from dataclasses import dataclass

from combobot.support.errors import BadInput

LEAST, MOST = 0.001, 1000.0
SHORTEST_MINUTES = 0.03


@dataclass(frozen=True)
class Games:
    count: int
    minutes: float

    def __str__(self) -> str:
        return f"{self.count} game{'s' * (self.count != 1)} of {self.minutes:g} min"


@dataclass(frozen=True)
class Budget:
    factor: float

    def __post_init__(self) -> None:
        if not LEAST <= self.factor <= MOST:
            raise BadInput(f"--budget lies between {LEAST:g} and {MOST:g}, not {self.factor:g}")

    def count(self, usual: int, least: int = 1) -> int:
        return max(least, round(usual * self.factor))

    def games(self, usual: Games, least: int = 1) -> Games:
        """Scale the number of games. Once that is down to `least`, shorten the games instead."""
        count = self.count(usual.count, least)
        if count > least:
            return Games(count, usual.minutes)
        minutes = usual.minutes * min(1.0, usual.count * self.factor / count)
        return Games(count, max(SHORTEST_MINUTES, math.floor(100 * minutes) / 100))
