"""The directory of a WAD or a PK3. The engine ignores or crashes on a bad one, so we check it."""

import io
import lzma
import re
import struct
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, takewhile
from pathlib import Path, PurePosixPath
from typing import IO

from combobot.support.errors import BadInput
from combobot.support.files import MEGABYTE, check_file, write_atomically

LIMIT_MB = 512  # It holds for a file, and for all that an archive unpacks to.
LIMIT_LUMPS = 200_000

_HEADER = struct.Struct("<4sii")  # kind, number of lumps, offset of the directory
_ENTRY = struct.Struct("<ii8s")  # offset, size, name
_DOOM_THING, _HEXEN_THING = struct.Struct("<2h2xh2x"), struct.Struct("<2x2h4xh8x")  # x, y, type
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, OSError)
_DEATHMATCH_START = 11  # This is its type of thing.
_TEXT_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_TEXT_FIELD = re.compile(r"\b(\w+)\s*=\s*([^;]*?)\s*;")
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
    member: str | None = None  # In an archive, this is the file that the offset counts from.


@dataclass(frozen=True)
class Wad:
    path: Path
    is_game: bool  # It is an IWAD, which brings its own art.
    lumps: tuple[Lump, ...]
    # These are the WADs inside an archive, by their names there. Each is unpacked only once.
    inner_wads: dict[str, bytes] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def open(cls, path: Path) -> "Wad":
        size = check_file(path, "WAD", LIMIT_MB)
        with path.open("rb") as file:
            signature = file.read(4)
            if signature.startswith(b"7z"):
                raise BadInput(f"{path} is a 7z archive: repack it as a PK3, which is a zip file")
            if signature.startswith(b"PK"):
                return cls._of_archive(path)
            file.seek(0)
            lumps = _wad_lumps(file, size, str(path))
        return cls(path.absolute(), signature == b"IWAD", tuple(lumps))

    @classmethod
    def _of_archive(cls, path: Path) -> "Wad":
        try:
            return cls(path.absolute(), False, *_unpacked(path))
        except BadInput:
            raise
        except (*_ZIP_ERRORS, ValueError) as error:
            raise BadInput(f"archive {path} is damaged or encrypted: {error}") from None

    def has_lump(self, name: str) -> bool:
        return any(lump.name == name for lump in self.lumps)

    @cached_property
    def _markers(self) -> dict[str, int]:
        """Each map's name, with the index of its marker. Of two with one name, the later counts."""
        pairs = enumerate(pairwise(self.lumps))
        return {a.name: index for index, (a, b) in pairs if b.name in _FIRST_MAP_LUMPS}

    @cached_property
    def maps(self) -> list[str]:
        """The maps' names in lower case, without any that could pass for an engine option."""
        safe = (n for n in self._markers if n.isascii() and n.replace("_", "").isalnum())
        return sorted(name.lower() for name in safe)

    def require_map(self, name: str | None) -> None:
        """Refuse a WAD that lacks this map or, without a name, one that has no map at all."""
        maps = self.maps
        if not maps:
            raise BadInput(f"WAD {self.path} holds no map")
        if name is not None and name.lower() not in maps:
            raise BadInput(f"WAD {self.path} has no map {name!r}: it has {', '.join(maps)}")

    def deathmatch_starts(self, name: str) -> list[complex]:
        lumps = {lump.name: lump for lump in self.map_lumps(name)}
        if "TEXTMAP" in lumps:
            blocks = text_blocks(self.read(lumps["TEXTMAP"]), "thing")["thing"]
            starts = (one for one in blocks if one.get("type") == str(_DEATHMATCH_START))
            try:
                return [complex(float(one.get("x", 0)), float(one.get("y", 0))) for one in starts]
            except ValueError:
                raise BadInput(f"{name} of {self.path} has a damaged start") from None
        thing = _HEXEN_THING if "BEHAVIOR" in lumps else _DOOM_THING
        content = self.read(lumps["THINGS"])
        things = thing.iter_unpack(content[: len(content) - len(content) % thing.size])
        return [complex(x, y) for x, y, kind in things if kind == _DEATHMATCH_START]

    def without_art(self, folder: Path) -> Path:
        """Return this file or, if it is a whole game, a copy of its maps alone in `folder`."""
        if not self.is_game:
            return self.path
        write_atomically(folder / self.path.name, self.maps_only())
        return folder / self.path.name

    def maps_only(self) -> bytes:
        """Make a WAD of these maps and nothing else, to be played with another game's art."""
        lumps = (lump for name in self.maps for lump in self.map_lumps(name))
        return wad_bytes((lump.name, self.read(lump)) for lump in lumps)

    def read(self, lump: Lump) -> bytes:
        if not lump.size:  # A marker's offset can be anything.
            return b""
        if lump.member in self.inner_wads:
            return self.inner_wads[lump.member][lump.offset : lump.offset + lump.size]
        if lump.member is not None:
            with zipfile.ZipFile(self.path) as archive:
                return archive.read(lump.member)
        with self.path.open("rb") as file:
            file.seek(lump.offset)
            return file.read(lump.size)

    def map_lumps(self, name: str) -> list[Lump]:
        start = self._markers[name.upper()]
        marker, rest = self.lumps[start], (self.lumps[n] for n in range(start + 1, len(self.lumps)))
        if self.lumps[start + 1].name == "TEXTMAP":
            inside = takewhile(lambda lump: lump.name != "ENDMAP", rest)
            return [marker, *inside, Lump("ENDMAP", 0, 0)]
        return [marker, *takewhile(lambda lump: lump.name in _BINARY_MAP_LUMPS, rest)]


