"""An entrant's processes during one match. Our own players and others have one interface."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from combobot.agent.spec import AgentSpec
from combobot.arena.match.command import CLEAN_EXIT, STOP_LIMIT_S, Command, run_command
from combobot.arena.match.person import Person, play_as_person
from combobot.client.messages import JoinRequest
from combobot.client.report import Report
from combobot.client.watchdog import Client
from combobot.engine.names import Address, Identity
from combobot.engine.process.parent import EngineProcess, Tap
from combobot.engine.setup import GameFiles
from combobot.support.errors import EngineLost


@dataclass(frozen=True)
class Entrant:
    # The name may be any text. With None, the name that the entrant joins under is used.
    name: str | None
    plays: AgentSpec | Command | Person
    viewer: Tap | None = None  # Only our own players can be watched.
    colour: int | None = None


class _OurPlayer:
    def __init__(self, request: JoinRequest, viewer: Tap | None) -> None:
        self._client = Client(request, viewer)

    @property
    def report(self) -> Report:
        return self._client.report

    def exit_note(self) -> str | None:
        """Say how its processes ended, once they have."""
        self._client.poll(0.0)
        return str(self._client.failure or "left") if self._client.ended else None

    def close(self) -> bytes:
        """End its processes, and return what they printed."""
        self._client.close()
        return self._client.output


class _OtherPlayer:
    """A command or a person. The function that runs it returns how it ended."""

    report = None

    def __init__(self, target: Callable[..., str], *arguments: object) -> None:
        self._note: str | None = None
        self._process = EngineProcess(target, *arguments)

    def exit_note(self) -> str | None:
        if self._note is None:
            try:
                self._process.wait(0.0)
                self._note = self._process.result
                if self._note not in (None, CLEAN_EXIT, "left"):
                    self._note = f"{self._note}{self._process.last_words()}"
            except EngineLost as error:
                self._note = str(error)
        return self._note

    def close(self) -> bytes:
        self._process.close(timeout_s=2 * STOP_LIMIT_S)
        return self._process.output


RunningEntrant = _OurPlayer | _OtherPlayer


def start_entrant(
    entrant: Entrant, identity: Identity, address: Address, files: GameFiles, timeout_s: float
) -> RunningEntrant:
    if isinstance(entrant.plays, Command):
        return _OtherPlayer(run_command, entrant.plays, address, files, identity, dict(os.environ))
    if isinstance(entrant.plays, Person):
        return _OtherPlayer(
            play_as_person, entrant.plays.window, files, address, identity, timeout_s
        )
    request = JoinRequest(address, identity, files, entrant.plays, timeout_s)
    return _OurPlayer(request, entrant.viewer)
