"""An entrant's processes during one match. Our own players and others have one interface."""

import os
from dataclasses import dataclass

from combobot.agent.spec import AgentSpec
from combobot.arena.match.command import CLEAN_EXIT, STOP_LIMIT_S, Command, run_command
from combobot.arena.match.person import PLAY_AS_PERSON
from combobot.client.messages import JoinRequest
from combobot.client.watchdog import Client
from combobot.engine.names import Address, Identity
from combobot.engine.process.parent import EngineProcess, Tap
from combobot.engine.setup import GameFiles
from combobot.engine.window import Window
from combobot.support.errors import EngineLost


@dataclass(frozen=True)
class Entrant:
    # The name may be any text. With None, the name that the entrant joins under is used.
    name: str | None
    plays: AgentSpec | Command | Window  # A person has a window, and leaving it ends the match.
    viewer: Tap | None = None  # Only our own players can be watched.
    colour: int | None = None


class _OurPlayer(Client):
    def exit_note(self) -> str | None:
        """Say how its processes ended, once they have."""
        self.poll(0.0)
        return str(self.failure or "left") if self.ended else None

    def stop(self) -> bytes:
        """End its processes, and return what they printed."""
        self.close()
        return self._process.log.tail()


class _OtherPlayer(EngineProcess):
    """A command or a person. The function that runs it returns how it ended."""

    report = None
    _note: str | None = None

    def exit_note(self) -> str | None:
        if self._note is None:
            try:
                self.wait(0.0)
                self._note = self.result
                if self._note not in (None, CLEAN_EXIT, "left"):
                    self._note = f"{self._note}{self.log.last_words()}"
            except EngineLost as error:
                self._note = str(error)
        return self._note

    def stop(self) -> bytes:
        self.close(timeout_s=2 * STOP_LIMIT_S)
        return self.log.tail()


RunningEntrant = _OurPlayer | _OtherPlayer


def start_entrant(
    entrant: Entrant, identity: Identity, address: Address, files: GameFiles, timeout_s: float
) -> RunningEntrant:
    if isinstance(entrant.plays, Command):
        return _OtherPlayer(run_command, entrant.plays, address, files, identity, dict(os.environ))
    if isinstance(entrant.plays, Window):
        return _OtherPlayer(PLAY_AS_PERSON, entrant.plays, files, address, identity, timeout_s)
    request = JoinRequest(address, identity, files, entrant.plays, timeout_s)
    return _OurPlayer(request, entrant.viewer)
