"""Who moves when, in a lockstep game of several players.

A guest's engine that has the host's move before its own is made believes that it is late. It then
makes a move by itself, and its player loses a tic: up to a third of them. An engine that waits for
a move also keeps a core busy. So all wait here until everyone is ready, and the host moves last.
"""

import socket
import struct
import time
from dataclasses import dataclass

from combobot.engine.names import LOOPBACK
from combobot.engine.network import Network, private_network

PATIENCE_S = 0.25  # A guest that has lost a tic is silent in it, so the host waits only this long.
GONE_TICS = 8  # A guest that has been silent for this many tics has left.
HEAD_START_S = 0.001  # This lets the last guest's move get through its engine.

_MESSAGE = struct.Struct("!IB")  # A message is a tic and one of the two steps below.
_READY, _MOVING = range(2)


@dataclass(frozen=True)
class Lobby:
    """Where the players of a shared lockstep game meet. The game waits for the slowest."""

    port: int
    turn_port: int
    guests: int
    timeout_s: float = 60.0
    network: Network | None = None  # The engines' own. The turns are taken on the loopback.

    @property
    def badge(self) -> str:
        """Our guests' names end with this, so that a host on an open network knows them."""
        return "" if self.network else f"#{self.turn_port}"

    @classmethod
    def on_free_ports(cls, guests: int) -> "Lobby":
        with _bound(0) as first, _bound(0) as second:
            ports = first.getsockname()[1], second.getsockname()[1]
        return cls(*ports, guests, network=private_network()[0])


def _bound(port: int) -> socket.socket:
    new = socket.socket(type=socket.SOCK_DGRAM)
    new.bind((LOOPBACK, port))
    return new


class GuestsTurn:
    def __init__(self, port: int) -> None:
        self._host = LOOPBACK, port
        self._socket = _bound(0)

    def wait(self, tic: int) -> None:
        """Return when we may answer this tic."""
        self._socket.sendto(_MESSAGE.pack(tic, _READY), self._host)
        while _MESSAGE.unpack(self._socket.recv(_MESSAGE.size))[0] < tic:
            pass
        self._socket.sendto(_MESSAGE.pack(tic, _MOVING), self._host)

    def close(self) -> None:
        self._socket.close()


class HostsTurn:
    def __init__(self, port: int, guests: int) -> None:
        self._guests = guests
        self._heard: dict[tuple[str, int], tuple[int, ...]] = {}  # Each guest's last message.
        self._socket = _bound(port)

    def wait(self, tic: int) -> None:
        while len(self._heard) < self._guests:
            self._listen()
        self._socket.settimeout(PATIENCE_S)
        all_ready = self._hear_all(tic, _READY)
        for guest in self._heard:
            self._socket.sendto(_MESSAGE.pack(tic, _MOVING), guest)
        if all_ready:
            self._hear_all(tic, _MOVING)
        time.sleep(HEAD_START_S)

    def close(self) -> None:
        self._socket.close()

    def _hear_all(self, tic: int, step: int) -> bool:
        try:
            while any((tic - GONE_TICS,) < last < (tic, step) for last in self._heard.values()):
                self._listen()
        except (TimeoutError, ConnectionResetError):  # Windows raises this for a guest who left.
            return False
        return True

    def _listen(self) -> None:
        message, guest = self._socket.recvfrom(_MESSAGE.size)
        self._heard[guest] = _MESSAGE.unpack(message)
