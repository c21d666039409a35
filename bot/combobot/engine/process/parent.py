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
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from combobot.engine.process import child, cleanup
from combobot.engine.process.output import Output
from combobot.support.errors import BadInput, CombobotError, EngineLost

CALL_LIMIT_S = 120.0
_ENTRY = "from combobot.engine.process.child import main; main()"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
_PIPE_CLOSED = object()
_ENGINE_FAILURES = child.EngineStopped, child.EngineRefused
_CRASH_BANNER = b"*** Fatal Error ***"  # An engine that is killed from outside does not print it.
# Even a silent engine starts OpenAL, whose probe for a JACK server leaves /dev/shm/jack_db-*.
ENGINE_ENVIRONMENT = {"ALSOFT_DRIVERS": "-jack,"}
# Ctrl-C is the parent's to handle. Windows ignores `start_new_session`, and needs this flag.
OWN_PROCESS_GROUP: int = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)

# A tap gets each report at once, on the reading thread, and returns whether it keeps the report.
Tap = Callable[[object], bool]


class EngineProcess:
    """Calls `target` with `arguments` in a child.

    Both are pickled, so `target` must be defined at the top level of a module. It may also be
    named as "module:function", so that only the child imports it, and with it vizdoom.
    """

    def __init__(
        self, target: Callable[..., object] | str, *arguments: object, tap: Tap | None = None
    ) -> None:
        self._tap = tap
        self.finished = False
        self.result: Any = None
        self.instance_id = ""
        self._circumstances = ""
        self._arguments = arguments  # A private network among them lasts as long as we hold it.
        self._heard_at = time.monotonic()
        self._inbox: queue.SimpleQueue[object] = queue.SimpleQueue()
        try:
            folder = tempfile.gettempdir()
        except OSError as error:
            raise BadInput(f"no temporary folder is writable: set TMPDIR ({error})") from None
        # The child creates this folder, so that it is removed even if we are killed right now.
        self._scratch = Path(folder, f"combobot-{secrets.token_hex(8)}")
        path = [str(Path(entry).absolute()) for entry in sys.path]
        self.log = Output()  # What the child and its engine print.
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", _ENTRY, str(self._scratch)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log.pipe,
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
            if self.log.closed and (message is _PIPE_CLOSED or isinstance(message, EngineLost)):
                return  # We ended the child ourselves.
            if message is _PIPE_CLOSED or isinstance(message, _ENGINE_FAILURES):
                raise self._engine_failure(message)
            if isinstance(message, CombobotError):
                raise message
            if isinstance(message, child.Returned):
                self.finished, self.result = True, message.value
            elif isinstance(message, child.Circumstances):
                self._circumstances = message.text
            elif not isinstance(message, child.EngineStarted):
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
        self.log.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _engine_failure(self, message: object) -> EngineLost:
        if self.instance_id:
            cleanup.require_shared_memory()
        if self._circumstances and _CRASH_BANNER in self.log.tail():
            return EngineLost(f"the engine crashed {self._circumstances}")
        if isinstance(message, child.EngineRefused):
            return EngineLost(f"the engine stopped: {message}")
        if isinstance(message, child.EngineStopped):
            return EngineLost(f"the engine stopped{self.log.last_words() or f': {message}'}")
        return EngineLost(f"the engine crashed{self.log.last_words()}")

    def _read(self) -> None:
        assert self._child.stdout is not None
        with self._child.stdout as reports, suppress(EOFError, pickle.UnpicklingError):
            while True:
                message = pickle.load(reports)
                self._heard_at = time.monotonic()
                if isinstance(message, child.EngineStarted):
                    self.instance_id = message.instance_id
                if self._tap is None or not self._tap(message):
                    self._inbox.put(message)
        self._inbox.put(_PIPE_CLOSED)


def results_of(
    processes: Sequence[EngineProcess], stall_s: float, check: Callable[[], None] = lambda: None
) -> list[Any]:
    """Wait for all the children, unless they all fall silent for `stall_s`, or `check` raises."""
    while waiting := [process for process in processes if not process.finished]:
        check()
        for process in waiting:
            process.wait(0.1 / len(waiting))
        if min(process.silent_s for process in waiting) > stall_s:
            raise EngineLost(f"the engine or a model stalled for {stall_s:.0f} s")
    return [process.result for process in processes]


def call_in_child(target: Callable[..., object], *arguments: object) -> Any:
    """Call a function that loads vizdoom or onnxruntime. A slow one must report now and then."""
    with EngineProcess(target, *arguments) as process:
        return results_of([process], CALL_LIMIT_S)[0]
