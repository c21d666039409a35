"""Ending an engine and removing what it leaves, from either side of an `EngineProcess`."""

import os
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
from combobot.support.errors import WriteFailed

GRACE_S = 1.0
# On Windows `terminate` kills outright, and the engine has no chance to say that it is leaving.
TERMINATE_IS_GENTLE = sys.platform != "win32"
# The engine's shared memory is a set of files, in a folder that Boost.Interprocess chooses.
SHARED_MEMORY = {
    "win32": Path(os.environ.get("PROGRAMDATA", "C:/ProgramData"), "boost_interprocess"),
    "darwin": Path("/tmp/boost_interprocess"),
}.get(sys.platform, Path("/dev/shm"))
ENGINE_MEMORY_MB = 4  # It is 1 for a bot, and more for a large window.


def find_engine(instance_id: str) -> psutil.Process | None:
    """The engine carries its random instance id on its command line."""
    engines = (one for one in psutil.process_iter() if instance_id_of(one) == instance_id)
    return next(engines, None)


def remove_shared_memory(instance_id: str) -> None:
    """Windows has a subfolder for each start of the system."""
    for folders in ("", "*/"):
        for path in SHARED_MEMORY.glob(f"{folders}ViZDoom*{instance_id}"):
            with suppress(OSError):
                path.unlink()


def require_shared_memory() -> None:
    """An engine that finds no room there crashes, and gives no reason."""
    if SHARED_MEMORY.is_dir() and shutil.disk_usage(SHARED_MEMORY).free < ENGINE_MEMORY_MB << 20:
        raise WriteFailed(
            f"{SHARED_MEMORY} is full, and each engine needs {ENGINE_MEMORY_MB} MB there: free "
            "some of it, play fewer games at once, or give a container a larger --shm-size"
        )


def stop_engine(instance_id: str) -> None:
    """End an engine, gently first: one that is killed mid-match freezes everybody's game."""
    engine = find_engine(instance_id)
    if engine is not None:
        with suppress(psutil.Error):
            if TERMINATE_IS_GENTLE:
                engine.terminate()
                engine.resume()
            if not (TERMINATE_IS_GENTLE and all_end([engine], GRACE_S)):
                _kill(engine, instance_id)
    remove_shared_memory(instance_id)


def stop_engine_from_outside(instance_id: str, scratch: Path) -> None:
    """Stop an engine during `init()`. Its own Python dies with it, so another process must."""
    command = [sys.executable, "-P", "-m", __name__, instance_id, str(scratch)]
    quiet = subprocess.DEVNULL
    subprocess.run(command, cwd=scratch.parent, stdout=quiet, stderr=quiet, check=False)


def instance_id_of(process: psutil.Process) -> str | None:
    return _argument_after("+viz_instance_id", process)


def instance_ids_of(process: psutil.Process) -> set[str]:
    """Return an engine's own id or, on Linux, the ids of those that a program has started."""
    ids = set(filter(None, [instance_id_of(process)]))
    with suppress(OSError):
        maps = Path(f"/proc/{process.pid}/maps").read_text(errors="replace")
        ids.update(re.findall(r"/dev/shm/ViZDoomMQCtr(\w+)", maps))
    return ids


def udp_port(engine: psutil.Process) -> int | None:
    with suppress(psutil.Error):
        return next((one.laddr.port for one in engine.net_connections("udp4")), None)
    return None


def say_farewell(host: Address, port: int) -> None:
    """Tell a host, from a dead engine's port, that it has left. Otherwise the host would wait."""
    with socket.socket(type=socket.SOCK_DGRAM) as sender, suppress(OSError):
        _bind_once_free(sender, port)
        for farewell in 3 * (packets.LEAVE_LOBBY, packets.LEAVE_MATCH):
            sender.sendto(farewell, (host.host, host.port))


def _kill(engine: psutil.Process, instance_id: str) -> None:
    """Kill an engine that ignores SIGTERM, as it does in the lobby, and tell its host."""
    host, port = _argument_after("-join", engine), udp_port(engine)
    engine.kill()
    all_end([engine], GRACE_S)
    remove_shared_memory(instance_id)
    if host and port:
        say_farewell(Address.parse(host), port)


def _bind_once_free(sender: socket.socket, port: int) -> None:
    """Bind with retries, since a dead process's last thread may hold its port for a moment."""
    deadline = time.monotonic() + GRACE_S
    while time.monotonic() < deadline:
        with suppress(OSError):
            return sender.bind(("", port))
        time.sleep(0.01)
    return None


def _argument_after(option: str, process: psutil.Process) -> str | None:
    with suppress(psutil.Error):
        return dict(pairwise(process.cmdline())).get(option)
    return None


def all_end(processes: Collection[psutil.Process], limit_s: float) -> bool:
    # `wait` would not do: where nothing reaps orphans, as in many containers, zombies stay.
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
