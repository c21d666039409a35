"""An entrant's processes during one match, ours and other people's behind one face."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from combobot.agent.spec import AgentSpec
from combobot.arena.match.command import STOP_LIMIT_S, Command, run_command
from combobot.client.entry import Entry
from combobot.client.report import Report
from combobot.client.watchdog import Client
from combobot.engine.names import Address
from combobot.engine.process.parent import EngineProcess, Tap
from combobot.engine.setup import GameFiles
from combobot.support.errors import EngineLost


@dataclass(frozen=True)
class Person:
    """At this machine's keyboard. When they leave, the match is over."""


@dataclass(frozen=True)
class Entrant:
    name: str | None  # any text; None keeps the name under which it joins
    plays: AgentSpec | Command | Person
    audience: Tap | None = None  # of a `AgentSpec`


class Seat(Protocol):
    @property
    def report(self) -> Report | None: ...

    def exit_note(self) -> str | None:
        """How its processes ended, once they have."""

    def close(self) -> None: ...


class OurSeat:
    def __init__(self, entry: Entry, audience: Tap | None) -> None:
        self._client = Client(entry, audience)

    @property
    def report(self) -> Report:
        return self._client.report

    def exit_note(self) -> str | None:
        self._client.poll(0.0)
        return str(self._client.failure or "left") if self._client.ended else None

    def close(self) -> None:
        self._client.close()


class OtherSeat:
    """Its child returns how it ended."""

    report = None

    def __init__(self, target: Callable[..., str], *arguments: object) -> None:
        self._note: str | None = None
        self._process = EngineProcess(target, *arguments)

    def exit_note(self) -> str | None:
        if self._note is None:
            try:
                self._process.wait(0.0)
                self._note = self._process.result
            except EngineLost as error:
                self._note = str(error)
        return self._note

    def close(self) -> None:
        self._process.close(patience_s=2 * STOP_LIMIT_S)


def _play_as_person(files: GameFiles, address: Address, name: str, timeout_s: float) -> str:
    """Only the child imports the engine's library."""
    from combobot.engine import human

    return human.play(files, address, name, timeout_s)


def take_seat(
    entrant: Entrant, engine_name: str, address: Address, files: GameFiles, timeout_s: float
) -> Seat:
    if isinstance(entrant.plays, Command):
        arguments = entrant.plays, address, files, engine_name, dict(os.environ)
        return OtherSeat(run_command, *arguments)
    if isinstance(entrant.plays, Person):
        return OtherSeat(_play_as_person, files, address, engine_name, timeout_s)
    return OurSeat(Entry(address, engine_name, files, entrant.plays, timeout_s), entrant.audience)
