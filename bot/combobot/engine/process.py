"""The parent's side of a child process that runs an engine.

A failed `init()` segfaults Python and a dead peer blocks it for ever, so every engine runs under
a child that can be lost. It works in an empty folder of its own, where no stale `_vizdoom.ini`,
`bots.cfg` or `doom2.wad` can reach it.
"""

import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from combobot.engine import remains
from combobot.engine.child import EngineStarted, Returned
from combobot.world.errors import BadInput, CombobotError, EngineLost

_ENTRY = "from combobot.engine.child import main; main()"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_PIPE_CLOSED = object()


class ChildCrashed(EngineLost):
    """The child died without a word, as it does when the engine fails to start."""


class EngineProcess:
    """Calls `target`, a "module:function", with `arguments` in a child."""

    def __init__(self, target: str, *arguments: object) -> None:
        self.finished = False
        self.result: Any = None
        self.instance_id = ""
        self._heard_at = time.monotonic()
        self._inbox: queue.SimpleQueue[object] = queue.SimpleQueue()
        try:
            self._scratch = Path(tempfile.mkdtemp(prefix="combobot-"))
        except OSError as error:
            raise BadInput(f"no temporary folder is writable: set TMPDIR ({error})") from None
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `close`)
        path = [str(Path(entry).absolute()) for entry in sys.path]
        self._child = subprocess.Popen(
            [sys.executable, "-c", _ENTRY],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=self._scratch,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": str(Path(__file__).parents[2])},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        assert self._child.stdin is not None
        self._orders = self._child.stdin
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        with suppress(BrokenPipeError):
            self._orders.write(pickle.dumps(path) + pickle.dumps((target, arguments)))
            self._orders.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def silent_s(self) -> float:
        return time.monotonic() - self._heard_at

    def receive(self, timeout_s: float) -> object | None:
        """The child's next report, if one comes in time. Its failure is raised here."""
        try:
            message = self._inbox.get(timeout=timeout_s)
        except queue.Empty:
            return None
        if isinstance(message, CombobotError):
            raise message
        if isinstance(message, Returned):
            self.finished, self.result = True, message.value
            return None
        if message is _PIPE_CLOSED:
            if self.finished:
                return None
            raise ChildCrashed(f"the engine crashed{self._last_words()}")
        return message

    def close(self) -> None:
        """End the child and its engine, and remove their files."""
        with suppress(OSError):
            self._orders.close()
        try:
            self._child.wait(2 * remains.GRACE_S)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()
        self._reader.join(remains.GRACE_S)
        if self.instance_id:
            remains.dismiss(self.instance_id)
        self._log.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _read(self) -> None:
        assert self._child.stdout is not None
        with self._child.stdout as reports, suppress(EOFError, pickle.UnpicklingError):
            while True:
                message = pickle.load(reports)
                self._heard_at = time.monotonic()
                if isinstance(message, EngineStarted):
                    self.instance_id = message.instance_id
                self._inbox.put(message)
        self._inbox.put(_PIPE_CLOSED)

    def _last_words(self) -> str:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 400))
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return f" after saying {lines[-1].strip()!r}" if lines else ""
