"""A small program that makes a Linux network namespace, or runs another program inside one.

It is a program of its own because only a process with one thread can change its user namespace,
which is what lets an ordinary user do this. It imports little, so that it starts at once.
"""

import ctypes
import os
import struct
import sys

_NEW_USER, _NEW_NETWORK = 0x10000000, 0x40000000
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def make(channel_descriptor: int, socket_count: int) -> None:
    """Send back the new user and network namespaces, and some UDP sockets of that network."""
    import fcntl
    import socket

    libc = ctypes.CDLL(None)
    # An administrator needs no user namespace, and would lose access to others' files in one.
    if libc.unshare(_NEW_NETWORK) and libc.unshare(_NEW_USER | _NEW_NETWORK):
        sys.exit("this system allows no namespace")
    with socket.socket(type=socket.SOCK_DGRAM) as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    descriptors = [os.open(f"/proc/self/ns/{kind}", os.O_RDONLY) for kind in ("user", "net")]
    descriptors += [socket.socket(type=socket.SOCK_DGRAM).detach() for _ in range(socket_count)]
    socket.send_fds(socket.socket(fileno=channel_descriptor), [b"+"], descriptors)


def run_inside(user_path: str, network_path: str, command: list[str]) -> None:
    libc = ctypes.CDLL(None)
    user, network = (os.open(path, os.O_RDONLY) for path in (user_path, network_path))
    libc.setns(user, _NEW_USER)  # This fails, and is not needed, if it is already ours.
    if libc.setns(network, _NEW_NETWORK):
        sys.exit("cannot enter the game's private network")
    os.execv(command[0], command)


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make(int(sys.argv[2]), int(sys.argv[3]))
    else:
        run_inside(sys.argv[2], sys.argv[3], sys.argv[4:])
