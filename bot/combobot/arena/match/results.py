"""The result of one match, as it is printed and stored."""

from typing import Literal

from pydantic import BaseModel, Field

from combobot.client.report import Report

FRAGS_EVERY_S = 10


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
    mode: Literal["real", "lockstep"]
    players: list[PlayerResult]  # The entrants come in their order, then the built-in bots.
    abandoned: bool = Field(default=False, exclude=True)  # A person closed the window early.
