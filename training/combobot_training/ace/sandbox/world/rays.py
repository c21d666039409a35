"""Looking up a map's cells, and following rays through them and off their mirrors."""

from combobot.world.geometry import WALK_LIMIT_UNITS, vector
from combobot_training.ace.sandbox.compiling import compiled, length
from combobot_training.ace.sandbox.state import (
    BARRELS,
    CELL_UNITS,
    HEIGHT_UNITS,
    RADIUS_UNITS,
    SOLID,
    STEP_UNITS,
    Record,
    Records,
)

EYE_UNITS = 41.0
BARREL_REMAINS_TICS = 15  # A barrel is in the way for this long after its blast.
MIRROR_WIDTH_UNITS = 128.0  # Of those that a match adds to its map.
_MIRROR_TOPIC = 99
_MIRROR_GRID_SHIFT = 32 + 32j  # Few walls then lie along the edge between two squares.
_VIEW_COSINE = 0.6
_REFLECTION_REACH_UNITS = 800.0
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
    if 0 < cell.obstacle <= BARRELS:
        barrel = game.level.barrels[cell.obstacle - 1]
        if barrel.health > 0 or game.tic < barrel.burst_tic + BARREL_REMAINS_TICS:
            return False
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
    return is_open(game, cells, player.place, player.height + EYE_UNITS, place, height)


@compiled
def is_open(
    game: Record, cells: Records, start: complex, start_height: float, end: complex, height: float
) -> bool:
    units = max(length(end - start), 1.0)
    way, slope = (end - start) * (1 / units), (height - start_height) / units
    limit_units = units - CELL_UNITS
    return flight_units(game, cells, start, start_height, way, slope, limit_units) >= limit_units


@compiled
def walk_units(
    game: Record, cells: Records, start: complex, way: complex, limit_units: float
) -> float:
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


@compiled
def lasting_draw(game: Record, square: complex, topic: int) -> float:
    """Return a random share that is the same throughout a match, for one square of a grid."""
    key = int(square.real) * 7919 + int(square.imag) * 104_729 + topic * 15_013 + game.rules.seed
    return float((key % 65_521) ** 2 % 1009 / 1009)


@compiled
def _is_mirror(game: Record, cell: Record, place: complex) -> bool:
    """Besides a map's own mirrors, each match draws some among the walls that end the map."""
    if cell.mirror or cell.ceiling > -SOLID or game.rules.mirror_share == 0:
        return bool(cell.mirror)
    square = (place + _MIRROR_GRID_SHIFT) * (1 / MIRROR_WIDTH_UNITS)
    return bool(lasting_draw(game, square, _MIRROR_TOPIC) < game.rules.mirror_share)


@compiled
def _into_wall(cell: Record, way: complex) -> complex:
    """The direction straight into the wall that this way has met."""
    normal = 1j * vector(float(cell.wall_deg))
    return normal if (way * normal.conjugate()).real > 0 else -normal


@compiled
def seeming_walk_units(game: Record, cells: Records, start: complex, way: complex) -> float:
    """How far a way looks walkable to someone who takes a mirror for more of the room."""
    units = walk_units(game, cells, start, way, WALK_LIMIT_UNITS)
    if units >= WALK_LIMIT_UNITS or not (game.level.has_mirrors or game.rules.mirror_share > 0):
        return units
    end = start + way * (units + CELL_UNITS / 2)
    cell = body_cell(game, cells, end)
    inwards = _into_wall(cell, way)
    if not _is_mirror(game, cell, end + RADIUS_UNITS * inwards):
        return units
    cosine = (way * inwards.conjugate()).real
    units += 2 * RADIUS_UNITS / max(cosine, 0.1)  # Our middle stops short of the glass.
    back, left_units = way - 2 * cosine * inwards, WALK_LIMIT_UNITS - units
    units += walk_units(game, cells, end - CELL_UNITS * way, back, left_units)
    return min(units, WALK_LIMIT_UNITS)


@compiled
def reflection(game: Record, cells: Records, player: Record, facing: complex) -> complex:
    """Where on the map a player who faces this way sees itself, or 0.

    It looks for a mirror along the axes that are in view, and then straight at that mirror.
    """
    if not (game.level.has_mirrors or game.rules.mirror_share > 0):
        return 0j
    eye, reach_units = player.height + EYE_UNITS, _REFLECTION_REACH_UNITS
    for axis in (1 + 0j, 1j):
        way = axis if (facing * axis.conjugate()).real > 0 else -axis
        for _ in range(2):
            if (facing * way.conjugate()).real < _VIEW_COSINE:
                break
            units = flight_units(game, cells, player.place, eye, way, 0.0, reach_units)
            end = player.place + way * units
            cell = sight_cell(game, cells, end)
            if units >= reach_units or not _is_mirror(game, cell, end):
                break
            inwards = _into_wall(cell, way)
            if length(inwards - way) < 0.02:
                return complex(end + way * (units + CELL_UNITS))  # The grid thickens each wall.
            way = inwards
    return 0j
