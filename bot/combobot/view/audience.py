"""Serving the outlets during a match, from a thread that the player never waits for."""

import logging
import os
import queue
import sys
import threading
from concurrent.futures import Future
from typing import Self

from combobot.view.moment import Moment, Opening
from combobot.view.outlets import Outlets, Wishes
from combobot.world.errors import CheckFailed

log = logging.getLogger(__name__)

MOST_WAITING = 175  # more are dropped
# With more than so many waiting, nothing is drawn.
LIVE_WAITING = 3
VIDEO_WAITING = 50
NICENESS = 10


class Audience:
    def __init__(self, wishes: Wishes) -> None:
        self._wishes = wishes
        self._waiting: queue.SimpleQueue[Opening | Moment | None] = queue.SimpleQueue()
        self._opened: Future[None] = Future()
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._opened.result()
        return self

    def __exit__(self, raised: type | None, *_: object) -> None:
        self._waiting.put(None)
        self._thread.join()
        if self._failure is not None and raised is None:
            raise CheckFailed(f"the video, window or recording is incomplete: {self._failure}")

    def hear(self, message: object) -> bool:
        """Says whether the message was for us. It never blocks."""
        if not isinstance(message, Opening | Moment):
            return False
        if self._failure is None and self._waiting.qsize() < MOST_WAITING:
            self._waiting.put(message)
        return True

    def _serve(self) -> None:
        if sys.platform == "linux":  # where a thread has its own priority
            os.nice(NICENESS)
        most = LIVE_WAITING if self._wishes.watch else VIDEO_WAITING
        try:
            with Outlets(self._wishes) as outlets:
                self._opened.set_result(None)
                while (message := self._waiting.get()) is not None:
                    outlets.add(message, hurried=self._waiting.qsize() > most)
        except Exception as error:  # a full disk must not cost the match
            if not self._opened.done():
                self._opened.set_exception(error)
            else:
                self._failure = error
                log.warning("playing on without the video, window or recording: %s", error)
