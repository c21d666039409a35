"""The child's side of an `EngineProcess`: run one function, report, and leave nothing behind."""

import gc
import os
import pickle
import queue
import shutil
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import BinaryIO, NoReturn

from combobot.support.errors import CombobotError, EngineLost

REMOVAL_ATTEMPTS = 3


@dataclass(frozen=True)
class EngineStarted:
    instance_id: str


@dataclass(frozen=True)
class Circumstances:
    """If the engine crashes from now on, this completes the sentence that says so."""

    text: str


@dataclass(frozen=True)
class Returned:
    value: object


class EngineStopped(EngineLost):
    """The library does not say why, so the parent adds the engine's last line of output."""


class EngineRefused(EngineLost):
    """The engine gave up, and the message is its own reason."""


class _ParentPipes:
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
                pass  # The parent is gone, and `leave_with_parent` is ending this process.

    def leave_with_parent(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):  # The parent closed it, or died.
            while True:
                self.inbox.put(pickle.load(self.orders))
        self.leave()

    def leave(self) -> NoReturn:
        with self.leaving:
            for clean_up in self.clean_ups:
                clean_up()
            # The folder goes after the engine, which writes there. The main thread may still be
            # writing there too, so one attempt is not always enough.
            for _ in range(REMOVAL_ATTEMPTS):
                shutil.rmtree(self.scratch, ignore_errors=True)
            os._exit(0)  # The main thread may be blocked inside the engine's library.


_parent: _ParentPipes


def report(message: object) -> None:
    """Send a message to the parent, which also takes it as a heartbeat."""
    _parent.send(message)


def next_order() -> object:
    """Wait for what the parent sends next."""
    return _parent.inbox.get()


def on_leaving(clean_up: Callable[[], None]) -> None:
    """Have this called when the work ends, or the parent ends it or dies."""
    _parent.clean_ups.append(clean_up)


def staying() -> AbstractContextManager[bool]:
    """Put off leaving while something is started whose clean-up is not yet registered."""
    return _parent.leaving


def main() -> NoReturn:
    global _parent
    _parent = _ParentPipes()
    try:
        _parent.scratch.mkdir(mode=0o700)
        os.chdir(_parent.scratch)
        sys.path[:] = pickle.load(_parent.orders)
        # Unpickling imports the target's modules. They stay, so no collection need look at them.
        gc.disable()
        target, arguments = pickle.load(_parent.orders)
        target = resolve_name(target) if isinstance(target, str) else target
        gc.freeze()
        gc.enable()
        threading.Thread(target=_parent.leave_with_parent, daemon=True).start()
        report(Returned(target(*arguments)))
    except CombobotError as error:
        report(error)
    except Exception as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(where.filename).name}:{where.lineno}"
        report(EngineLost(f"internal error at {place}: {error!r}"))
    _parent.leave()
