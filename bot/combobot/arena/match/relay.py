"""Each entrant plays through a loopback port of its own.

That is how we know who has joined, which slot is whose whatever they call themselves, and who has
fallen silent when the game freezes. It also lets us take leave on behalf of a dead entrant.

Entrants also send to each other, and that is relayed too. The engine's other way, in which the host
passes everything on (`-netmode 1`), often puts a guest out of sync when another looks up or down.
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
    """One entrant's connection. It knows the host as `front`, and all others know it as `back`."""

    def __init__(self, host_port: int, lines: list["Line"]) -> None:
        self.front, self.back = _loopback_socket(host_port), _loopback_socket(host_port)
        self.address = Address(LOOPBACK, self.front.getsockname()[1])
        self.admitted = False
        self.slot: int | None = None
        self.heard_at = time.monotonic()
        self._host = (LOOPBACK, host_port)
        self._lines = lines
        self._entrant: tuple[str, int] | None = None
        self._cut = False

    def to_host(self) -> None:
        packet, sender = self.front.recvfrom(_MAX_PACKET)
        if not self._cut and (sender == self._entrant or not self.admitted):
            self._entrant, self.heard_at = sender, time.monotonic()
            self.back.sendto(packet, self._host)

    def to_entrant(self) -> None:
        packet, sender = self.back.recvfrom(_MAX_PACKET)
        if self._entrant is None:
            return
        if sender == self._host:
            if packet.startswith(packets.ADMITTED):
                self.admitted = True
            elif packet.startswith(packets.ALL_HERE) and len(packet) > 3:
                self.admitted, self.slot = True, packet[3]
            self.front.sendto(packet, self._entrant)
        for rival in self._lines:
            if sender == rival._entrant and not rival._cut:
                rival.back.sendto(packet, self._entrant)

    def cut(self) -> None:
        """Tell the host and the rivals that this entrant has left, so that they play on."""
        self._cut = True
        rivals = (line._entrant for line in self._lines if line is not self)
        for peer in filter(None, (self._host, *rivals)):
            with suppress(OSError):
                self.back.sendto(packets.LEAVE_MATCH, peer)


class Relay:
    def __init__(self, host_port: int, entrants: int) -> None:
        self.lines: list[Line] = []
        self.lines += [Line(host_port, self.lines) for _ in range(entrants)]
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
