"""The parent's side of a person's window, in a match of our own or in someone else's game."""

import time
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

from combobot.client.diagnosis import FILES_ADVICE
from combobot.client.watchdog import LOBBY_COMPLETE, SILENCE_LIMIT_S
from combobot.engine.names import Address, Identity
from combobot.engine.process.parent import EngineProcess
from combobot.engine.scoreboard import Scoreboard
from combobot.engine.setup import GameFiles
from combobot.engine.window import Window
from combobot.support.errors import CouldNotConnect, EngineLost


@dataclass(frozen=True)
class Person:
    """Someone at this machine's keyboard. When they leave a match of ours, it is over."""

    window: Window = field(default_factory=Window)


def play_as_person(*arguments: Any) -> str:
    """Only the child imports the engine's library."""
    from combobot.engine import human

    return human.play(*arguments)


class Visit(AbstractContextManager["Visit"]):
    """A person in someone else's game. Call `poll` until `ended`. `board` is the latest score."""

    def __init__(
        self,
        window: Window,
        files: GameFiles,
        address: Address,
        identity: Identity,
        timeout_s: float,
    ) -> None:
        self.board = Scoreboard()
        self._address, self._timeout_s = address, timeout_s
        self._opened_at = time.monotonic()
        self._process = EngineProcess(
            play_as_person, window, files, address.resolved(), identity, timeout_s
        )

    def __exit__(self, *_: object) -> None:
        self._process.close()

    @property
    def ended(self) -> bool:
        return self._process.finished

    def poll(self, timeout_s: float) -> None:
        try:
            for message in self._process.reports(timeout_s):
                if isinstance(message, Scoreboard):
                    self.board = message
        except EngineLost as error:
            if not self.board.scores and any(map(self._process.has_said, LOBBY_COMPLETE)):
                raise EngineLost(f"{FILES_ADVICE} (after the lobby, {error})") from None
            raise
        if self.ended:
            return
        if not self.board.scores:
            if time.monotonic() - self._opened_at > self._timeout_s:
                raise CouldNotConnect(
                    f"could not join {self._address} in {self._timeout_s:g} s: no host is there, "
                    "its lobby did not fill, or its match is already running"
                )
        elif self._process.silent_s > SILENCE_LIMIT_S:
            raise EngineLost(
                f"the game at {self._address} stood still for {SILENCE_LIMIT_S:.0f} s: "
                "the host or a rival is dead or frozen"
            )
