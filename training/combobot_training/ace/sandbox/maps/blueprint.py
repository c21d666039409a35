"""What the sandbox needs to know of a map, read from its WAD."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from combobot.engine.files.map_lines import VOID, Lines, text_blocks
from combobot.engine.files.wad import Wad

log = logging.getLogger(__name__)

Numbers = NDArray[np.int64]

# Each pair holds Doom's numbers for a special, and then ZDoom's.
_LIFTS = (10, 21, 62, 88, 120, 121, 122, 123), (62, 206)
_TELEPORTS = (39, 97), (70, 71)
_MIRRORS = (), (182,)
_3D_FLOORS = (281, 289, *range(300, 307), 332, *range(400, 409), *range(413, 418)), (160,)
_BURNS = {4: 20, 5: 10, 7: 5, 16: 20}, {68: 20, 69: 10, 71: 5, 80: 20}
# Boom added two bits to a sector's special that also make it hurt. ZDoom keeps them higher up.
_BURN_BITS_SHIFTS, _BURN_BY_BITS = (5, 8), (0, 5, 10, 20)
_DOOR_GAP_UNITS = 4
DEATHMATCH_START = 11
_STARTS = (1, 2, 3, 4, DEATHMATCH_START)  # These count whatever their flags say.
# The flags of a thing in the two binary formats. Matches are played at the third skill.
_THIRD_SKILL, _NOT_IN_DEATHMATCH, _OLD_EDITOR, _HEXEN_DEATHMATCH = 0x2, 0x20, 0x100, 0x400


@dataclass(frozen=True)
class Blueprint:
    lines: Lines
    teleport_tags: Numbers  # For each line, the tag of the sector that it leads to, or 0.
    mirrors: NDArray[np.bool_]  # For each line.
    floors: Numbers  # This and the next five have an entry for each sector.
    ceilings: Numbers  # A door's is that of the open door.
    tags: Numbers
    doors: NDArray[np.bool_]
    lifts: NDArray[np.bool_]
    burns: Numbers
    things: NDArray[np.float64]  # Rows of x, y, angle and Doom's number for the thing.

    @classmethod
    def read(cls, wad: Wad, map_name: str) -> "Blueprint":
        lumps = {lump.name: wad.read(lump) for lump in wad.map_lumps(map_name)}
        specials, sectors, things, spawned = (_of_text if "TEXTMAP" in lumps else _of_binary)(lumps)
        zdoom = "TEXTMAP" in lumps or "BEHAVIOR" in lumps
        lines, (floors, ceilings, kinds, tags) = Lines.read(wad, map_name), sectors.T
        special, target = specials.T
        if np.isin(special, _3D_FLOORS[zdoom]).any():
            log.warning(
                "%s has 3D floors, such as bridges, which training leaves out: the ace will learn"
                " a map without them, and may play this one badly",
                map_name,
            )
        pressed = np.isin(np.arange(len(floors)), lines.left[special != 0])
        doors = (ceilings <= floors) & (pressed | (tags != 0))
        open_ceilings = ceilings.copy()
        for door in np.flatnonzero(doors):
            beside = np.append(lines.left[lines.right == door], lines.right[lines.left == door])
            beside = beside[(beside != VOID) & ~doors[beside]]
            if len(beside):
                open_ceilings[door] = ceilings[beside].min() - _DOOR_GAP_UNITS
        return cls(
            lines=lines,
            teleport_tags=np.where(np.isin(special, _TELEPORTS[zdoom]), target, 0),
            mirrors=np.isin(special, _MIRRORS[zdoom]),
            floors=floors,
            ceilings=open_ceilings,
            tags=tags,
            doors=doors,
            lifts=np.isin(tags, target[np.isin(special, _LIFTS[zdoom])]) & (tags != 0),
            burns=np.array([_burn(kind, zdoom) for kind in kinds.tolist()]),
            things=things[spawned | np.isin(things[:, 3], _STARTS)],
        )

    def stretched(self, x: float, y: float) -> "Blueprint":
        """A copy with its two axes multiplied by these. A negative one mirrors it."""
        lines, things = self.lines, self.things.copy()
        start, end = lines.start * (x, y), lines.end * (x, y)
        if x * y < 0:  # Each sector must stay on its side of a line.
            start, end = end, start
        angles = np.radians(things[:, 2])
        things[:, :2] *= x, y
        things[:, 2] = np.degrees(np.arctan2(np.sin(angles) * y, np.cos(angles) * x))
        return replace(self, lines=replace(lines, start=start, end=end), things=things)


def _burn(special: int, zdoom: bool) -> int:
    bits, kind = divmod(special, 1 << _BURN_BITS_SHIFTS[zdoom])
    return _BURNS[zdoom].get(kind, _BURN_BY_BITS[bits % len(_BURN_BY_BITS)])


_Tables = tuple[Numbers, Numbers, NDArray[np.float64], NDArray[np.bool_]]


def _of_binary(lumps: dict[str, bytes]) -> _Tables:
    """The lines' specials and targets, the sectors' heights, specials and tags, the things, and
    which of them a deathmatch spawns."""

    def table(name: str, words: int) -> Numbers:
        return np.frombuffer(lumps[name], "<i2").reshape(-1, words).astype(np.int64)

    sectors = table("SECTORS", 13)[:, (0, 1, 11, 12)]
    if "BEHAVIOR" in lumps:  # Hexen's format packs a special and its first argument into a word.
        packed = table("LINEDEFS", 8)[:, 3]
        specials = np.column_stack((packed & 0xFF, packed >> 8 & 0xFF))
        things = table("THINGS", 10)[:, (1, 2, 4, 5, 6)]
        in_deathmatch = things[:, 4] & _HEXEN_DEATHMATCH > 0
    else:
        specials, things = table("LINEDEFS", 7)[:, 3:5], table("THINGS", 5)
        in_deathmatch = things[:, 4] & (_NOT_IN_DEATHMATCH | _OLD_EDITOR) != _NOT_IN_DEATHMATCH
    spawned = in_deathmatch & (things[:, 4] & _THIRD_SKILL > 0)
    return specials, sectors, things[:, :4].astype(np.float64), spawned


def _of_text(lumps: dict[str, bytes]) -> _Tables:
    blocks = text_blocks(lumps["TEXTMAP"])

    def table(kind: str, keys: Iterable[str]) -> NDArray[np.float64]:
        return np.array([[float(block.get(key, 0)) for key in keys] for block in blocks[kind]])

    return (
        table("linedef", ("special", "arg0")).astype(np.int64),
        table("sector", ("heightfloor", "heightceiling", "special", "id")).astype(np.int64),
        table("thing", ("x", "y", "angle", "type")),
        np.array([one.get("dm") == one.get("skill3") == "true" for one in blocks["thing"]], bool),
    )
