"""The parent's side of a joined player: it notices every way in which the child can be lost."""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

from combobot.client import diagnosis
from combobot.client.messages import Connecting, EpisodeOver, JoinRequest, Notice
from combobot.client.report import Ending, Report
from combobot.engine.process.parent import EngineProcess, Tap
from combobot.support.errors import CombobotError, CouldNotConnect, EngineLost, OutOfSync

log = logging.getLogger(__name__)

LOAD_LIMIT_S = 120.0
SILENCE_LIMIT_S = 10.0  # We wait out a shorter pause of the host.
CRASH_CHECK_S = 3.0
_PLAY = "combobot.client.loop:play"

# The engine prints these when a lobby turns it away, and when a lobby is complete.
_TURNED_AWAY = ("host cancelled the game", "game is full")
LOBBY_COMPLETE = ("Exchanging game information", "Found ")


class Client:
    """Call `poll` until `ended`. `report` always holds the results so far."""

    def __init__(self, request: JoinRequest, viewer: Tap | None = None) -> None:
        self.report = Report(request.identity.name)
        self.earlier_episodes: list[Report] = []  # The caller may take these away.
        self.failure: CombobotError | None = None
        self.joined = False
        self._request = request
        self._out_of_sync = False
        self._connecting_since: float | None = None
        self._start = partial(EngineProcess, _PLAY, request, viewer is not None, tap=viewer)
        self._process = self._start()

    def close(self) -> None:
        self._process.close()
        if not self.ended:
            with suppress(CombobotError):  # Take in what the child said while it was leaving.
                for message in self._process.reports(0.0):
                    self._handle(message)
            self._end("interrupted", None)

    @property
    def ended(self) -> bool:
        return self.report.ended != "playing"

    @property
    def loaded(self) -> bool:
        return self._connecting_since is not None

    def poll(self, timeout_s: float) -> None:
        """Take in the child's news. Bad input, which it may find in a model, is raised."""
        if self.ended:
            return
        try:
            for message in self._process.reports(timeout_s):
                self._handle(message)
        except CouldNotConnect as error:
            self._end("no_connection", error)
        except EngineLost as error:
            if not self.joined and self._process.log.has_said(*_TURNED_AWAY):
                log.info(
                    "the lobby at %s closed or is full: waiting for the next", self._request.address
                )
                self._process.close()
                self._process = self._start()
                self._check_progress()
                return
            if not self.joined and self._process.log.has_said(*LOBBY_COMPLETE):
                error = EngineLost(f"{diagnosis.FILES_ADVICE} (after the lobby, {error})")
            elif "Could not find map" in str(error):  # The host has changed its map.
                error = EngineLost(f"{diagnosis.FILES_ADVICE} ({error})")
            elif not self.joined:
                doing = f"joining {self._request.address}" if self.loaded else "loading the models"
                error = EngineLost(f"while {doing}, {error}")
            self._end("engine_lost", error)
        else:
            self._check_progress()

    def _handle(self, message: object) -> None:
        if isinstance(message, Connecting):
            self._connecting_since = self._connecting_since or time.monotonic()
            self.report = replace(self.report, provider=message.provider)
        elif isinstance(message, Notice):
            log.warning("%s: %s", self._request.identity.name, message.text)
        elif isinstance(message, EpisodeOver):
            over = message.report
            self.earlier_episodes.append(over)
            self._out_of_sync |= over.out_of_sync
            self.report = Report(over.name, provider=over.provider, episode=over.episode + 1)
        elif isinstance(message, Report):
            self.report, self.joined = message, True

    def _check_progress(self) -> None:
        address, timeout_s = self._request.address, self._request.timeout_s
        if self._process.finished:
            self.report = self._process.result
            if self.report.ended == "host_lost":
                self.failure = EngineLost(f"the host at {address} left before the match was over")
            elif self.report.out_of_sync or self._out_of_sync:
                self.failure = OutOfSync("the match was played out of sync: see the warning above")
        elif self.joined:
            if self._process.silent_s > CRASH_CHECK_S and not self._process.engine_lives():
                # The library does not notice a crash that leaves its message queue locked.
                self._end("engine_lost", EngineLost("the engine crashed"))
            elif self._process.silent_s > SILENCE_LIMIT_S:
                self._end("host_lost", diagnosis.stood_still(address, SILENCE_LIMIT_S))
        elif self._connecting_since is None:
            if self._process.silent_s > LOAD_LIMIT_S:
                self._end("engine_lost", EngineLost(f"loading took over {LOAD_LIMIT_S:.0f} s"))
        elif (waited_s := time.monotonic() - self._connecting_since) > timeout_s:
            starting = self._process.log.has_said(*LOBBY_COMPLETE)
            if starting and waited_s < timeout_s + SILENCE_LIMIT_S:
                return  # Leaving now would take a player from a match that is about to begin.
            self._end("no_connection", diagnosis.not_joined(address, timeout_s))

    def _end(self, ending: Ending, failure: CombobotError | None) -> None:
        self.report, self.failure = replace(self.report, ended=ending), failure
