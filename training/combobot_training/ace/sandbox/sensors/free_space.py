"""What a depth pass gives, with the network's errors: distances, the floor, and being stuck."""

import math

from combobot.agent.ace.choices import DIRECTIONS, MIDDLES, longest_way
from combobot.agent.memory.percept import UNKNOWN
from combobot.agent.memory.pictures import EARLIEST_TICS, LATEST_TICS, MAX_TURN_DEG
from combobot.agent.memory.surroundings import (
    FLOOR_DANGER_WEIGHT,
    REACHED_SHARE,
    STEP_DEG,
    TRAIL_RADIUS_UNITS,
    TRAIL_WEIGHTS,
)
from combobot.world.geometry import WALK_LIMIT_UNITS, bearing_of, clamped, rounded, vector
from combobot.world.scene import AROUND
from combobot_training.ace.sandbox.client_state import EARLIER_FRAMES
from combobot_training.ace.sandbox.compiling import compiled, length, noise
from combobot_training.ace.sandbox.state import CELL_UNITS, SOLID, Record, Records
from combobot_training.ace.sandbox.world.rays import body_cell, lasting_draw, seeming_walk_units

COLUMNS, COLUMN_DEG = 11, 10.4
STUCK_UNITS = 14.0  # A shorter move between two frames leaves the picture still.
SAME_VIEW_COSINE = math.cos(math.radians(MAX_TURN_DEG))
PITCH_DEVIATION_DEG = 2.0

# The logarithm of what the depth network says, from those of the true distances. The offset is
# added to each distance first.
OFFSET_UNITS = 20.0
NEIGHBOUR_WEIGHT = 0.11
FRAME_DEVIATION, RAY_DEVIATION = 0.2, 0.22
# An estimate is pulled towards the usual distance by this share over the sight range's square.
USUAL_LOGARITHM, USUAL_SHARE = 5.5, 0.24
CLIMB_UNITS, CLIMB_SHARE = 32, 0.65  # A way that climbs more seems this share of its length.
# Some stretches of wall look like open space for a whole match, as windows do.
FALSE_OPENING_SHARE, FALSE_OPENING_WIDTH_UNITS, FALSE_OPENING_DEPTH_UNITS = 0.02, 128, 400.0
# From some squares of the map, some ways look blocked for a whole match.
FALSE_WALL_SHARE, FALSE_WALL_PLACE_UNITS = 0.07, 96
FALSE_WALL_DEG = 30  # Each is this wide.
FALSE_WALL_FALLS = (0.7, 2.8)  # The distance's logarithm falls by an amount between these.
FLOOR_VIEW_UNITS = (55, 330, 36)  # The floor's colour is read from, up to and every so far.


@compiled
def look(game: Record, cells: Records, client: Record) -> None:
    player, life, percept = game.players[client.seat], client.life, client.life.percept
    percept.pitch_deg = life.pitch_deg + PITCH_DEVIATION_DEG * noise()
    percept.picture_change, percept.column_count = _picture_change(game, player, life), COLUMNS
    facing_deg, seen = bearing_of(life.facing), percept.walk_units
    for column in range(COLUMNS):
        percept.columns_deg[column] = COLUMN_DEG * (column - COLUMNS // 2)
        seen[column] = _log_walk(game, cells, player, facing_deg + percept.columns_deg[column])
    error, lean = FRAME_DEVIATION * noise(), min(USUAL_SHARE / game.rules.sight_range**2, 0.5)
    left, ray_error = seen[0], noise()
    for column in range(COLUMNS):
        middle, right = seen[column], seen[min(column + 1, COLUMNS - 1)]
        ray_error = 0.7 * (ray_error + noise())
        logarithm = middle + NEIGHBOUR_WEIGHT * (left + right - 2 * middle)
        logarithm += lean * (USUAL_LOGARITHM - middle) + error + RAY_DEVIATION * ray_error
        seen[column] = clamped(math.exp(logarithm) - OFFSET_UNITS, 0.0, WALK_LIMIT_UNITS)
        left = middle
        if client.knows_burns:
            way = vector(facing_deg + percept.columns_deg[column])
            hurts = _shows_hurting_floor(game, cells, player.place, way, seen[column])
            percept.floor_danger[column] = hurts


@compiled
def _picture_change(game: Record, player: Record, life: Record) -> float:
    """The picture tells only if a recent frame faced about the same way."""
    change, best_cosine = UNKNOWN, SAME_VIEW_COSINE
    for number in range(min(life.passes, EARLIER_FRAMES)):
        cosine = (life.earlier_facings[number] * life.facing.conjugate()).real
        if (
            LATEST_TICS <= game.tic - life.earlier_tics[number] <= EARLIEST_TICS
            and cosine > best_cosine
        ):
            moved = length(player.place - life.earlier_places[number]) > STUCK_UNITS
            change, best_cosine = 1.0 * moved, cosine
    number = life.passes % EARLIER_FRAMES
    life.earlier_places[number], life.earlier_facings[number] = player.place, life.facing
    life.earlier_tics[number], life.passes = game.tic, life.passes + 1
    return change


@compiled
def _log_walk(game: Record, cells: Records, player: Record, way_deg: float) -> float:
    way = vector(way_deg)
    units = seeming_walk_units(game, cells, player.place, way)
    end = player.place + max(units - CELL_UNITS, 0.0) * way
    if player.height + CLIMB_UNITS < body_cell(game, cells, end).floor < SOLID:
        units *= CLIMB_SHARE
    if lasting_draw(game, end * (1 / FALSE_OPENING_WIDTH_UNITS), 0) < FALSE_OPENING_SHARE:
        units = min(units + FALSE_OPENING_DEPTH_UNITS, WALK_LIMIT_UNITS)
    topic = 1 + int(way_deg + 360) % 360 // FALSE_WALL_DEG
    draw = lasting_draw(game, player.place * (1 / FALSE_WALL_PLACE_UNITS), topic) / FALSE_WALL_SHARE
    if draw < 1:
        least, most = FALSE_WALL_FALLS
        units *= math.exp(-least - draw * (most - least))
    return math.log(units + OFFSET_UNITS)


@compiled
def _shows_hurting_floor(
    game: Record, cells: Records, place: complex, way: complex, free_units: float
) -> bool:
    nearest, farthest, stride = FLOOR_VIEW_UNITS
    for units in range(nearest, min(farthest, int(free_units)), stride):
        if body_cell(game, cells, place + units * way).burn:
            return True
    return False


@compiled
def rate_directions(scene: Record) -> None:
    """Fill in those values of the memory's `novelty` and `floor_safety` that the ace reads."""
    known, walls, motion = scene.known, scene.walls, scene.motion
    first = rounded(motion.facing_deg / STEP_DEG)
    for direction in range(DIRECTIONS):
        middle, index = MIDDLES[direction], longest_way(known.free_units, direction)
        units, visits = REACHED_SHARE * known.free_units[index], 0.0
        end = motion.place + vector(motion.facing_deg + index * STEP_DEG - 180, units)
        for point in range(walls.trail_count):
            apart = walls.trail[point] - end
            nearness = 1 - (apart.real**2 + apart.imag**2) * TRAIL_RADIUS_UNITS**-2
            visits += TRAIL_WEIGHTS[point] * max(nearness, 0.0)
        danger = FLOOR_DANGER_WEIGHT * walls.floor_danger[(first + index) % AROUND] ** 2
        known.novelties[index] = 1 / (1 + visits + danger)
        danger = FLOOR_DANGER_WEIGHT * walls.floor_danger[(first + middle) % AROUND] ** 2
        known.floor_safeties[middle] = 1 / (1 + danger)
