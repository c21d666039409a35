"""The result of one match, as it is printed and stored."""

from typing import Literal

from pydantic import BaseModel

from combobot.client.report import Report

FRAGS_EVERY_S = 10


class PlayerResult(BaseModel):
    name: str
    kind: Literal["combobot", "command", "person", "built-in"]
    frags: int = 0  # from the host's scoreboard
    deaths: int | None = None
    forfeit: str | None = None  # the reason
    frags_over_time: list[int] = []  # at the end of every FRAGS_EVERY_S
    report: Report | None = None  # our own players' account


class MatchResult(BaseModel):
    map: str
    minutes: float
    seed: int | None
    mode: Literal["real", "lockstep"]
    players: list[PlayerResult]  # the entrants in their order, then the built-in bots
