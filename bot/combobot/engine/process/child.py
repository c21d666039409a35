"""The child's side of an `EngineProcess`: run one function, report, and leave nothing behind."""

import os
import pickle
import queue
import shutil
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NoReturn

from combobot.support.errors import CombobotError, EngineLost

REMOVALS = 3


@dataclass(frozen=True)
class EngineStarted:
    instance_id: str


@dataclass(frozen=True)
class Returned:
    value: object


class EngineStopped(EngineLost):
    """The library never says why, so the parent adds the engine's last words."""


class _Link:
    """The pipes to the parent, moved off the standard streams, which the engine inherits."""

    def __init__(self) -> None:
        self.orders: BinaryIO = os.fdopen(os.dup(0), "rb")
        self.reports: BinaryIO = os.fdopen(os.dup(1), "wb")
        self.sending = threading.Lock()
        self.leaving = threading.Lock()
        self.inbox: queue.SimpleQueue[object] = queue.SimpleQueue()
        self.scratch = Path(sys.argv.pop())
        self.clean_ups: list[Callable[[], None]] = []
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def send(self, message: object) -> None:
        with self.sending:
            try:
                pickle.dump(message, self.reports)
                self.reports.flush()
            except BrokenPipeError:
                pass  # the parent is gone, and `leave_with_parent` is at work

    def leave_with_parent(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):  # the parent closed the pipe, or died
            while True:
                self.inbox.put(pickle.load(self.orders))
        self.leave()

    def leave(self) -> NoReturn:
        with self.leaving:
            for clean_up in self.clean_ups:
                clean_up()
            # Last, since an engine writes there. So may the main thread, which is still at work.
            for _ in range(REMOVALS):
                shutil.rmtree(self.scratch, ignore_errors=True)
            os._exit(0)  # the main thread may be blocked inside the engine's library


_link: _Link


def report(message: object) -> None:
    """Send a message to the parent, which also takes it as a heartbeat."""
    _link.send(message)


def next_order() -> object:
    """Wait for what the parent sends next."""
    return _link.inbox.get()


def on_leaving(clean_up: Callable[[], None]) -> None:
    """Have this called when the work ends, or the parent ends it or dies."""
    _link.clean_ups.append(clean_up)


def main() -> NoReturn:
    global _link
    _link = _Link()
    try:
        _link.scratch.mkdir(mode=0o700)
        os.chdir(_link.scratch)
        sys.path[:] = pickle.load(_link.orders)
        target, arguments = pickle.load(_link.orders)
        threading.Thread(target=_link.leave_with_parent, daemon=True).start()
        report(Returned(target(*arguments)))
    except CombobotError as error:
        report(error)
    except Exception as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(where.filename).name}:{where.lineno}"
        report(EngineLost(f"internal error at {place}: {error!r}"))
    _link.leave()
