"""The parent's side of a person's window, in a match of our own or in someone else's game."""

import time

from combobot.client.diagnosis import FILES_ADVICE, not_joined, stood_still
from combobot.client.watchdog import LOBBY_COMPLETE, SILENCE_LIMIT_S
from combobot.engine.names import Address, Identity
from combobot.engine.process.parent import EngineProcess
from combobot.engine.scoreboard import Scoreboard
from combobot.engine.setup import GameFiles
from combobot.engine.window import Window
from combobot.support.errors import EngineLost

PLAY_AS_PERSON = "combobot.engine.human:play"


class Visit(EngineProcess):
    """A person in someone else's game. Call `poll` until `finished`. `board` is the score."""

    def __init__(
        self, window: Window, files: GameFiles, host: Address, identity: Identity, timeout_s: float
    ) -> None:
        self.board = Scoreboard()
        self._host, self._timeout_s = host, timeout_s
        self._opened_at = time.monotonic()
        super().__init__(PLAY_AS_PERSON, window, files, host.resolved(), identity, timeout_s)

    def poll(self, timeout_s: float) -> None:
        try:
            for message in self.reports(timeout_s):
                if isinstance(message, Scoreboard):
                    self.board = message
        except EngineLost as error:
            if not self.board.scores and self.log.has_said(*LOBBY_COMPLETE):
                raise EngineLost(f"{FILES_ADVICE} (after the lobby, {error})") from None
            raise
        if self.finished:
            return
        if not self.board.scores:
            if time.monotonic() - self._opened_at > self._timeout_s:
                raise not_joined(self._host, self._timeout_s)
        elif self.silent_s > SILENCE_LIMIT_S:
            raise stood_still(self._host, SILENCE_LIMIT_S)
