"""Sending jobs to a Dask cluster. Workers need combobot, and no shared disk."""

import hashlib
import io
import pickle
import tempfile
import threading
import time
import warnings
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

import distributed

from combobot.arena.jobs.job import JobContext, JobFunction
from combobot.support.errors import BadInput, CombobotError, CouldNotConnect, EngineLost

CONNECT_LIMIT_S = 10
WORKER_LIMIT_S = 60


class Cluster:
    """Dask places the jobs, one a worker thread, and reruns those of a worker that dies."""

    def __init__(self, address: str) -> None:
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_LIMIT_S, set_as_default=False
            )
        except (ValueError, TypeError) as error:
            raise BadInput(f"{address!r} is not a Dask scheduler's address: {error}") from None
        except OSError:
            raise CouldNotConnect(f"no Dask scheduler answers at {address}") from None
        try:
            self._client.wait_for_workers(1, timeout=WORKER_LIMIT_S)
        except TimeoutError:
            self._client.close()
            raise CouldNotConnect(f"the cluster at {address} has no worker") from None
        self.threads: int = sum(self._client.nthreads().values())
        self._files: dict[Path, tuple[object, distributed.Future[bytes]]] = {}
        self._sending = threading.Lock()

    def close(self) -> None:
        self._client.close()

    def call(self, function: JobFunction, spec: object, context: JobContext) -> Any:
        pickler = _JobPickler(pickled := io.BytesIO())
        pickler.dump((function, spec))
        try:
            files = [self._send_file(path) for path in pickler.files]
            future = self._client.submit(_work, pickled.getvalue(), files, pure=False)
            while not future.done():
                time.sleep(0.1)
                context.check()
            value, outputs = future.result()
        except distributed.KilledWorker:
            raise EngineLost("every worker that took this job died") from None
        except (CancelledError, distributed.client.ClosedClientError):
            raise ClusterLost("the Dask scheduler was lost") from None
        for name, content in outputs.items():
            (context.folder / Path(name).name).write_bytes(content)
        return value

    def _send_file(self, path: Path) -> "distributed.Future[bytes]":
        """Send a file as a task, not by `scatter`, so that Dask can replace a lost copy."""
        with self._sending, warnings.catch_warnings(action="ignore"):  # Dask warns of the size.
            stat = path.stat()
            version = stat.st_ino, stat.st_mtime_ns  # A learner's weights change between jobs.
            if path not in self._files or self._files[path][0] != version:
                content = path.read_bytes()
                key = f"file-{hashlib.sha256(content).hexdigest()}"
                self._files[path] = version, self._client.submit(bytes, content, key=key)
            return self._files[path][1]


class ClusterLost(CombobotError):
    exit_status = EngineLost.exit_status


class _JobPickler(pickle.Pickler):
    """Pickles a job, and lists the files that it names: its models and WADs."""

    def __init__(self, buffer: io.BytesIO) -> None:
        super().__init__(buffer)
        self.files: list[Path] = []

    def persistent_id(self, value: object) -> tuple[int, str] | None:
        if not (isinstance(value, Path) and value.is_file()):
            return None
        if value not in self.files:
            self.files.append(value)
        return self.files.index(value), value.name


class _JobUnpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes, files: list[bytes], folder: Path) -> None:
        super().__init__(io.BytesIO(pickled))
        self._files = files
        self._folder = folder

    def persistent_load(self, reference: tuple[int, str]) -> Path:
        index, name = reference
        path = self._folder / str(index) / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(self._files[index])
        return path


def _work(pickled: bytes, files: list[bytes]) -> tuple[Any, dict[str, bytes]]:
    """Run a job on a worker. Return its value and the files that it wrote."""
    worker = distributed.get_worker()
    # If the client closes or dies, the scheduler cancels this, but Dask leaves our thread running.
    task = worker.state.tasks[worker.get_current_task()]
    with tempfile.TemporaryDirectory(dir=worker.local_directory) as scratch:
        function, spec = _JobUnpickler(pickled, files, Path(scratch).absolute()).load()
        folder = Path(scratch, "out").absolute()
        folder.mkdir()
        value = function(spec, JobContext(folder, lambda: task.state == "cancelled"))
        return value, {path.name: path.read_bytes() for path in folder.iterdir()}
