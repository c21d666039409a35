"""A network of a game's own, which no other machine and no other program can reach.

An engine always listens on every interface, and a host seats whoever asks first. On Linux we
therefore start engines in a network namespace that has only a loopback. Other systems, and most
containers, do not allow one.
"""

import os
import shlex
import socket
import subprocess
import sys
import weakref
from dataclasses import dataclass
from pathlib import Path

LAUNCHER = str(Path(__file__).with_name("namespace.sh"))
_HELPER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("namespace.py")))


@dataclass(frozen=True)
class Network:
    """It lasts as long as the object that `private_network` returned. Copies only refer to it."""

    user_path: str
    network_path: str

    def launch_environment(self, program: str) -> dict[str, str]:
        """Return the variables with which LAUNCHER turns into this program, inside the network."""
        command = [*_HELPER, "run", self.user_path, self.network_path, program]
        return {"IN_PRIVATE_NETWORK": shlex.join(command)}


def private_network(socket_count: int = 0) -> tuple[Network | None, list[socket.socket]]:
    """Make a network and some unbound UDP sockets in it, or else return None and no sockets."""
    if sys.platform != "linux":
        return None, []
    ours, helpers = socket.socketpair()
    with ours:
        with helpers:
            command = [*_HELPER, "make", str(helpers.fileno()), str(socket_count)]
            subprocess.run(command, pass_fds=[helpers.fileno()], capture_output=True, check=False)
        descriptors = socket.recv_fds(ours, 1, 2 + socket_count)[1]
    if not descriptors:
        return None, []
    network = Network(*(f"/proc/{os.getpid()}/fd/{one}" for one in descriptors[:2]))
    for descriptor in descriptors[:2]:
        weakref.finalize(network, os.close, descriptor)
    sockets = [socket.socket(fileno=descriptor) for descriptor in descriptors[2:]]
    if _can_enter(network):
        return network, sockets
    for one in sockets:
        one.close()
    return None, []


def _can_enter(network: Network) -> bool:
    """Some sandboxes let a process make a namespace, but let no other join it."""
    environment = os.environ | network.launch_environment("/bin/sh")
    try:
        return not subprocess.run(
            [LAUNCHER, "-c", ":"], env=environment, capture_output=True, check=False
        ).returncode
    except OSError:
        return False
