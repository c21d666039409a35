"""Ending an engine and removing what it leaves, from either side of an `EngineProcess`."""

import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil

from combobot.engine import packets
from combobot.engine.names import Address

GRACE_S = 1.0


def find_engine(instance_id: str) -> psutil.Process | None:
    """The engine carries its random instance id on its command line."""
    for process in psutil.process_iter(["name"]):
        if "vizdoom" in (process.info["name"] or "") and instance_id_of(process) == instance_id:
            return process
    return None


def remove_shared_memory(instance_id: str) -> None:
    for path in Path("/dev/shm").glob(f"ViZDoom*{instance_id}"):
        path.unlink(missing_ok=True)


def stop_engine(instance_id: str) -> None:
    """End an engine, gently first: one that is killed mid-match freezes everybody's game."""
    engine = find_engine(instance_id)
    if engine is not None:
        with suppress(psutil.Error):
            engine.terminate()
            engine.resume()
            if not all_end([engine], GRACE_S):
                _kill(engine, instance_id)
    remove_shared_memory(instance_id)


def stop_engine_from_outside(instance_id: str, scratch: Path) -> None:
    """For an engine's own Python, which dies with it if it ends during `init()`."""
    command = [sys.executable, "-P", "-m", __name__, instance_id, str(scratch)]
    quiet = subprocess.DEVNULL
    subprocess.run(command, cwd=scratch.parent, stdout=quiet, stderr=quiet, check=False)


def instance_id_of(process: psutil.Process) -> str | None:
    return _argument_after("+viz_instance_id", process)


def mapped_instance_ids(pid: int) -> set[str]:
    """Those of the engines whose shared memory a process uses, the engine's Python too."""
    try:
        maps = Path(f"/proc/{pid}/maps").read_text(errors="replace")
    except OSError:
        return set()
    return set(re.findall(r"/dev/shm/ViZDoomMQCtr(\w+)", maps))


def _kill(engine: psutil.Process, instance_id: str) -> None:
    """In the lobby the engine ignores SIGTERM. Killed, it would keep its seat there, and the
    match could never start, so we take our leave of the host from the engine's port."""
    host = _argument_after("-join", engine)
    ports = [connection.laddr.port for connection in engine.net_connections("udp4")]
    engine.kill()
    all_end([engine], GRACE_S)
    remove_shared_memory(instance_id)
    if host and ports:
        address = Address.parse(host)
        with socket.socket(type=socket.SOCK_DGRAM) as line:
            _bind_once_free(line, ports[0])
            for farewell in 3 * (packets.LEAVE_LOBBY, packets.LEAVE_MATCH):
                line.sendto(farewell, (address.host, address.port))


def _bind_once_free(line: socket.socket, port: int) -> None:
    """A dead process's last thread may hold its port a moment longer."""
    deadline = time.monotonic() + GRACE_S
    while time.monotonic() < deadline:
        with suppress(OSError):
            return line.bind(("", port))
        time.sleep(0.01)
    return None


def _argument_after(option: str, process: psutil.Process) -> str | None:
    with suppress(psutil.Error):
        return dict(pairwise(process.cmdline())).get(option)
    return None


def all_end(processes: Collection[psutil.Process], limit_s: float) -> bool:
    # Not `wait`: where nothing reaps orphans, as in many containers, a zombie stays for ever.
    deadline = time.monotonic() + limit_s
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            while process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    return False
                time.sleep(0.01)
    return True


if __name__ == "__main__":
    stop_engine(sys.argv[1])
    shutil.rmtree(sys.argv[2], ignore_errors=True)
