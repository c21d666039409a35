"""Turning a blueprint into the grids of cells, the spawn points and the items of a level."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from combobot.engine.files.map_lines import VOID
from combobot.engine.files.wad import Wad
from combobot.support.errors import BadInput
from combobot.world.weapons import BONUS
from combobot_training.ace.sandbox import state
from combobot_training.ace.sandbox.compiling import entry_point
from combobot_training.ace.sandbox.maps.blueprint import DEATHMATCH_START, Blueprint
from combobot_training.ace.sandbox.state import CELL_UNITS, SOLID, Record, Records
from combobot_training.ace.sandbox.world.pickups import DOOM_NUMBER, KIND, REACH_UNITS

TELEPORT_DESTINATION = 14
BARREL, BARREL_HEALTH = 2035, 20
PILLARS = (  # Lamps, torches and trees count as pillars too.
    *(70, 2028, 85, 86, 35, 44, 45, 46, 55, 56, 57, 48, 30, 31, 32, 33, 36, 37, 41, 42, 43),
    *(47, 54, 25, 26, 27, 28, 29),
)
MARGIN_UNITS = 64.0
LIMIT_UNITS = 16_384
# A line counts for the cells whose centres lie this near it, along both axes.
SIGHT_REACH_UNITS = 4.1
BODY_REACH_UNITS = 15.0
PILLAR_REACH_UNITS = 28.0
OBSTACLE_REACH_UNITS = 22.0  # This is from a barrel for bodies, and from a pillar for missiles.
_NUDGES = CELL_UNITS * np.array((0, 1, -1, 1j, -1j, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j))


@dataclass(frozen=True)
class Terrain:
    cells: Records  # The grid for sight, and then the one for bodies.
    level: Record
    corner: complex  # The map's own coordinates of the place 0.
    weight: float = 1.0  # A map's chance of being drawn for a match is in proportion to this.

    @property
    def floor_cells(self) -> int:
        return int(has_room(self.cells[len(self.cells) // 2 :]).sum())

    @classmethod
    def build(cls, blueprint: Blueprint) -> "Terrain":
        lines = blueprint.lines
        points = np.vstack((lines.start, lines.end))
        if np.ptp(points, axis=0).max() > LIMIT_UNITS:
            raise BadInput(f"it is over the limit of {LIMIT_UNITS} units across")
        left, top = (np.array((points[:, 0].min(), points[:, 1].max())) // CELL_UNITS) * CELL_UNITS
        corner = complex(left - MARGIN_UNITS, top + MARGIN_UNITS)
        start, end, places = (
            np.conj(xy[:, 0] + 1j * xy[:, 1] - corner)
            for xy in (lines.start, lines.end, blueprint.things)
        )
        columns, rows = ((np.ptp(points, axis=0) + 3 * MARGIN_UNITS) // CELL_UNITS).astype(int)
        sector_of = _sector_grid(start, end, lines.left, lines.right, rows, columns)
        sectors = _sector_cells(blueprint)
        cells = np.stack((sectors[sector_of], sectors[sector_of]))
        level = np.zeros((), state.LEVEL)
        level["columns"], level["rows"] = columns, rows
        kinds, at = blueprint.things[:, 3], _cells_at(places, rows, columns)
        facings = np.exp(-1j * np.radians(blueprint.things[:, 2]))
        heights = sectors["floor"][sector_of[at]]

        edges = _line_cells(blueprint, sectors, np.degrees(np.angle(end - start)))
        destinations = np.flatnonzero(kinds == TELEPORT_DESTINATION)[: state.TELEPORTS - 1]
        for number, thing in enumerate(destinations, 1):
            if tag := blueprint.tags[sector_of[at][thing]]:
                edges["teleport"][blueprint.teleport_tags == tag] = number
        edges["obstacle"][lines.blocking & (edges["floor"] < SOLID)] = state.RAILING
        _stamp(cells[0], start, end, edges, SIGHT_REACH_UNITS)
        edges["floor"][lines.blocking], edges["obstacle"] = SOLID, 0
        _stamp(cells[1], start, end, edges, BODY_REACH_UNITS)
        pillars = places[np.isin(kinds, PILLARS)]
        _stamp_things(cells[1], pillars, PILLAR_REACH_UNITS, SOLID, 0)
        _stamp_things(cells[1], pillars, OBSTACLE_REACH_UNITS, -SOLID, state.PILLAR)
        things = np.flatnonzero(kinds == BARREL)[: state.BARRELS]  # Any more are left out.
        level["barrel_count"], barrels = len(things), level["barrels"][: len(things)]
        barrels["place"], barrels["height"] = places[things], heights[things]
        barrels["health"], numbers = BARREL_HEALTH, 1 + np.arange(len(things))
        _stamp_things(cells[1], places[things], OBSTACLE_REACH_UNITS, -SOLID, numbers)

        standing, roomy = _room_to_stand(cells[1], places)
        numbers = 1 + np.arange(len(destinations))
        level["teleport_places"][numbers] = standing[destinations]
        level["teleport_facings"][numbers] = facings[destinations]
        cells["teleport"][np.isin(cells["teleport"], numbers[~roomy[destinations]])] = 0
        starts = np.flatnonzero((kinds == DEATHMATCH_START) & roomy)[: state.SPAWNS]
        if not len(starts):
            raise BadInput("it has no deathmatch start")
        level["spawn_count"] = len(starts)
        level["spawn_places"][: len(starts)] = standing[starts]
        level["spawn_facings"][: len(starts)] = facings[starts]

        # Past the limit, bonuses are left out first. The order matters to the built-in bots.
        things, types = np.nonzero(kinds[:, None] == DOOM_NUMBER)
        order = np.sort(np.argsort(KIND[types] == BONUS, kind="stable")[: state.ITEMS])
        things, items = things[order], level["items"][: len(order)]
        level["item_count"], items["type"] = len(order), types[order]
        items["place"], items["height"] = places[things], heights[things]
        return cls.finish(cells, level, corner)

    @classmethod
    def finish(cls, cells: Records, level: Record, corner: complex) -> "Terrain":
        """Fill in what lets the games skip work: how far the next item and the next edge are."""
        near = np.zeros(cells.shape[1:], np.uint8)
        near[_cells_at(level["items"]["place"][: level["item_count"]], *near.shape)] = 1
        side = 2 * int(REACH_UNITS / CELL_UNITS + 1) + 1
        cells[1]["near_item"] = cv2.dilate(near, np.ones((side, side), np.uint8))
        level["has_mirrors"] = cells["mirror"].any()
        for grid in cells:
            grid["clear_cells"] = _clear_cells(grid)
        return cls(cells.ravel(), level, corner)


def read_map(wad: Wad, name: str) -> tuple[Blueprint, Terrain]:
    try:
        blueprint = Blueprint.read(wad, name)
        return blueprint, Terrain.build(blueprint)
    except (BadInput, KeyError, IndexError, ValueError) as error:
        cause = error if isinstance(error, BadInput) else "its geometry is damaged"
        raise BadInput(f"the sandbox cannot play {name} of {wad.path.name}: {cause}") from None


def has_room(body_cells: Records) -> Records:
    return body_cells["ceiling"].astype(int) - body_cells["floor"] >= state.HEIGHT_UNITS


def _cells_at(places: Records, rows: int, columns: int) -> tuple[Records, Records]:
    return (
        (places.imag // CELL_UNITS).astype(int).clip(0, rows - 1),
        (places.real // CELL_UNITS).astype(int).clip(0, columns - 1),
    )


def _room_to_stand(body_cells: Records, places: Records) -> tuple[Records, NDArray[np.bool_]]:
    """Return for each place the nearest that a player fits in, and whether there is one.

    A start or a teleport's end may touch a wall, and the grid may then put it inside that wall.
    """
    tried = places[:, None] + _NUDGES
    cells = body_cells[_cells_at(tried, *body_cells.shape)]
    roomy = has_room(cells) & (cells["obstacle"] == 0)
    return places + _NUDGES[roomy.argmax(1)], roomy.any(1)


def _sector_grid(
    start: Records, end: Records, left: Records, right: Records, rows: int, columns: int
) -> NDArray[np.int64]:
    """Each cell's sector, which is the one behind the last line that its row has crossed."""
    grid, xs = np.empty((rows, columns), np.int64), (np.arange(columns) + 0.5) * CELL_UNITS
    east = np.where(end.imag < start.imag, right, left)
    for row in range(rows):
        y = (row + 0.499) * CELL_UNITS
        crossed = np.flatnonzero((start.imag < y) != (end.imag < y))
        a, b = start[crossed], end[crossed]
        crossings = a.real + (b.real - a.real) * (y - a.imag) / (b.imag - a.imag)
        order = crossings.argsort()
        grid[row] = np.append(VOID, east[crossed][order])[crossings[order].searchsorted(xs)]
    return grid


