"""Small arenas that are cut out of other maps, with new starts and pickups.

There can be thousands of them, so the network cannot learn them by heart as it does a few maps.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from combobot_training.ace.sandbox import state
from combobot_training.ace.sandbox.maps.generator import WEAPON_TYPES
from combobot_training.ace.sandbox.maps.terrain import Terrain, has_room
from combobot_training.ace.sandbox.state import CELL_UNITS, SOLID, STEP_UNITS, Record, Records
from combobot_training.ace.sandbox.world.pickups import KIND

SIDE_UNITS = (1200, 2600)
AREA_UNITS = (0.7e6, 3.0e6)  # In square units of floor. A typical map of FreeDM has 2.7 million.
MOST_TRAP_SHARE = 0.03  # A trap is floor that a player can drop onto but not come back from.
OPEN_UNITS = 300.0  # A part with a point this far from every edge is mostly outdoor scenery.
WALL_CELLS = (4, 6)  # The thickness of the new walls, for sight and for bodies.
START_TRIES = 8  # Of this many places, a start takes the farthest from the other starts.
ARMED_STARTS_CHANCE = 0.5  # Deathmatch maps often have a weapon at every start.
SHOTGUN_TYPES = 2  # The two shotguns are the first types of item.


def cut_out(terrain: Terrain, rng: np.random.Generator) -> Terrain | None:
    """Wall off a random part of a map. Return None if that part would make a poor arena."""
    grids = terrain.cells.reshape(2, terrain.level["rows"], terrain.level["columns"])
    centre = np.array([rng.integers(side) for side in grids.shape[1:]])
    if not has_room(grids[1, *centre]):
        return None
    half = (rng.uniform(*SIDE_UNITS, 2) / CELL_UNITS / 2).astype(int)
    low, high = np.maximum(centre - half, 0), centre + half
    cells = grids[:, low[0] : high[0], low[1] : high[1]].copy()
    cells["teleport"] = 0
    for grid, thickness in zip(cells, WALL_CELLS, strict=True):
        _wall_in(grid, thickness)

    reached, returning = (_flood(cells[1], centre - low, sign) for sign in (1, -1))
    floor = reached & returning
    trapping = (reached & ~returning).sum() > MOST_TRAP_SHARE * floor.sum()
    spots = np.argwhere(floor & (cells[1]["burn"] | cells[1]["door"] | cells[1]["obstacle"] == 0))
    if trapping or not AREA_UNITS[0] < len(spots) * CELL_UNITS**2 < AREA_UNITS[1]:
        return None
    if CELL_UNITS * cv2.distanceTransform(floor.astype(np.uint8), cv2.DIST_C, 3).max() > OPEN_UNITS:
        return None
    level = np.zeros((), state.LEVEL)
    level["rows"], level["columns"] = floor.shape
    _furnish(level, cells[0], spots, rng)
    _keep_barrels(level, cells[1], terrain.level, CELL_UNITS * complex(low[1], low[0]))
    return Terrain.finish(cells, level, terrain.corner + CELL_UNITS * complex(low[1], -low[0]))


def _wall_in(grid: Records, thickness: int) -> None:
    for edge, wall_deg in ((grid, 0), (grid.T, 90)):
        for strip in (edge[:thickness], edge[-thickness:]):
            strip["floor"], strip["ceiling"], strip["wall_deg"] = SOLID, -SOLID, wall_deg
            strip["door"], strip["lift"], strip["obstacle"], strip["mirror"] = 0, False, 0, False


def _keep_barrels(level: Record, body_cells: Records, whole: Record, corner: complex) -> None:
    """Copy the barrels that stand in a part of a map, and number them anew."""
    kept = np.flatnonzero(np.isin(1 + np.arange(state.BARRELS), body_cells["obstacle"]))
    level["barrel_count"], level["barrels"][: len(kept)] = len(kept), whole["barrels"][kept]
    level["barrels"]["place"] -= corner
    numbers = np.arange(state.PILLAR + 1)
    numbers[1 + kept] = 1 + np.arange(len(kept))
    body_cells["obstacle"] = numbers[body_cells["obstacle"]]


def _flood(body_cells: Records, start: Records, sign: int) -> NDArray[np.bool_]:
    """Return the cells that a player at `start` can reach or, with -1, those that reach it."""
    heights = (sign * body_cells["floor"]).astype(np.float32)
    mask = np.pad(~has_room(body_cells), 1).astype(np.uint8)
    flags = 4 | cv2.FLOODFILL_MASK_ONLY | 2 << 8  # It goes to four neighbours, and writes twos.
    cv2.floodFill(heights, mask, start[::-1].tolist(), (0,), (SOLID,), (STEP_UNITS,), flags)
    return np.asarray(mask[1:-1, 1:-1] == 2)


def _furnish(level: Record, sight_cells: Records, spots: Records, rng: np.random.Generator) -> None:
    starts = rng.choice(spots, 1)
    for _ in range(rng.integers(3, 10)):
        tried = rng.choice(spots, START_TRIES)
        apart = np.abs(_places(tried)[:, None] - _places(starts)).min(1)
        starts = np.vstack((starts, tried[apart.argmax()]))
    level["spawn_count"] = len(starts)
    level["spawn_places"][: len(starts)] = _places(starts)
    level["spawn_facings"][: len(starts)] = np.exp(2j * np.pi * rng.random(len(starts)))

    weapons = rng.integers(WEAPON_TYPES, size=rng.integers(1, 8))
    supplies = rng.integers(WEAPON_TYPES, len(KIND), size=rng.integers(2, 30))
    types = np.concatenate((weapons, supplies))
    at = rng.choice(spots, len(types))
    if rng.random() < ARMED_STARTS_CHANCE:
        types = np.append(types, [rng.integers(SHOTGUN_TYPES)] * len(starts))
        at = np.vstack((at, starts))
    order, items = rng.permutation(len(types)), level["items"][: len(types)]
    level["item_count"] = len(types)
    items["type"], items["place"] = types[order], _places(at[order])
    items["height"] = sight_cells["floor"][*at[order].T]


def _places(spots: Records) -> Records:
    return (spots + 0.5) @ np.array((1j, 1)) * CELL_UNITS
