"""Each entrant plays through a loopback port of its own.

That is how we know who has joined, which slot is whose whatever they call themselves, and who has
fallen silent when the game freezes. It also lets us tell the others that a dead entrant has left.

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


class Connection:
    """The entrant takes `entrant_side` for the host, and the others take `host_side` for it."""

    def __init__(self, host_port: int, connections: list["Connection"]) -> None:
        self.entrant_side, self.host_side = _loopback_socket(host_port), _loopback_socket(host_port)
        self.address = Address(LOOPBACK, self.entrant_side.getsockname()[1])
        self.admitted = False
        self.slot: int | None = None
        self.heard_at = time.monotonic()
        self._host = (LOOPBACK, host_port)
        self._connections = connections
        self._entrant: tuple[str, int] | None = None
        self._disconnected = False

    def to_host(self) -> None:
        packet, sender = self.entrant_side.recvfrom(_MAX_PACKET)
        if not self._disconnected and (sender == self._entrant or not self.admitted):
            self._entrant, self.heard_at = sender, time.monotonic()
            if packets.is_bare_setup(packet):
                packet += b"\0"  # This keeps the host from giving it a rival's name and team.
            self.host_side.sendto(packet, self._host)

    def to_entrant(self) -> None:
        packet, sender = self.host_side.recvfrom(_MAX_PACKET)
        if self._entrant is None:
            return
        if sender == self._host:
            if packet.startswith(packets.ADMITTED):
                self.admitted = True
            elif packet.startswith(packets.ALL_HERE) and len(packet) > 3:
                self.admitted, self.slot = True, packet[3]
            self.entrant_side.sendto(packet, self._entrant)
        for rival in self._connections:
            if sender == rival._entrant and not rival._disconnected:
                rival.host_side.sendto(packet, self._entrant)

    def disconnect(self) -> None:
        """Tell the host and the rivals that this entrant has left, so that they play on."""
        self._disconnected = True
        rivals = (connection._entrant for connection in self._connections if connection is not self)
        for peer in filter(None, (self._host, *rivals)):
            with suppress(OSError):
                self.host_side.sendto(packets.LEAVE_MATCH, peer)


class Relay:
    def __init__(self, host_port: int, entrants: int) -> None:
        self.connections: list[Connection] = []
        self.connections += [Connection(host_port, self.connections) for _ in range(entrants)]
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._forward, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        for connection in self.connections:
            connection.entrant_side.close()
            connection.host_side.close()

    def _forward(self) -> None:
        with selectors.DefaultSelector() as selector:
            for connection in self.connections:
                selector.register(connection.entrant_side, selectors.EVENT_READ, connection.to_host)
                selector.register(connection.host_side, selectors.EVENT_READ, connection.to_entrant)
            while not self._closing.is_set():
                for key, _ in selector.select(timeout=0.1):
                    with suppress(OSError):  # The other end is not there yet, or is gone.
                        key.data()


def _loopback_socket(host_port: int) -> socket.socket:
    """Bind to any port but the one that the host is about to take."""
    connection = socket.socket(type=socket.SOCK_DGRAM)
    connection.setblocking(False)
    connection.bind((LOOPBACK, 0))
    if connection.getsockname()[1] != host_port:
        return connection
    with connection:
        return _loopback_socket(host_port)
