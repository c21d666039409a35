"""SIGINT and SIGTERM as one exception, so that every `with` block cleans up on the way out."""

import signal

_STOPPING = (signal.SIGINT, signal.SIGTERM)


class Stopped(BaseException):
    def __init__(self, number: int) -> None:
        self.exit_status = 128 + number


def raise_on_signals() -> None:
    def stop(number: int, _: object) -> None:
        for each in _STOPPING:
            signal.signal(each, lambda *_: None)  # A second signal must not interrupt the clean-up.
        raise Stopped(number)

    for number in _STOPPING:
        signal.signal(number, stop)
