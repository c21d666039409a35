"""The one executor behind matches, data collection and training games."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import psutil

from combobot.arena.jobs.job import JobContext, JobFunction
from combobot.support.errors import EngineLost
from combobot.support.extras import require_extra

if TYPE_CHECKING:
    from combobot.arena.jobs.cluster import Cluster

Spec = TypeVar("Spec")
_PREFIX = ".combobot-job-"


def usable_cores() -> int:
    """Count the machine's cores, within our affinity mask and our container's quota."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    with suppress(OSError, ValueError):  # There may be no cgroup, or a quota of "max".
        quota_us, period_us = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, int(quota_us) // int(period_us))
    return max(1, cores)


@dataclass(frozen=True)
class Outcome(Generic[Spec]):
    spec: Spec
    folder: Path  # The job's files are removed when the next outcome is taken.
    value: Any = None
    error: EngineLost | None = None

    def result(self) -> Any:
        """Return the value, or raise the error."""
        if self.error is not None:
            raise self.error
        return self.value


class Executor(AbstractContextManager["Executor"]):
    """One thread watches each job, whose work runs in child processes here or on a cluster."""

    def __init__(self, workers: int, cluster: "Cluster | None" = None) -> None:
        self.workers = workers
        self._cluster = cluster
        self._cancelled = threading.Event()
        self._threads = ThreadPoolExecutor(workers)
        self._folders: set[Path] = set()

    def __exit__(self, *_: object) -> None:
        self._cancelled.set()
        self._threads.shutdown(cancel_futures=True)
        for folder in self._folders:
            shutil.rmtree(folder, ignore_errors=True)
        if self._cluster:
            self._cluster.close()

    def run(
        self, function: JobFunction, specs: Iterable[Spec], scratch: Path | None = None
    ) -> Iterator[Outcome[Spec]]:
        """Yield outcomes as they finish. A spec is taken only when a worker is free.

        A lost engine is an outcome; any other failure is raised. Jobs' folders are made in
        `scratch`, so that their files can be renamed into place.
        """
        scratch = Path(scratch or tempfile.gettempdir()).absolute()
        _remove_stale_folders(scratch)
        call = partial(self._cluster.call, function) if self._cluster else function
        waiting = iter(specs)
        running: dict[Future[Any], tuple[Spec, Path]] = {}
        while True:
            for spec in islice(waiting, self.workers - len(running)):
                folder = Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-", dir=scratch))
                self._folders.add(folder)
                context = JobContext(folder, self._cancelled.is_set)
                running[self._threads.submit(call, spec, context)] = spec, folder
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                spec, folder = running.pop(future)
                try:
                    outcome = Outcome(spec, folder, future.result())
                except EngineLost as error:
                    outcome = Outcome(spec, folder, error=error)
                yield outcome
                shutil.rmtree(folder, ignore_errors=True)
                self._folders.remove(folder)


def _remove_stale_folders(scratch: Path) -> None:
    """Remove the unfinished work of runs that were killed."""
    for folder in scratch.glob(f"{_PREFIX}*-*"):
        pid = folder.name.removeprefix(_PREFIX).split("-")[0]
        if pid.isdigit() and not psutil.pid_exists(int(pid)):
            shutil.rmtree(folder, ignore_errors=True)


def open_executor(workers: int | None, cluster: str | None, per_core: float = 1.0) -> Executor:
    """Open the local pool or, given an address, the executor on that cluster."""
    if cluster is None:
        return Executor(workers or max(1, int(per_core * usable_cores())))
    require_extra("cluster")
    from combobot.arena.jobs.cluster import Cluster

    connected = Cluster(cluster)
    return Executor(workers or connected.threads, connected)
