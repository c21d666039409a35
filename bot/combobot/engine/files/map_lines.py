"""A map's lines, read from its WAD for labelling. A player never does this.

The engine lists each sector's lines too, but not on which side of them the sector lies.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from combobot.engine.files.wad import Wad
from combobot.engine.files.wad import text_blocks as text_blocks

VOID = -1
_NO_SIDE = 0xFFFF
_BLOCKING = 1


@dataclass(frozen=True)
class Lines:
    start: NDArray[np.float64]  # lines x 2
    end: NDArray[np.float64]
    right: NDArray[np.int64]  # This is the sector on that side, or VOID.
    left: NDArray[np.int64]
    blocking: NDArray[np.bool_]
    # Each sector's floor and ceiling when the map starts.
    heights: NDArray[np.float64] = field(default_factory=lambda: np.zeros((0, 2)))

    @classmethod
    def read(cls, wad: Wad, map_name: str) -> "Lines":
        lumps = {lump.name: wad.read(lump) for lump in wad.map_lumps(map_name)}
        if "TEXTMAP" in lumps:
            return cls._of_text(text_blocks(lumps["TEXTMAP"]))
        words = 8 if "BEHAVIOR" in lumps else 7  # Hexen's format, or Doom's
        lines = np.frombuffer(lumps["LINEDEFS"], "<u2").reshape(-1, words).astype(np.int64)
        points = np.frombuffer(lumps["VERTEXES"], "<i2").reshape(-1, 2).astype(np.float64)
        sectors = np.append(np.frombuffer(lumps["SIDEDEFS"], "<u2")[14::15].astype(np.int64), VOID)
        right, left = sectors[np.where(lines[:, -2:] == _NO_SIDE, -1, lines[:, -2:])].T
        blocking = lines[:, 2] & _BLOCKING > 0
        heights = np.frombuffer(lumps["SECTORS"], "<i2").reshape(-1, 13)[:, :2].astype(np.float64)
        return cls(points[lines[:, 0]], points[lines[:, 1]], right, left, blocking, heights)

    @classmethod
    def _of_text(cls, blocks: dict[str, list[dict[str, str]]]) -> "Lines":
        points = np.array([(float(one["x"]), float(one["y"])) for one in blocks["vertex"]])
        sectors = np.array([*(int(side["sector"]) for side in blocks["sidedef"]), VOID])
        first, second, front, back = (
            np.array([int(line.get(key, -1)) for line in blocks["linedef"]])
            for key in ("v1", "v2", "sidefront", "sideback")
        )
        flags = ("blocking", "blockplayers", "blockeverything")
        blocking = [any(line.get(flag) == "true" for flag in flags) for line in blocks["linedef"]]
        keys = ("heightfloor", "heightceiling")
        heights = np.array([[float(one.get(key, 0)) for key in keys] for one in blocks["sector"]])
        right, left = sectors[front], sectors[back]
        return cls(points[first], points[second], right, left, np.array(blocking), heights)
