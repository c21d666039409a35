"""Each entrant reaches the host through a loopback port of its own.

That is how we know who has joined, which slot is whose whatever they call themselves, and who has
fallen silent when the game freezes. It also lets us take leave on behalf of a dead entrant.
"""

import selectors
import socket
import threading
import time
from contextlib import suppress
from typing import Self

from combobot.engine import packets
from combobot.engine.names import Address

LOOPBACK = "127.0.0.1"
_MAX_PACKET = 65536


class Line:
    """One entrant's connection."""

    def __init__(self, host_port: int) -> None:
        self.front, self.back = _loopback_socket(host_port), _loopback_socket(host_port)
        self.back.connect((LOOPBACK, host_port))
        self.address = Address(LOOPBACK, self.front.getsockname()[1])
        self.admitted = False
        self.slot: int | None = None
        self.heard_at = time.monotonic()
        self._entrant: tuple[str, int] | None = None
        self._cut = False

    def to_host(self) -> None:
        packet, sender = self.front.recvfrom(_MAX_PACKET)
        if not self._cut and (sender == self._entrant or not self.admitted):
            self._entrant, self.heard_at = sender, time.monotonic()
            self.back.send(packet)

    def to_entrant(self) -> None:
        packet = self.back.recv(_MAX_PACKET)
        if packet.startswith(packets.ADMITTED):
            self.admitted = True
        elif packet.startswith(packets.ALL_HERE) and len(packet) > 3:
            self.admitted, self.slot = True, packet[3]
        if self._entrant is not None:
            self.front.sendto(packet, self._entrant)

    def cut(self) -> None:
        """Tell the host that this entrant has left, so that the others play on."""
        self._cut = True
        with suppress(OSError):
            self.back.send(packets.LEAVE_MATCH)


class Relay:
    def __init__(self, host_port: int, entrants: int) -> None:
        self.lines = [Line(host_port) for _ in range(entrants)]
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._forward, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        for line in self.lines:
            line.front.close()
            line.back.close()

    def _forward(self) -> None:
        with selectors.DefaultSelector() as selector:
            for line in self.lines:
                selector.register(line.front, selectors.EVENT_READ, line.to_host)
                selector.register(line.back, selectors.EVENT_READ, line.to_entrant)
            while not self._closing.is_set():
                for key, _ in selector.select(timeout=0.1):
                    with suppress(OSError):  # the other end is not there yet, or no more
                        key.data()


def _loopback_socket(host_port: int) -> socket.socket:
    """On any port but the one that the host is about to take."""
    line = socket.socket(type=socket.SOCK_DGRAM)
    line.setblocking(False)
    line.bind((LOOPBACK, 0))
    if line.getsockname()[1] != host_port:
        return line
    with line:
        return _loopback_socket(host_port)
