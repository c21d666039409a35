"""Each entrant plays through a loopback port of its own.

That is how we know who has joined, which slot is whose whatever they call themselves, and who has
fallen silent when the game freezes. It also lets us tell the others that a dead entrant has left.

Entrants also send to each other, and that is relayed too. The engine's other way, in which the host
passes everything on (`-netmode 1`), often puts a guest out of sync when another looks up or down.

The host and our own players are in a private network where the system allows one. Other entrants
stay in the machine's, so the relay has sockets in both.
"""

import selectors
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Self

from combobot.engine import packets
from combobot.engine.names import LOOPBACK, Address
from combobot.engine.network import private_network

_MAX_PACKET = 65536


class Connection:
    """The entrant takes `entrant_side` for the host, and the others take a stand-in for it.

    `stand_ins` are keyed by whether they are in the host's network, and have one port number.
    """

    def __init__(
        self,
        relay: "Relay",
        beside_host: bool,
        entrant_side: socket.socket,
        stand_ins: dict[bool, socket.socket],
    ) -> None:
        self.entrant_side, self.stand_ins = entrant_side, stand_ins
        network = relay.network if beside_host else None
        self.address = Address(LOOPBACK, entrant_side.getsockname()[1], network)
        self.admitted = False
        self.turned_away = False
        self.slot: int | None = None
        self.heard_at = time.monotonic()
        self._relay = relay
        self._beside_host = beside_host
        self._entrant: tuple[str, int] | None = None
        self._knock = b""  # This is its latest packet.
        self._disconnected = False

    def to_host(self) -> None:
        packet, sender = self.entrant_side.recvfrom(_MAX_PACKET)
        if not self._disconnected and (sender == self._entrant or not self.admitted):
            self._entrant, self.heard_at = sender, time.monotonic()
            if packets.is_bare_setup(packet):
                packet += b"\0"  # This keeps the host from giving it a rival's name and team.
            self._knock = packet
            if self.admitted:
                self.stand_ins[True].sendto(packet, self._relay.host)
            else:
                self._relay.admit_next()

    @property
    def knocked(self) -> bool:
        return self._entrant is not None

    def ask_for_a_seat(self) -> None:
        if self.knocked:
            self.stand_ins[True].sendto(self._knock, self._relay.host)

    def to_entrant(self, beside_host: bool) -> None:
        packet, sender = self.stand_ins[beside_host].recvfrom(_MAX_PACKET)
        if self._entrant is None:
            return
        if beside_host and sender == self._relay.host:
            if packet.startswith(packets.ADMITTED) and not self.admitted:
                self.admitted = True
                self._relay.admit_next()
            elif packet.startswith(packets.ALL_HERE) and len(packet) > 3:
                self.admitted, self.slot = True, packet[3]
            elif packet.startswith(packets.LOBBY_FULL):
                self.turned_away = True
            self.entrant_side.sendto(packet, self._entrant)
        for rival in self._relay.connections:
            sent_it = (sender, beside_host) == (rival._entrant, rival._beside_host)
            if sent_it and not rival._disconnected:
                rival.stand_ins[self._beside_host].sendto(packet, self._entrant)

    def disconnect(self) -> None:
        """Tell the host and the rivals that this entrant has left, so that they play on."""
        self._disconnected = True
        rivals = (one for one in self._relay.connections if one is not self)
        peers = [(True, self._relay.host), *((one._beside_host, one._entrant) for one in rivals)]
        for beside_host, peer in peers:
            if peer is not None:
                with suppress(OSError):
                    self.stand_ins[beside_host].sendto(packets.LEAVE_MATCH, peer)


class Relay:
    def __init__(self, host_port: int, private: Sequence[bool]) -> None:
        """`private` says of each entrant whether its engine can start in the private network."""
        self.host = LOOPBACK, host_port
        self.network, self._private_sockets = private_network(len(private) + sum(private))
        self._sockets = ExitStack()
        self._ports = {host_port}
        self.connections = [self._connection(one or self.network is None) for one in private]
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._forward, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        self._sockets.close()

    def admit_next(self) -> None:
        """Entrants reach the host one after another, so that their slots are in their order."""
        for connection in self.connections:
            if not connection.admitted:
                connection.ask_for_a_seat()
                return

    def _connection(self, beside_host: bool) -> Connection:
        entrant_side, stand_in = self._public_socket(), self._public_socket()
        if self.network is None:
            return Connection(self, True, entrant_side, {True: stand_in})
        if beside_host:
            with entrant_side as public:
                entrant_side = self._private_twin(public)
        stand_ins = {True: self._private_twin(stand_in), False: stand_in}
        return Connection(self, beside_host, entrant_side, stand_ins)

    def _public_socket(self) -> socket.socket:
        """Bind to a port that is free in both networks, and that the host is not about to take."""
        while True:
            public = self._bound(socket.socket(type=socket.SOCK_DGRAM), 0)
            if (port := public.getsockname()[1]) not in self._ports:
                self._ports.add(port)
                return public
            public.close()

    def _private_twin(self, public: socket.socket) -> socket.socket:
        return self._bound(self._private_sockets.pop(), public.getsockname()[1])

    def _bound(self, new: socket.socket, port: int) -> socket.socket:
        self._sockets.enter_context(new)
        new.setblocking(False)
        new.bind((LOOPBACK, port))
        return new

    def _forward(self) -> None:
        with selectors.DefaultSelector() as selector:
            for connection in self.connections:
                selector.register(connection.entrant_side, selectors.EVENT_READ, connection.to_host)
                for beside_host, stand_in in connection.stand_ins.items():
                    handler = partial(connection.to_entrant, beside_host)
                    selector.register(stand_in, selectors.EVENT_READ, handler)
            while not self._closing.is_set():
                for key, _ in selector.select(timeout=0.1):
                    with suppress(OSError):  # The other end is not there yet, or is gone.
                        key.data()
