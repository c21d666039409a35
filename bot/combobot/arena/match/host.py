"""The parent's side of a host."""

import socket
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from combobot.arena.match.overview import Overview
from combobot.engine.files.bots_file import Bot, read_bots
from combobot.engine.network import Network
from combobot.engine.process.parent import EngineProcess
from combobot.engine.scoreboard import Scoreboard
from combobot.engine.setup import SLOTS, Setup
from combobot.engine.witness import Sample
from combobot.support.errors import BadInput, CouldNotConnect, EngineLost

MAX_PLAYERS = SLOTS - 1  # The host spectates from a slot of its own.
STOCK_BOTS = 7
SILENCE_LIMIT_S = 20.0


def check_players(count: int) -> None:
    if not 1 <= count <= MAX_PLAYERS:
        raise BadInput(f"a game holds 1 to {MAX_PLAYERS} players, bots included, not {count}")


def bots_of(
    count: int | None, file: Path | None, players: int, teams: int, usual: int = STOCK_BOTS
) -> int | tuple[Bot, ...]:
    """Choose the built-in bots beside this many players. By default all of a file's that fit."""
    room = max(0, MAX_PLAYERS - players)
    if file is None:
        count = min(usual, room) if count is None else count
        check_players(players + count)
        return count
    listed = read_bots(file, teams)
    if count is not None and count > len(listed):
        raise BadInput(f"--bots asks for {count}, and {file} holds {len(listed)}")
    bots = listed[: room if count is None else count]
    check_players(players + len(bots))
    return bots


def claim_port(port: int = 0) -> int:
    """Check that a UDP port is free, or with 0 find one. A port in use crashes the engine."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        try:
            probe.bind(("", port))
        except OSError as error:
            raise BadInput(f"cannot host on UDP port {port}: {error.strerror}") from None
        return int(probe.getsockname()[1])


class Host(AbstractContextManager["Host"]):
    """Call `poll` until `finished`. `board` is the latest score, and `overview` is filled in."""

    def __init__(
        self,
        setup: Setup,
        guests: int,
        port: int,
        timeout_s: float,
        next_maps: Sequence[str] = (),
        overview: Overview | None = None,
        network: Network | None = None,
    ) -> None:
        """The port must be free: see `claim_port`."""
        check_players(guests + setup.bot_count)
        self._port = port
        self.board = Scoreboard()
        self.final_boards: list[Scoreboard] = []  # There is one for each episode that has ended.
        self._episodes = 1 + len(next_maps)
        self._overview = overview
        self._guests = guests
        self._timeout_s = timeout_s
        self._opened_at = time.monotonic()
        arguments = setup, guests, port, timeout_s, next_maps, overview is not None, network
        self._process = EngineProcess("combobot.engine.hosting:host", *arguments)

    def __exit__(self, *_: object) -> None:
        self._process.close()

    @property
    def started(self) -> bool:
        return self.board.tic > 0 or bool(self.final_boards)

    @property
    def finished(self) -> bool:
        return len(self.final_boards) == self._episodes

    def poll(self, timeout_s: float) -> None:
        for message in self._process.reports(timeout_s):
            if isinstance(message, Scoreboard):
                self.board = message
                if message.final:
                    self.final_boards.append(message)
            elif isinstance(message, Sample) and self._overview is not None:
                self._overview.add(self.board, message)
        if self.started:
            if not self.finished and self._process.silent_s > SILENCE_LIMIT_S:
                why = "a player is dead or frozen"
                raise EngineLost(f"the game stood still for {SILENCE_LIMIT_S:.0f} s: {why}")
        elif time.monotonic() - self._opened_at > self._timeout_s:
            raise CouldNotConnect(
                f"the lobby on port {self._port} did not fill with {self._guests} "
                f"player{'s' * (self._guests != 1)} in {self._timeout_s:g} s"
            )

    def wait_for_guests_to_leave(self) -> None:
        """After the final scoreboard, keep the engine until it ends by itself."""
        with suppress(EngineLost):
            self._process.wait(SILENCE_LIMIT_S)
