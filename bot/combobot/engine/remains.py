"""Ending an engine and removing what it leaves, from either side of an `EngineProcess`."""

import time
from contextlib import suppress
from pathlib import Path

import psutil

GRACE_S = 1.0


def find_engine(instance_id: str) -> psutil.Process | None:
    """The engine carries its random instance id on its command line."""
    for process in psutil.process_iter(["name"]):
        with suppress(psutil.Error):
            if "vizdoom" in (process.info["name"] or "") and instance_id in process.cmdline():
                return process
    return None


def remove_shared_memory(instance_id: str) -> None:
    for path in Path("/dev/shm").glob(f"ViZDoom*{instance_id}"):
        path.unlink(missing_ok=True)


def dismiss(instance_id: str) -> None:
    """End an engine, gently first: one that is killed mid-match freezes everybody's game."""
    engine = find_engine(instance_id)
    if engine is not None:
        with suppress(psutil.Error):
            engine.terminate()
            engine.resume()
            if not _ends(engine):
                # A dying engine can take its Python with it, and this thread too.
                remove_shared_memory(instance_id)
                engine.kill()
                _ends(engine)
    remove_shared_memory(instance_id)


def _ends(process: psutil.Process) -> bool:
    # Not `wait`: where nothing reaps orphans, as in many containers, a zombie stays for ever.
    deadline = time.monotonic() + GRACE_S
    with suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
    return True
