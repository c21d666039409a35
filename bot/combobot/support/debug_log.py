"""`bot --debug-log FILE`: a line for each change in what an agent is doing.

Agents play in child processes that have no terminal, so the log is a file, and its path reaches
them through the environment.
"""

import logging
import os
from pathlib import Path

from combobot.support.errors import BadInput

_VARIABLE = "_COMBOBOT_DEBUG_LOG"


def request(path: Path) -> None:
    """Have the agents of this process and of its children append to this file."""
    try:
        path.open("a").close()
    except OSError as error:
        raise BadInput(f"cannot write the debug log {path}: {error.strerror}") from None
    os.environ[_VARIABLE] = str(path.absolute())


def attach(log: logging.Logger) -> None:
    """Send this logger's records to the debug log, if one was requested."""
    if (path := os.environ.get(_VARIABLE)) and not log.handlers:
        handler = logging.FileHandler(path, encoding="utf-8")
        handler.setFormatter(logging.Formatter("process %(process)d, %(message)s"))
        log.addHandler(handler)
        log.setLevel(logging.DEBUG)
        log.propagate = False
