"""Settings that need more memory than there is. Importing this loads no torch."""

from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from combobot.support.errors import BadInput

# Torch raises a RuntimeError and numpy a ValueError, which only these words tell from others.
_SHORTAGES = (
    *("can't allocate memory", "out of memory", "size calculation overflowed"),
    *("array is too big", "Maximum allowed dimension exceeded"),
)


def require_memory(needed_bytes: int, setting: str) -> None:
    """Call it before allocating, since the system may promise the memory and then kill us."""
    if needed_bytes > psutil.virtual_memory().total:
        raise BadInput(f"{setting} needs {needed_bytes // 10**9:,} GB, more than this machine has")


@contextmanager
def naming_memory_shortage() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError, ValueError) as error:
        if isinstance(error, MemoryError) or any(words in str(error) for words in _SHORTAGES):
            raise BadInput("these settings need more memory than there is: lower them") from None
        raise
