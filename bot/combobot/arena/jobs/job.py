"""A job: one call that runs engines, and that any executor can take."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from combobot.engine.process.parent import EngineProcess, results_of

STALL_S = 60.0


class Cancelled(Exception):
    """The executor no longer wants this job's result."""


@dataclass(frozen=True)
class JobContext:
    """What an executor gives a job."""

    folder: Path  # It starts empty, and what the job writes here comes back with its result.
    cancelled: Callable[[], bool]

    def check(self) -> None:
        if self.cancelled():
            raise Cancelled


@dataclass(frozen=True)
class InChild:
    """A job's function that calls `target(spec, folder)` in an `EngineProcess`.

    The target must report now and then, or it counts as frozen.
    """

    target: Callable[[Any, Path], object]

    def __call__(self, spec: object, context: JobContext) -> Any:
        with EngineProcess(self.target, spec, context.folder) as process:
            return results_of([process], STALL_S, context.check)[0]


JobFunction = Callable[[Any, JobContext], Any]
