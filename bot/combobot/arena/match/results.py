"""The result of one match, as it is printed and stored."""

from typing import Literal, Self

from pydantic import BaseModel, Field

from combobot.client.report import Report
from combobot.engine.setup import Setup

FRAGS_EVERY_S = 10
Mode = Literal["real", "lockstep"]


class PlayerResult(BaseModel):
    name: str
    kind: Literal["combobot", "command", "person", "built-in"]
    frags: int = 0  # These come from the host's scoreboard.
    deaths: int | None = None
    forfeit: str | None = None  # This is the reason for it.
    frags_over_time: list[int] = []  # There is one count every FRAGS_EVERY_S.
    report: Report | None = None  # Only our own players give one.
    team: int | None = None
    team_kills: int | None = None


class MatchResult(BaseModel):
    map: str
    minutes: float
    seed: int | None
    mode: Mode
    players: list[PlayerResult]  # The entrants come in their order, then the built-in bots.
    abandoned: bool = Field(default=False, exclude=True)  # A person closed the window early.

    @classmethod
    def of(cls, setup: Setup, mode: Mode, players: list[PlayerResult]) -> Self:
        minutes = setup.rules.minutes
        return cls(map=setup.map, minutes=minutes, seed=setup.seed, mode=mode, players=players)