def _sector_cells(blueprint: Blueprint) -> Records:
    """A cell for each sector, and a last one for the void."""
    cells = np.zeros(len(blueprint.floors) + 1, state.CELL)
    cells["floor"] = np.append(blueprint.floors.clip(-SOLID, SOLID), SOLID)
    cells["ceiling"] = np.append(blueprint.ceilings.clip(-SOLID, SOLID), -SOLID)
    cells["burn"][:-1], cells["lift"][:-1] = blueprint.burns, blueprint.lifts
    doors = np.flatnonzero(blueprint.doors)[: state.DOORS - 1]  # Any more stay open.
    cells["door"][doors] = 1 + np.arange(len(doors))
    return cells


def _line_cells(blueprint: Blueprint, sectors: Records, angles_deg: Records) -> Records:
    """For each line, the opening that its two sectors leave."""
    left, right = sectors[blueprint.lines.left], sectors[blueprint.lines.right]
    cells = np.zeros(len(left), state.CELL)
    cells["floor"] = np.maximum(left["floor"], right["floor"])
    cells["ceiling"] = np.minimum(left["ceiling"], right["ceiling"])
    cells["mirror"], cells["lift"] = blueprint.mirrors, left["lift"] | right["lift"]
    cells["door"] = np.maximum(left["door"], right["door"])
    cells["wall_deg"] = angles_deg.round() % 180
    cells["teleport_way"] = ((angles_deg - 90) * 256 / 360).round() % 256
    return cells


