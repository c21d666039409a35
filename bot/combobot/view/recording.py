"""A match's observations and controls, in one file that is readable up to wherever it was cut.

A line of JSON opens it. Each tic is another line, followed by its frame's RGB bytes, deflated.
From version 2 on, the band's bytes may follow those, likewise.
"""

import json
import logging
import math
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, BinaryIO

import numpy as np
from pydantic import ConfigDict, Field, TypeAdapter

from combobot.support import formats
from combobot.support.errors import BadInput
from combobot.support.files import check_file
from combobot.view.snapshot import Header, Snapshot
from combobot.world.controls import Controls
from combobot.world.observation import BAND_SHAPE, FRAME_SHAPE, SLOTS, Frame, Observation, Status

log = logging.getLogger(__name__)

KIND = "combobot recording"
LIMIT_MB = 1 << 17
_LINE_LIMIT = 1 << 16


@dataclass(frozen=True)
class RecordedTic:
    __pydantic_config__ = ConfigDict(allow_inf_nan=False)

    tic: int
    status: Status
    controls: Controls
    doing: str
    frame_bytes: Annotated[int, Field(gt=0, le=2 * math.prod(FRAME_SHAPE))]
    sound: tuple[float, float] = (0.0, 0.0)
    band_bytes: Annotated[int, Field(ge=0, le=2 * math.prod(BAND_SHAPE))] = 0
    scorer: str | None = None


_ENTRY, _HEADER = TypeAdapter(RecordedTic), TypeAdapter(Header)


class Recorder:
    def __init__(self, file: BinaryIO, header: Header) -> None:
        self._file = file
        self._write({"kind": KIND, "format": formats.RECORDING.version, **asdict(header)})

    def add(self, snapshot: Snapshot) -> None:
        seen = snapshot.observation
        frame = zlib.compress(seen.frame.tobytes(), 4)
        band = b"" if seen.band is None else zlib.compress(seen.band.tobytes(), 1)
        entry = RecordedTic(
            seen.tic,
            seen.status,
            snapshot.controls,
            snapshot.doing,
            len(frame),
            seen.sound,
            len(band),
            seen.scorer,
        )
        self._write(asdict(entry), frame + band)

    def _write(self, line: dict[str, object], rest: bytes = b"") -> None:
        self._file.write(json.dumps(line, default=np.generic.item).encode() + b"\n" + rest)
        self._file.flush()


class Recording:
    """Iterating gives each tic's observation, with the player's recorded answer."""

    def __init__(self, path: Path) -> None:
        check_file(path, "recording", LIMIT_MB)
        self.path = path
        with path.open("rb") as file:
            line = file.readline(_LINE_LIMIT)
        with formats.RECORDING.reading(line, path, "is not a recording made by --record") as about:
            if about["kind"] != KIND:
                raise ValueError("it is a file of another kind")
            self.header = _HEADER.validate_python(about)

    def __iter__(self) -> Iterator[tuple[Observation, RecordedTic]]:
        with self.path.open("rb") as file:
            file.readline()
            count = 0
            try:
                while tic := _read_tic(file):
                    count += 1
                    yield tic
            except EOFError:
                log.warning("%s was cut short after %d tics", self.path, count)
            except (ValueError, zlib.error):
                raise BadInput(f"{self.path} is damaged after {count} tics") from None


def _read_tic(file: BinaryIO) -> tuple[Observation, RecordedTic] | None:
    if not (line := file.readline(_LINE_LIMIT)):
        return None
    if len(line) < _LINE_LIMIT and not line.endswith(b"\n"):
        raise EOFError
    entry = _ENTRY.validate_json(line)
    frame = _read_picture(file, entry.frame_bytes, FRAME_SHAPE)
    band = _read_picture(file, entry.band_bytes, BAND_SHAPE) if entry.band_bytes else None
    if {len(entry.status.weapons), len(entry.status.stocks)} != {len(SLOTS)}:
        raise ValueError("a status has the wrong size")
    return Observation(entry.tic, frame, entry.status, entry.sound, band, entry.scorer), entry


def _read_picture(file: BinaryIO, size: int, shape: tuple[int, ...]) -> Frame:
    if len(packed := file.read(size)) < size:
        raise EOFError
    inflater = zlib.decompressobj()
    content = inflater.decompress(packed, math.prod(shape) + 1)
    if not inflater.eof:
        raise ValueError("a picture has the wrong size")
    return np.frombuffer(content, np.uint8).reshape(shape)
