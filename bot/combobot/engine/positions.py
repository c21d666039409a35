"""Where every player is, as only the host may know. This runs in the host's child process.

The host's `viz_nocheat` reaches every guest, and hides objects and the automap from the host too.
The engine's debug log is a setting of this one engine, and prints the positions regardless.
"""

import os
import re
import threading
from dataclasses import dataclass
from pathlib import Path

ENGINE_ARGS = "+viz_log 1"
_LINE = re.compile(rb"no: (\d+), name: .*, pos: (\S+) (\S+) \S+, rot: (\S+) ")

Position = tuple[int, int, int]  # These are x and y in map units, and the facing in degrees.


@dataclass(frozen=True)
class Positions:
    """The host reports this after each scoreboard."""

    by_slot: dict[int, Position]
    console: list[str]  # The engine has printed these lines since the last report.


class PositionLog:
    """Takes over standard output, which an engine that starts afterwards inherits."""

    def __init__(self, console_file: Path) -> None:
        self._console_file = console_file
        self._console_bytes = 0
        self._latest: dict[int, Position] = {}
        reading, writing = os.pipe()
        os.dup2(writing, 1)
        os.close(writing)
        threading.Thread(target=self._read, args=(reading,), daemon=True).start()

    def take(self) -> Positions:
        """The positions may be a few tics old, because the engine buffers its output."""
        with self._console_file.open("rb") as console:
            console.seek(self._console_bytes)
            whole_lines, newline, _ = console.read().rpartition(b"\n")
        self._console_bytes += len(whole_lines + newline)
        return Positions(self._latest.copy(), whole_lines.decode(errors="replace").splitlines())

    def _read(self, pipe: int) -> None:
        with os.fdopen(pipe, "rb") as lines:
            for line in lines:
                if found := _LINE.match(line):
                    x, y, facing_deg = (round(float(number)) for number in found.groups()[1:])
                    self._latest[int(found[1]) - 1] = x, y, facing_deg