def _stamp_things(
    body_cells: Records, places: Records, reach_units: float, floor: int, obstacles: ArrayLike
) -> None:
    marks = np.zeros(len(places), state.CELL)
    marks["floor"], marks["ceiling"], marks["obstacle"] = floor, SOLID, obstacles
    _stamp(body_cells, places, places, marks, reach_units)


@entry_point
def _stamp(grid: Records, start: Records, end: Records, edges: Records, reach_units: float) -> None:
    """Narrow the cells near each line to that line's opening."""
    for line in range(len(edges)):
        edge, steps = edges[line], 1 + int(abs(end[line] - start[line]) / 2)
        for step in range(steps + 1):
            place = (start[line] + (end[line] - start[line]) * step / steps) / CELL_UNITS
            reach = reach_units / CELL_UNITS
            for row in range(max(0, int(place.imag - reach + 0.5)), int(place.imag + reach + 0.5)):
                for column in range(
                    max(0, int(place.real - reach + 0.5)), int(place.real + reach + 0.5)
                ):
                    cell = grid[min(row, grid.shape[0] - 1), min(column, grid.shape[1] - 1)]
                    if edge.floor >= cell.floor or edge.ceiling < cell.ceiling:
                        cell.wall_deg = edge.wall_deg
                    cell.floor = max(cell.floor, edge.floor)
                    cell.ceiling = min(cell.ceiling, edge.ceiling)
                    cell.door, cell.lift = max(cell.door, edge.door), cell.lift or edge.lift
                    cell.obstacle = max(cell.obstacle, edge.obstacle)
                    cell.mirror = cell.mirror or edge.mirror
                    if edge.teleport:
                        cell.teleport, cell.teleport_way = edge.teleport, edge.teleport_way


def _clear_cells(grid: Records) -> NDArray[np.uint8]:
    key = np.zeros(grid.shape, np.int64)
    for name in ("floor", "ceiling", "door", "obstacle"):
        key = key << 16 ^ grid[name].astype(np.uint16)
    even = np.ones(grid.shape, np.uint8)
    for axis in (0, 1):
        for shift in (-1, 1):
            even &= key == np.roll(key, shift, axis)
    return np.asarray(cv2.distanceTransform(even, cv2.DIST_C, 3).clip(0, 255), np.uint8)
