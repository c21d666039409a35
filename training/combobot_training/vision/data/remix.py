"""A map in other textures, light, scenery and size, so that a few maps teach as much as many."""

import random
import re
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from combobot.engine.files.wad import Wad, wad_bytes
from combobot_training.vision.data.textures import invented_texture

_VERTEX = struct.Struct("<hh")
_THING = struct.Struct("<hhhHH")  # A thing has x, y, an angle, a type and flags.
_LINE = struct.Struct("<10xHH")  # Of a line, we read only its two sides.
# A side has two offsets, an upper, a lower and a middle texture, and its sector.
_SIDE = struct.Struct("<hh8s8s8sH")
# A sector has two heights, two flats, a light level, a special and a tag.
_SECTOR = struct.Struct("<hh8s8shHH")
_NO_SIDE = 0xFFFF
_KEPT = (b"-", b"F_SKY1")
_SKIES = (b"SKY1", b"SKY2", b"SKY3")
# These follow from a map's vertices. The engine builds them when they are empty.
_DERIVED = ("SEGS", "SSECTORS", "NODES", "BLOCKMAP")
_MAX_SPAN_UNITS = 24_000
FENCES = (b"MID", b"BRNSMAL")

# Doom's numbers for the things in a map.
_WEAPONS = (2001, 82, 2002, 2003, 2004, 2006, 2005)
_SUPPLIES = (2007, 2048, 2008, 2049, 2010, 2046, 2047, 17, 8, 2011, 2012, 2014, 2015, 2018, 2019)
_SPHERES = (2013, 83, 2023, 2025, 2026)
_SCATTERED = 5 * _WEAPONS[:6] + _SUPPLIES + _SPHERES[:2] + (2001,)  # The shotgun is the faintest.
_SCENERY = (
    *(2035, 70, 2028, 85, 86, 34, 35, 44, 45, 46, 55, 56, 57, 48, 30, 31, 32, 33, 36, 37, 41, 42),
    *(43, 47, 54, 25, 26, 27, 28, 29, 49, 50, 51, 52, 53, 59, 60, 61, 62, 63, 73, 74, 75, 76, 77),
    *(78, 10, 12, 15, 18, 19, 20, 21, 22, 24),
)
# Our games never spawn these.
_MONSTERS = (3001, 3002, 3003, 3004, 3005, 3006, 9, 58, 65, 66, 67, 68, 69)
_EVERY_MODE = 7


@dataclass(frozen=True)
class RemixSettings:
    light_per_map: float = 24.0  # These are standard deviations, on Doom's light scale of 0 to 255.
    light_per_sector: float = 12.0
    min_light: int = 80
    supplies_to_scenery: float = 0.2
    monsters_to_things: float = 0.3
    # A map gets one of these numbers of further pickups, since weapons are otherwise rare in view.
    scattered_pickups: tuple[int, ...] = (0, 100, 200, 300)
    scatter_units: float = 160.0  # This is their deviation from the things that were there.
    # A map takes one of these shares of its textures from invented ones.
    invented_shares: tuple[float, ...] = (0.0, 0.0, 0.25, 0.5, 0.9)
    # A map's floor plan is stretched by one of these, which puts its players farther apart.
    stretches: tuple[float, ...] = (1.0, 1.0, 1.0, 1.3, 1.6, 2.0)


