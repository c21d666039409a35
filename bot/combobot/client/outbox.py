"""The child's messages to the parent, sent from a thread so that no tick waits for the pipe."""

import queue
import threading
from typing import Self

from combobot.engine import child

MOST_WAITING = 70


class Outbox:
    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._deliver, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._waiting.put(None)
        self._thread.join()

    def send(self, message: object) -> None:
        self._waiting.put(message)

    def offer(self, message: object) -> None:
        """It is dropped if the parent is behind."""
        if self._waiting.qsize() < MOST_WAITING:
            self.send(message)

    def _deliver(self) -> None:
        while (message := self._waiting.get()) is not None:
            child.report(message)
