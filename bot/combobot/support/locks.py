"""Keeping two commands from writing the same results. The system frees a killed one's lock."""

from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from combobot.support.errors import BadInput


def lock(path: Path, holder: str) -> AbstractContextManager[object]:
    """Take the lock at once, or refuse. It is held until the end of a `with` block."""
    if path.is_symlink():
        raise BadInput(f"{path} is a link, and nothing is written through one: remove it")
    try:
        return FileLock(path).acquire(blocking=False)
    except Timeout:
        raise BadInput(f"another {holder} is writing to {path.parent}") from None


def lock_until_exit(path: Path, holder: str) -> None:
    """This process may ask for the same lock again."""
    _kept_lock(path.parent.resolve() / path.name, holder)


_kept_lock = cache(lock)
