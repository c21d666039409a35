"""A UDP relay on loopback that counts, drops and delays packets."""

import random
import select
import socket
import threading
import time
from collections import deque
from contextlib import suppress

from combobot.engine import packets
from harness import wait_until


class Link:
    """Join `port` to reach `host_port`. Loss and delay apply in each direction.

    The guest's packets pass through `alter`.
    """

    def __init__(self, host_port, loss=0.0, delay_s=0.0, alter=bytes):
        self._front, self._back = (socket.socket(type=socket.SOCK_DGRAM) for _ in range(2))
        self._front.bind(("127.0.0.1", 0))
        self._back.bind(("127.0.0.1", 0))
        self.port = self._front.getsockname()[1]
        self.admitted = False
        self.game_packets = 0  # from the host, about one a tic
        self._host = ("127.0.0.1", host_port)
        self._alter = alter
        self._loss, self._delay_s = loss, delay_s
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._forward)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._thread.join()
        self._front.close()
        self._back.close()

    def wait_for_play(self, tics=90):
        wanted = self.game_packets + tics
        wait_until(lambda: self.game_packets >= wanted, "the match to be under way")

    def _forward(self):
        rng, on_the_way, guest = random.Random(0), deque(), None
        while not self._closing.is_set():
            wait_s = max(0, on_the_way[0][0] - time.monotonic()) if on_the_way else 0.1
            for source in select.select([self._front, self._back], [], [], wait_s)[0]:
                packet, sender = source.recvfrom(65536)
                if source is self._front:
                    guest, route, packet = sender, (self._back, self._host), self._alter(packet)
                else:
                    route = (self._front, guest)
                    self.admitted |= packet.startswith(packets.ADMITTED)
                    self.game_packets += packet[0] < 0x20
                if rng.random() >= self._loss:
                    on_the_way.append((time.monotonic() + self._delay_s, packet, *route))
            while on_the_way and on_the_way[0][0] <= time.monotonic():
                _, packet, out, address = on_the_way.popleft()
                with suppress(OSError):
                    out.sendto(packet, address)
