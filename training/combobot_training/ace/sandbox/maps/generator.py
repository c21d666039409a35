"""Random maps of rooms, corridors, pillars and platforms, larger and emptier than FreeDM's."""

import numpy as np
from numpy.typing import NDArray

from combobot.engine.files.map_lines import VOID, Lines
from combobot_training.ace.sandbox.maps.blueprint import DEATHMATCH_START, Blueprint
from combobot_training.ace.sandbox.world.pickups import DOOM_NUMBER

TILE_UNITS = 64
FLOORS = (0, 16, 64)  # A tile's sector is its index here: the ground, a step, or a platform.
CEILING = 256
STARTS = 10
WEAPON_TYPES = 6  # The first types of item.


def generate(rng: np.random.Generator) -> Blueprint:
    tiles = _tiles(rng)
    ground = (np.argwhere((tiles == 0) | (tiles == 1)) + 0.5) * TILE_UNITS
    weapons = rng.choice(DOOM_NUMBER[:WEAPON_TYPES], rng.integers(5, 14))
    supplies = rng.choice(DOOM_NUMBER[WEAPON_TYPES:], rng.integers(10, 50))
    kinds = np.concatenate(([DEATHMATCH_START] * STARTS, weapons, supplies))[: len(ground)]
    places = ground[rng.permutation(len(ground))[: len(kinds)]]
    lines, none = _lines(tiles), np.zeros(len(FLOORS), np.int64)
    return Blueprint(
        lines=lines,
        teleport_tags=np.zeros(len(lines.start), np.int64),
        mirrors=np.zeros(len(lines.start), bool),
        floors=np.array(FLOORS),
        ceilings=none + CEILING,
        tags=none,
        doors=none != 0,
        lifts=none != 0,
        burns=none,
        things=np.column_stack((places, 45 * rng.integers(8, size=len(kinds)), kinds)),
    )


def _tiles(rng: np.random.Generator) -> NDArray[np.int64]:
    """Sectors by x and y. Corridors join each room to the next, and the last to the first."""
    side = rng.integers(26, 56)
    tiles, centres = np.full((side, side), VOID), []
    for _ in range(rng.integers(4, 4 + side // 6)):
        size = rng.integers(4, 16, 2)
        low = rng.integers(2, side - size - 1)
        tiles[low[0] : low[0] + size[0], low[1] : low[1] + size[1]] = rng.integers(2)
        centres.append(low + size // 2)
        for _ in range(size.prod() // 40):
            x, y = rng.integers(low + 1, low + size - 2)
            tiles[x : x + rng.integers(1, 3), y : y + rng.integers(1, 3)] = rng.choice((VOID, 2))
    for (x, y), (next_x, next_y) in zip(centres, np.roll(centres, 1, 0), strict=True):
        width = rng.choice((1, 2, 2, 2, 3))
        tiles[min(x, next_x) : max(x, next_x) + width, y : y + width] = 0
        tiles[next_x : next_x + width, min(y, next_y) : max(y, next_y) + width] = 0
    return tiles


def _lines(tiles: NDArray[np.int64]) -> Lines:
    """A line between each two tiles that differ. Those along y run north, and the others east."""
    east, north = (np.argwhere(tiles != np.roll(tiles, 1, axis)) for axis in (0, 1))
    start = np.vstack((east, north))
    end = np.vstack((np.add(east, (0, 1)), np.add(north, (1, 0))))
    right = np.append(tiles[*east.T], tiles[*np.subtract(north, (0, 1)).T])
    left = np.append(tiles[*np.subtract(east, (1, 0)).T], tiles[*north.T])
    scale = np.float64(TILE_UNITS)
    return Lines(start * scale, end * scale, right, left, np.zeros(len(start), bool))
