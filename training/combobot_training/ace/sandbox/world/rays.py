"""Looking up a map's cells, and following rays through them."""

from combobot.world.geometry import WALK_LIMIT_UNITS
from combobot_training.ace.sandbox.compiling import compiled, length
from combobot_training.ace.sandbox.state import (
    CELL_UNITS,
    HEIGHT_UNITS,
    STEP_UNITS,
    Record,
    Records,
)

EYE_UNITS = 41.0
_SHORTEST_STRIDE_UNITS = 7.0
_WALK_STRIDE_CELLS = 3  # In the bodies' grid, no wall is thinner than this.


@compiled
def sight_cell(game: Record, cells: Records, place: complex) -> Record:
    return cells[_index(game.level, place)]


@compiled
def body_cell(game: Record, cells: Records, place: complex) -> Record:
    level = game.level
    return cells[_index(level, place) + level.columns * level.rows]


@compiled
def _index(level: Record, place: complex) -> int:
    column = min(max(int(place.real / CELL_UNITS), 0), level.columns - 1)
    row = min(max(int(place.imag / CELL_UNITS), 0), level.rows - 1)
    return int(level.first_cell + row * level.columns + column)


@compiled
def is_shut(game: Record, cell: Record) -> bool:
    return bool(cell.door != 0 and game.door_open_until[cell.door] <= game.tic)


@compiled
def admits(game: Record, cell: Record, height: float) -> bool:
    """Whether a player whose feet are at this height can step into a cell of the bodies' grid."""
    headroom = cell.ceiling - max(height, cell.floor)
    return bool(
        cell.floor - height <= STEP_UNITS and headroom >= HEIGHT_UNITS and not is_shut(game, cell)
    )


@compiled
def flight_units(
    game: Record, cells: Records, start: complex, height: float, way: complex, slope: float,
    limit_units: float,
) -> float:  # fmt: skip
    """How far a ray gets before it meets a wall, a floor or a ceiling."""
    units = _SHORTEST_STRIDE_UNITS
    while units < limit_units:
        cell = sight_cell(game, cells, start + way * units)
        if not cell.floor <= height + slope * units <= cell.ceiling or is_shut(game, cell):
            return units
        units += max(_SHORTEST_STRIDE_UNITS, CELL_UNITS * cell.clear_cells)
    return limit_units


@compiled
def sees(game: Record, cells: Records, player: Record, place: complex, height: float) -> bool:
    offset, eye = place - player.place, player.height + EYE_UNITS
    units = max(length(offset), 1.0)
    way, slope, limit_units = offset * (1 / units), (height - eye) / units, units - CELL_UNITS
    return flight_units(game, cells, player.place, eye, way, slope, limit_units) >= limit_units


@compiled
def walk_units(
    game: Record, cells: Records, start: complex, way: complex,
    limit_units: float = WALK_LIMIT_UNITS,
) -> float:  # fmt: skip
    """How far a player can walk in a straight line."""
    units, floor = 0.0, float(body_cell(game, cells, start).floor)
    stride_cells, careful_until = _WALK_STRIDE_CELLS, -1.0
    while units < limit_units:
        cell = body_cell(game, cells, start + way * (units + CELL_UNITS * stride_cells))
        if admits(game, cell, floor):
            units, floor = units + CELL_UNITS * stride_cells, cell.floor
            stride_cells = max(1 if units < careful_until else _WALK_STRIDE_CELLS, cell.clear_cells)
        elif stride_cells > 1:  # It may be a stair, which single steps can climb.
            stride_cells, careful_until = 1, units + CELL_UNITS * stride_cells
        else:
            return units + CELL_UNITS / 2
    return limit_units
