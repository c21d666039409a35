"""The parent's side of a child process that runs an engine.

A failed `init()` may segfault Python and a dead peer blocks it for ever, so every engine runs under
a child that can be lost. It works in an empty folder of its own, where no stale `_vizdoom.ini`,
`bots.cfg` or `doom2.wad` can reach it.
"""

import os
import pickle
import queue
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

from combobot.engine.process import cleanup
from combobot.engine.process.child import EngineRefused, EngineStarted, EngineStopped, Returned
from combobot.support.errors import BadInput, CombobotError, EngineLost

CALL_LIMIT_S = 120.0
OUTPUT_LIMIT_BYTES = 1 << 20
_ENTRY = "from combobot.engine.process.child import main; main()"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
_PIPE_CLOSED = object()
# Even a silent engine starts OpenAL, whose probe for a JACK server leaves /dev/shm/jack_db-*.
ENGINE_ENVIRONMENT = {"ALSOFT_DRIVERS": "-jack,"}
# Ctrl-C is the parent's to handle. Windows ignores `start_new_session`, and needs this flag.
OWN_PROCESS_GROUP: int = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)

# A tap gets each report at once, on the reading thread, and returns whether it keeps the report.
Tap = Callable[[object], bool]


class EngineProcess:
    """Calls `target` with `arguments` in a child.

    Both are pickled, so `target` must be defined at the top level of a module.
    """

    def __init__(
        self, target: Callable[..., object], *arguments: object, tap: Tap | None = None
    ) -> None:
        self._tap = tap
        self.finished = False
        self.result: Any = None
        self.instance_id = ""
        self.output = b""  # `close` keeps the end of what the child and its engine printed here.
        self._heard_at = time.monotonic()
        self._inbox: queue.SimpleQueue[object] = queue.SimpleQueue()
        try:
            self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `close`)
        except OSError as error:
            raise BadInput(f"no temporary folder is writable: set TMPDIR ({error})") from None
        # The child creates this folder, so that it is removed even if we are killed right now.
        self._scratch = Path(tempfile.gettempdir(), f"combobot-{secrets.token_hex(8)}")
        path = [str(Path(entry).absolute()) for entry in sys.path]
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", _ENTRY, str(self._scratch)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=self._scratch.parent,
            env={
                **ENGINE_ENVIRONMENT,
                **os.environ,
                **_ONE_THREAD,
                "PYTHONPATH": str(Path(__file__).parents[3]),
            },
            start_new_session=True,
            creationflags=OWN_PROCESS_GROUP,
        )
        assert self._child.stdin is not None
        self._orders = self._child.stdin
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.send(path)
        self.send((target, arguments))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def silent_s(self) -> float:
        return time.monotonic() - self._heard_at

    def send(self, order: object) -> None:
        with suppress(BrokenPipeError):  # If the child is dead, `reports` says so.
            self._orders.write(pickle.dumps(order))
            self._orders.flush()

    def has_said(self, words: str) -> bool:
        """Whether the child or its engine printed this lately."""
        return words in _tail(self._log)

    def engine_lives(self) -> bool:
        return cleanup.find_engine(self.instance_id) is not None

    def reports(self, timeout_s: float) -> Iterator[object]:
        """Yield the child's reports, waiting this long for the first. Raise its failure."""
        while not self.finished:
            try:
                message = self._inbox.get(timeout=timeout_s)
            except queue.Empty:
                return
            timeout_s = 0.0
            if self._log.closed and (message is _PIPE_CLOSED or isinstance(message, EngineLost)):
                return  # We ended the child ourselves.
            if isinstance(message, EngineStopped):
                raise EngineLost(f"the engine stopped{last_output(self._log) or f': {message}'}")
            if isinstance(message, EngineRefused):
                raise EngineLost(f"the engine stopped: {message}")
            if isinstance(message, CombobotError):
                raise message
            if message is _PIPE_CLOSED:
                raise EngineLost(f"the engine crashed{last_output(self._log)}")
            if isinstance(message, Returned):
                self.finished, self.result = True, message.value
            elif not isinstance(message, EngineStarted):
                yield message

    def wait(self, timeout_s: float) -> None:
        """Wait this long at most for the child to finish, dropping its reports."""
        deadline = time.monotonic() + timeout_s
        while True:
            list(self.reports(max(0.0, deadline - time.monotonic())))
            if self.finished or time.monotonic() >= deadline:
                return

    def close(self, timeout_s: float = 2.5 * cleanup.GRACE_S) -> None:
        """End the child and its engine, and remove their files."""
        with suppress(OSError):
            self._orders.close()
        try:
            self._child.wait(timeout_s)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()
        self._reader.join(cleanup.GRACE_S)
        if self.instance_id:
            cleanup.stop_engine(self.instance_id)
        if not self._log.closed:
            self.output = _tail_bytes(self._log, OUTPUT_LIMIT_BYTES)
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
                if self._tap is None or not self._tap(message):
                    self._inbox.put(message)
        self._inbox.put(_PIPE_CLOSED)


def call_in_child(target: Callable[..., object], *arguments: object) -> Any:
    """Call a function that loads vizdoom or onnxruntime. A slow one must report now and then."""
    with EngineProcess(target, *arguments) as process:
        while not process.finished:
            process.wait(1.0)
            if process.silent_s > CALL_LIMIT_S:
                raise EngineLost(f"the engine or a model stalled for {CALL_LIMIT_S:.0f} s")
        return process.result


def last_output(log: IO[bytes]) -> str:
    """Quote a process's last line of output, as the end of a sentence."""
    lines = _tail(log).strip().splitlines()
    return f" after saying {lines[-1].strip()!r}" if lines else ""


def _tail(log: IO[bytes]) -> str:
    return _tail_bytes(log, 400).decode(errors="replace")


def _tail_bytes(log: IO[bytes], count: int) -> bytes:
    log.seek(max(0, log.seek(0, os.SEEK_END) - count))
    return log.read(count)
