"""A WAD's directory. The engine ignores or crashes on a bad file, so we look first."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import Path

from combobot.support.errors import BadInput
from combobot.support.files import check_file

LIMIT_MB = 512
LIMIT_LUMPS = 200_000

_HEADER = struct.Struct("<4sii")  # kind, number of lumps, offset of the directory
_ENTRY = struct.Struct("<ii8s")  # offset, size, name
_FIRST_MAP_LUMPS = ("THINGS", "TEXTMAP")
_BINARY_MAP_LUMPS = frozenset(
    (
        *("THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SEGS", "SSECTORS", "NODES", "SECTORS"),
        *("REJECT", "BLOCKMAP", "BEHAVIOR", "SCRIPTS"),
    )
)


@dataclass(frozen=True, slots=True)
class Lump:
    name: str
    offset: int
    size: int


@dataclass(frozen=True)
class Wad:
    path: Path
    is_game: bool  # an IWAD, which brings its own art
    lumps: tuple[Lump, ...]

    @classmethod
    def open(cls, path: Path) -> "Wad":
        size = check_file(path, "WAD", LIMIT_MB)
        with path.open("rb") as file:
            header = file.read(_HEADER.size)
            if len(header) < _HEADER.size or header[:4] not in (b"IWAD", b"PWAD"):
                raise BadInput(f"{path} is not a WAD: it does not start with IWAD or PWAD")
            kind, count, start = _HEADER.unpack(header)
            if count > LIMIT_LUMPS:
                raise BadInput(f"WAD {path} is over the limit of {LIMIT_LUMPS} lumps")
            if count <= 0 or start < 0 or start + count * _ENTRY.size > size:
                raise BadInput(f"WAD {path} is empty or truncated: its directory is missing")
            file.seek(start)
            entries = _ENTRY.iter_unpack(file.read(count * _ENTRY.size))
        lumps = tuple(
            Lump(name.split(b"\0")[0].decode("latin-1").upper(), offset, length)
            for offset, length, name in entries
        )
        for lump in lumps:
            if lump.size < 0 or (lump.size and not 0 <= lump.offset <= size - lump.size):
                raise BadInput(f"WAD {path} is damaged: lump {lump.name!r} lies outside the file")
        return cls(path.absolute(), kind == b"IWAD", lumps)

    def has_lump(self, name: str) -> bool:
        return any(lump.name == name for lump in self.lumps)

    @property
    def maps(self) -> list[str]:
        """The maps' names in lower case, less any that could pass for an engine option."""
        markers = (a.name for a, b in pairwise(self.lumps) if b.name in _FIRST_MAP_LUMPS)
        safe = (name for name in markers if name.isascii() and name.replace("_", "").isalnum())
        return sorted({name.lower() for name in safe})

    def require_map(self, name: str | None) -> str:
        """The map's proper name, or the first map's."""
        maps = self.maps
        if not maps:
            raise BadInput(f"WAD {self.path} holds no map")
        if name is not None and name.lower() not in maps:
            raise BadInput(f"WAD {self.path} has no map {name!r}: it has {', '.join(maps)}")
        return maps[0] if name is None else name.lower()

    def without_art(self, folder: Path) -> Path:
        """This file or, if it is a whole game, a copy of its maps alone in `folder`."""
        if not self.is_game:
            return self.path
        (folder / self.path.name).write_bytes(self.maps_only())
        return folder / self.path.name

    def maps_only(self) -> bytes:
        """A WAD of these maps and nothing else, to be played with another game's art."""
        lumps = (lump for name in self.maps for lump in self.map_lumps(name))
        return wad_bytes((lump.name, self.read(lump)) for lump in lumps)

    def read(self, lump: Lump) -> bytes:
        if not lump.size:  # a marker's offset can be anything
            return b""
        with self.path.open("rb") as file:
            file.seek(lump.offset)
            return file.read(lump.size)

    def map_lumps(self, name: str) -> list[Lump]:
        start = max(
            index
            for index, (a, b) in enumerate(pairwise(self.lumps))
            if a.name == name.upper() and b.name in _FIRST_MAP_LUMPS
        )
        marker, *rest = self.lumps[start:]
        if rest[0].name == "TEXTMAP":
            inside = takewhile(lambda lump: lump.name != "ENDMAP", rest)
            return [marker, *inside, Lump("ENDMAP", 0, 0)]
        return [marker, *takewhile(lambda lump: lump.name in _BINARY_MAP_LUMPS, rest)]


def wad_bytes(lumps: Iterable[tuple[str, bytes]]) -> bytes:
    """A WAD of these names and contents."""
    body, directory = bytearray(), bytearray()
    for name, content in lumps:
        directory += _ENTRY.pack(_HEADER.size + len(body), len(content), name.encode("latin-1"))
        body += content
    count = len(directory) // _ENTRY.size
    return _HEADER.pack(b"PWAD", count, _HEADER.size + len(body)) + body + directory