class Remix:
    def __init__(self, iwad: Wad, rng: random.Random, settings: RemixSettings) -> None:
        self._rng = rng
        self._settings = settings
        self._invented: dict[bytes, bytes] = {}  # Each new name has its PNG file.
        self._invented_share = rng.choice(settings.invented_shares)
        if rng.random() < self._invented_share:
            self._invented = dict.fromkeys(_SKIES, invented_texture(rng.getrandbits(32)))
        walls, floors = list(wall_textures(iwad)), list(flats(iwad))
        solid = [name for name in walls if not name.startswith(FENCES)]
        self._wall = self._shuffle(solid, self._invented_share)
        self._fence = self._shuffle([name for name in walls if name.startswith(FENCES)], 0.0)
        self._flat = self._shuffle(floors, self._invented_share)
        self._light_shift = rng.gauss(0, settings.light_per_map)

    def wad(self, source: Wad, map_name: str) -> bytes:
        """Return `source` with this map remixed."""
        own = {lump.name: lump for lump in source.map_lumps(map_name)}
        old = {name: source.read(lump) for name, lump in own.items()}
        if "TEXTMAP" in old:
            new = {"TEXTMAP": self._text_map(old["TEXTMAP"])}
        elif "BEHAVIOR" in old:  # Hexen's format lays out its lines and things in another way.
            new = {"SECTORS": self._sectors(old["SECTORS"])}
        else:
            new = {
                "SECTORS": self._sectors(old["SECTORS"]),
                "SIDEDEFS": self._sides(old["SIDEDEFS"], old["LINEDEFS"]),
                "THINGS": self._things(old["THINGS"]),
            }
            new |= _stretched(
                old["VERTEXES"], new["THINGS"], self._rng.choice(self._settings.stretches)
            )
        changed = {own[name]: content for name, content in new.items() if name in own}
        lumps = [(x.name, changed[x] if x in changed else source.read(x)) for x in source.lumps]
        textures = [(name.decode(), png) for name, png in self._invented.items()]
        return wad_bytes((*lumps, ("TX_START", b""), *textures, ("TX_END", b"")))

    def _shuffle(self, names: list[bytes], invented_share: float) -> Callable[[bytes], bytes]:
        """Each old name gets one new name, so that what belonged together still does."""

        def draw() -> bytes:
            if self._rng.random() >= invented_share:
                return self._rng.choice(names)
            name = b"NEW%d" % len(self._invented)
            self._invented[name] = invented_texture(self._rng.getrandbits(32))
            return name

        chosen: dict[bytes, bytes] = defaultdict(draw)

        def swap(padded: bytes) -> bytes:
            name = padded.split(b"\0")[0].upper()
            return name if name in _KEPT or not name or not names else chosen[name]

        return swap

    def _light(self, level: int) -> int:
        level += round(self._rng.gauss(self._light_shift, self._settings.light_per_sector))
        return min(max(level, self._settings.min_light), 255)

    def _sectors(self, lump: bytes) -> bytes:
        return b"".join(
            _SECTOR.pack(low, high, self._flat(floor), self._flat(top), self._light(light), *rest)
            for low, high, floor, top, light, *rest in _SECTOR.iter_unpack(lump)
        )

    def _sides(self, lump: bytes, lines: bytes) -> bytes:
        # The middle of a line between two rooms must stay see-through.
        between = {
            side for pair in _LINE.iter_unpack(lines) if _NO_SIDE not in pair for side in pair
        }
        sides = []
        for number, (x, y, upper, lower, middle, sector) in enumerate(_SIDE.iter_unpack(lump)):
            middle = self._fence(middle) if number in between else self._wall(middle)
            sides.append(_SIDE.pack(x, y, self._wall(upper), self._wall(lower), middle, sector))
        return b"".join(sides)

    def _things(self, lump: bytes) -> bytes:
        rng, things = self._rng, []
        for x, y, angle, kind, flags in _THING.iter_unpack(lump):
            if kind in _WEAPONS:
                kind = rng.choice(_WEAPONS)
            elif kind in _SCENERY:
                kind = rng.choice(_SCENERY)
            elif kind in _SUPPLIES:
                scenery = rng.random() < self._settings.supplies_to_scenery
                kind = rng.choice(_SCENERY if scenery else 3 * _SUPPLIES + _SPHERES)
            elif kind in _MONSTERS and rng.random() < self._settings.monsters_to_things:
                kind, flags = rng.choice(_SCENERY + _SUPPLIES + _WEAPONS), _EVERY_MODE
            things.append((x, y, angle, kind, flags))
        places = [thing[:2] for thing in things]
        for place in rng.choices(places, k=rng.choice(self._settings.scattered_pickups)):
            x, y = (round(rng.gauss(part, self._settings.scatter_units)) for part in place)
            if max(abs(x), abs(y)) < 2**15:
                things.append((x, y, 0, rng.choice(_SCATTERED), _EVERY_MODE))
        return b"".join(_THING.pack(*thing) for thing in things)

    def _text_map(self, text: bytes) -> bytes:
        def texture(match: re.Match[bytes]) -> bytes:
            swap = self._fence if match[3].upper().startswith(FENCES) else self._wall
            swap = self._flat if match[2].lower() in (b"floor", b"ceiling") else swap
            return match[1] + swap(match[3]) + b'"'

        text = re.sub(rb'(?i)(\btexture(\w+)\s*=\s*")([^"]*)"', texture, text)
        return re.sub(
            rb"(?i)(\blightlevel\s*=\s*)(\d+)",
            lambda m: b"%s%d" % (m[1], self._light(int(m[2]))),
            text,
        )


def _stretched(vertices: bytes, things: bytes, factor: float) -> dict[str, bytes]:
    """Return the lumps that change when a map is stretched about its centre."""
    xs, ys = zip(*_VERTEX.iter_unpack(vertices), strict=True)
    if factor == 1 or factor * max(max(xs) - min(xs), max(ys) - min(ys)) > _MAX_SPAN_UNITS:
        return {}

    def moved(x: int, y: int) -> tuple[int, int]:
        x, y = min(max(x, left), right), min(max(y, bottom), top)
        return round(factor * (x - (left + right) / 2)), round(factor * (y - (bottom + top) / 2))

    left, right, bottom, top = min(xs), max(xs), min(ys), max(ys)
    return {
        "VERTEXES": b"".join(_VERTEX.pack(*moved(x, y)) for x, y in zip(xs, ys, strict=True)),
        "THINGS": b"".join(
            _THING.pack(*moved(x, y), *rest) for x, y, *rest in _THING.iter_unpack(things)
        ),
        **dict.fromkeys(_DERIVED, b""),
    }


def wall_textures(iwad: Wad) -> Iterator[bytes]:
    for lump in iwad.lumps:
        if lump.name in ("TEXTURE1", "TEXTURE2"):
            table = iwad.read(lump)
            (count,) = struct.unpack_from("<i", table)
            # The first is Doom's placeholder, which is never drawn.
            for offset in struct.unpack_from(f"<{count}i", table, 4)[1:]:
                yield table[offset : offset + 8].split(b"\0")[0].upper()


def flats(iwad: Wad) -> Iterator[bytes]:
    onwards = dropwhile(lambda lump: lump.name != "F_START", iwad.lumps)
    for lump in takewhile(lambda lump: lump.name != "F_END", onwards):
        if lump.size and lump.name != "F_SKY1":
            yield lump.name.encode("latin-1")
