"""Failures that reach the user as one line and an exit status."""

from collections.abc import Iterator
from contextlib import contextmanager


class CombobotError(Exception):
    """A failure whose message names the cause in one line."""

    exit_status = 1


class CheckFailed(CombobotError):
    exit_status = 1


class WriteFailed(CombobotError, OSError):
    """A file could not be written, for example because the disk is full."""


class BadInput(CombobotError, ValueError):
    exit_status = 2


class CouldNotConnect(CombobotError):
    exit_status = 3


class EngineLost(CombobotError):
    """The host or our own engine crashed, froze or went away."""

    exit_status = 4


class OutOfSync(CombobotError):
    exit_status = 5


class Stopped(BaseException):
    """SIGINT or SIGTERM, as an exception, so that every `with` block cleans up on the way out."""

    def __init__(self, number: int) -> None:
        self.exit_status = 128 + number


@contextmanager
def naming(*places: object) -> Iterator[None]:
    """Say where a mistake in the block lies, such as a file and its key."""
    try:
        yield
    except BadInput as error:
        raise BadInput(": ".join(map(str, (*places, error)))) from None
