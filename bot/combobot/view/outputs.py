"""Writing the recording, the video and the window, on a thread that no player waits for."""

import logging
import os
import queue
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

from combobot.support.errors import BadInput, CheckFailed
from combobot.support.extras import require_display, require_extra
from combobot.support.files import creating
from combobot.view import overlay
from combobot.view.recording import Recorder
from combobot.view.snapshot import Header, Snapshot
from combobot.world.observation import Frame

log = logging.getLogger(__name__)

MOST_WAITING = 175  # Further tics are dropped while this many wait.
# While more than this many tics wait, they are recorded and not drawn.
LIVE_WAITING = 3
VIDEO_WAITING = 50
NICENESS = 10
# FFmpeg hands over a fragment in pieces. They gather in a buffer and reach the file in one write,
# since a kill between two pieces would leave half a picture.
VIDEO_BUFFER_BYTES = 2**23


class Outputs(ExitStack):
    """The files' names are taken at once. A match that never starts leaves no file."""

    def __init__(
        self, video: Path | None = None, record: Path | None = None, watch: bool = False
    ) -> None:
        if video:
            require_extra("video")
        if watch:
            require_display("--watch")
        if video and record and video.resolve() == record.resolve():
            raise BadInput(f"--video and --record both name {video}")
        super().__init__()
        self._screens: list[Callable[[Frame, int], None]] = []  # Each shows a tic's picture.
        self._recorder: Recorder | None = None
        self._header: Header | None = None
        self._before: Snapshot | None = None
        with ExitStack() as opened:
            self._record_file = opened.enter_context(creating(record)) if record else None
            self._video_file = (
                opened.enter_context(creating(video, VIDEO_BUFFER_BYTES)) if video else None
            )
            if watch:
                from combobot.view.window import Window

                self._screens.append(opened.enter_context(closing(Window())).show)
            self.push(opened.pop_all())

    def add(self, message: Header | Snapshot, hurried: bool = False) -> None:
        """When `hurried`, the tic is recorded but not drawn."""
        if isinstance(message, Header):
            self._header = message
            return
        if self._before is None:
            self._start_files()
        if self._recorder is not None:
            self._recorder.add(message)
        if self._screens and not hurried and not overlay.is_glance(self._before, message):
            picture = overlay.draw(message)
            for show in self._screens:
                show(picture, message.observation.tic)
        self._before = message

    def _start_files(self) -> None:
        if self._record_file:
            assert self._header is not None
            self._recorder = Recorder(self._record_file, self._header)
        if self._video_file:
            from combobot.view.video import Video

            self._screens.append(self.enter_context(closing(Video(self._video_file))).show)


class BackgroundOutputs:
    def __init__(
        self, video: Path | None = None, record: Path | None = None, watch: bool = False
    ) -> None:
        self._waiting: queue.SimpleQueue[Header | Snapshot | None] = queue.SimpleQueue()
        self._opened: Future[None] = Future()
        self._failure: Exception | None = None
        self._thread = threading.Thread(
            target=self._serve, args=(video, record, watch), daemon=True
        )

    def __enter__(self) -> Self:
        self._thread.start()
        self._opened.result()
        return self

    def __exit__(self, raised: type | None, *_: object) -> None:
        self._waiting.put(None)
        self._thread.join()
        if self._failure is not None and raised is None:
            raise CheckFailed(f"the video, window or recording is incomplete: {self._failure}")

    def offer(self, message: object) -> bool:
        """Queue the message if it is for us, and say whether it was. This never blocks."""
        if not isinstance(message, Header | Snapshot):
            return False
        if self._failure is None and self._waiting.qsize() < MOST_WAITING:
            self._waiting.put(message)
        return True

    def _serve(self, video: Path | None, record: Path | None, watch: bool) -> None:
        if sys.platform == "linux":  # Only there does a thread have its own priority.
            os.nice(NICENESS)
        most = LIVE_WAITING if watch else VIDEO_WAITING
        try:
            with Outputs(video, record, watch) as outputs:
                self._opened.set_result(None)
                while (message := self._waiting.get()) is not None:
                    outputs.add(message, hurried=self._waiting.qsize() > most)
        except Exception as error:  # A full disk must not cost the match.
            if not self._opened.done():
                self._opened.set_exception(error)
            else:
                self._failure = error
                log.warning("playing on without the video, window or recording: %s", error)
