"""A run's figures, for TensorBoard.

Torch's own writer works on a thread, which meets a full disk with a traceback.
"""

import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from combobot.support.errors import WriteFailed
from combobot.support.files import creating, make_folder


@contextmanager
def open_curves(
    out: Path, name: str, first_step: int
) -> Iterator[Callable[[int, Mapping[str, float]], None]]:
    """Yield a function that adds a step's figures. They supersede any from `first_step` on."""
    path = make_folder(out, name) / f"events.out.tfevents.{time.time():.6f}.{secrets.token_hex(4)}"
    with creating(path, buffer_bytes=0) as file:

        def write(**fields: Any) -> None:
            try:
                RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())
            except OSError as error:
                raise WriteFailed(f"cannot write {path}: {error.strerror}") from None

        def add(step: int, figures: Mapping[str, float]) -> None:
            values = [Summary.Value(tag=tag, simple_value=value) for tag, value in figures.items()]
            write(step=step, summary=Summary(value=values))

        write(file_version="brain.Event:2")
        write(step=first_step, session_log=SessionLog(status=SessionLog.START))
        yield add