def _wad_lumps(file: IO[bytes], size: int, label: str) -> list[Lump]:
    header = file.read(_HEADER.size)
    if len(header) < _HEADER.size or header[:4] not in (b"IWAD", b"PWAD"):
        raise BadInput(f"{label} is not a WAD or a PK3: it does not start like either")
    _, count, start = _HEADER.unpack(header)
    if count > LIMIT_LUMPS:
        raise BadInput(f"WAD {label} is over the limit of {LIMIT_LUMPS} lumps")
    if count <= 0 or start < 0 or start + count * _ENTRY.size > size:
        raise BadInput(f"WAD {label} is empty or truncated: its directory is missing")
    file.seek(start)
    lumps = [
        Lump(name.split(b"\0")[0].decode("latin-1").upper(), offset, length)
        for offset, length, name in _ENTRY.iter_unpack(file.read(count * _ENTRY.size))
    ]
    for lump in lumps:
        if lump.size < 0 or (lump.size and not 0 <= lump.offset <= size - lump.size):
            raise BadInput(f"WAD {label} is damaged: lump {lump.name!r} lies outside the file")
    return lumps


def _unpacked(path: Path) -> tuple[tuple[Lump, ...], dict[str, bytes]]:
    """The engine loads an archive's files, then the WADs at its top. It finds maps in `maps/`."""
    found, inner_wads = list[Lump](), dict[str, bytes]()
    with zipfile.ZipFile(path) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        if len(entries) > LIMIT_LUMPS:
            raise BadInput(f"archive {path} is over the limit of {LIMIT_LUMPS} files")
        if sum(entry.file_size for entry in entries) > LIMIT_MB * MEGABYTE:
            raise BadInput(f"archive {path} unpacks to over the limit of {LIMIT_MB} MB")
        for entry in sorted(entries, key=lambda e: ("/" not in e.filename, e.filename.lower())):
            name = PurePosixPath(entry.filename.upper())
            if name.suffix == ".WAD" and name.parent.parts in ((), ("MAPS",)):
                content = inner_wads[entry.filename] = archive.read(entry)
                lumps = _wad_lumps(io.BytesIO(content), len(content), f"{entry.filename} in {path}")
                if name.parent.parts:  # Such a map is named after its file.
                    lumps[0] = replace(lumps[0], name=name.stem)
                found += (replace(lump, member=entry.filename) for lump in lumps)
            elif not name.parent.parts and name.stem not in _FIRST_MAP_LUMPS:
                found.append(Lump(name.stem, 0, entry.file_size, entry.filename))
            if len(found) > LIMIT_LUMPS:
                raise BadInput(f"archive {path} is over the limit of {LIMIT_LUMPS} lumps")
    return tuple(found), inner_wads


def text_blocks(textmap: bytes, kinds: str = r"\w+") -> dict[str, list[dict[str, str]]]:
    """The fields of each block of a map in the text format (UDMF), by the kind of block."""
    blocks, text = defaultdict(list), _TEXT_COMMENT.sub("", textmap.decode("latin-1").lower())
    for kind, body in re.findall(rf"\b({kinds})\s*\{{([^}}]*)", text):
        blocks[kind].append(dict(_TEXT_FIELD.findall(body)))
    return blocks


def wad_bytes(lumps: Iterable[tuple[str, bytes]]) -> bytes:
    """Make a WAD of these names and contents."""
    body, directory = bytearray(), bytearray()
    for name, content in lumps:
        directory += _ENTRY.pack(_HEADER.size + len(body), len(content), name.encode("latin-1"))
        body += content
    count = len(directory) // _ENTRY.size
    return _HEADER.pack(b"PWAD", count, _HEADER.size + len(body)) + body + directory
