"""What a child and its own children print. Only the end is kept, however much there is."""

import os
import secrets
import threading
import time
from contextlib import suppress

LIMIT_BYTES = 1 << 20
_CHUNK_BYTES = 1 << 16
_REST_S = 0.005  # The rest after each read keeps an endless printer from costing us a core.
_CATCH_UP_S = 2.0
_RECENT_BYTES = 400


class Output:
    """Give `pipe` to the child as its standard error."""

    def __init__(self) -> None:
        reading, self.pipe = os.pipe()
        self.closed = False
        self._kept = bytearray()
        self._marker = b"\0" + secrets.token_bytes(8)
        self._caught_up = threading.Event()
        threading.Thread(target=self._read, args=(reading,), daemon=True).start()

    def tail(self) -> bytes:
        """Return the end of all that has been printed up to now."""
        if not self.closed:
            # Once our own marker has come through the pipe, so has all that was before it.
            self._caught_up.clear()
            with suppress(OSError):
                os.write(self.pipe, self._marker)
            self._caught_up.wait(_CATCH_UP_S)
        return bytes(self._kept[-LIMIT_BYTES:])

    def recent(self) -> str:
        return self.tail()[-_RECENT_BYTES:].decode(errors="replace")

    def has_said(self, *phrases: str) -> bool:
        """Whether any of these was printed lately."""
        recent = self.recent()
        return any(phrase in recent for phrase in phrases)

    def last_words(self) -> str:
        """Quote the last line, as the end of a sentence."""
        lines = self.recent().strip().splitlines()
        return f" after saying {lines[-1].strip()!r}" if lines else ""

    def close(self) -> None:
        if not self.closed:
            self.tail()
            self.closed = True
            os.close(self.pipe)

    def _read(self, pipe: int) -> None:
        with os.fdopen(pipe, "rb", buffering=0) as printed:
            while chunk := printed.read(_CHUNK_BYTES):
                start = max(0, len(self._kept) - len(self._marker))
                self._kept += chunk
                while (at := self._kept.find(self._marker, start)) >= 0:
                    del self._kept[at : at + len(self._marker)]
                    self._caught_up.set()
                del self._kept[:-LIMIT_BYTES]
                time.sleep(_REST_S)
