"""A learner's odometer, and its memory of free space with the errors of the depth network."""

import cmath
import math

import numpy as np

from combobot.agent.ace.features import (
    AROUND,
    AROUND_WAYS,
    DECISION_TICS,
    DIRECTIONS,
    longest_way,
)
from combobot.agent.memory.odometer import (
    FRICTION,
    NEW_WAY_DEG,
    PUSHING_TICS,
    THRUST_UNITS,
    TOUCHING_UNITS,
    WALL_DRAG,
)
from combobot.agent.memory.stillness import LATEST_TICS, MAX_TURN_DEG
from combobot.agent.memory.surroundings import (
    BUMP_HALF_WIDTH_UNITS,
    BUMP_TICS,
    FADING,
    FLOOR_DANGER_WEIGHT,
    FRESH_WEIGHT,
    RECENT_TRAIL_POINTS,
    TRAIL_EVERY_TICS,
    TRAIL_RADIUS_UNITS,
    UNKNOWN_UNITS,
)
from combobot.world.geometry import WALK_LIMIT_UNITS
from combobot_training.ace.sandbox.compiling import compiled, length, noise
from combobot_training.ace.sandbox.state import (
    BUMPS,
    CELL_UNITS,
    EARLIER_TICS,
    FAR_AWAY,
    SOLID,
    TRAIL_POINTS,
    Record,
    Records,
)
from combobot_training.ace.sandbox.world.rays import body_cell, walk_units

RING = np.exp(2j * np.pi * np.arange(AROUND) / AROUND)  # The directions of `client.around`.
TRAIL_WEIGHTS = np.linspace(0.45, 0.1, TRAIL_POINTS, dtype=np.float32)
HALF_VIEW_STEPS = 10  # Of the ring. A ray is cast along every second one.
STUCK_UNITS = 14.0  # A shorter move between two frames leaves the picture still.
SAME_VIEW_COSINE = math.cos(math.radians(MAX_TURN_DEG))
SAME_WAY_COSINE = math.cos(math.radians(NEW_WAY_DEG))

# The logarithm of what the depth network says, from those of the true distances. The offset is
# added to each distance first.
OFFSET_UNITS = 20.0
NEIGHBOUR_WEIGHT = 0.11
FRAME_DEVIATION, RAY_DEVIATION = 0.2, 0.22
# An estimate is pulled towards the usual distance by this share over the acuity's square.
USUAL_LOGARITHM, USUAL_SHARE = 5.5, 0.24
CLIMB_UNITS, CLIMB_SHARE = 32, 0.65  # A way that climbs more seems this share of its length.
# Some stretches of wall look like open space for a whole match, as mirrors and windows do.
FALSE_OPENING_SHARE, FALSE_OPENING_WIDTH_UNITS, FALSE_OPENING_DEPTH_UNITS = 0.03, 128, 400.0
# From some squares of the map, some ways look blocked for a whole match.
FALSE_WALL_SHARE, FALSE_WALL_PLACE_UNITS = 0.07, 96
FALSE_WALL_STEPS = 6  # Each is as wide as this much of the ring.
FALSE_WALL_FALLS = (0.7, 2.8)  # The distance's logarithm falls by an amount between these.
FLOOR_VIEW_UNITS = (55, 330, 36)  # The floor's colour is read from, up to and every so far.


@compiled
def _ring_position(way: complex) -> float:
    return cmath.phase(way) / (2 * math.pi) * AROUND + AROUND


@compiled
def reckon(game: Record, seat: int) -> None:
    """One tic of the odometer."""
    player, client = game.players[seat], game.clients[seat]
    tics = game.tic - player.spawn_tic
    _notice_being_stuck(player, client, tics)
    client.velocity = FRICTION * client.velocity + THRUST_UNITS * player.command.thrust
    free_units = client.around[round(_ring_position(client.velocity)) % AROUND]
    room = min(1.0, free_units / TOUCHING_UNITS)
    client.velocity *= 0.0 if client.stuck_tics else 1 - WALL_DRAG * (1 - room)
    client.place += client.velocity
    if client.stuck_tics and client.stuck_tics % 3 == 0:
        bump = client.stuck_tics // 3 % BUMPS
        client.bump_places[bump] = client.place + 12 * client.heading
        client.bump_tics[bump] = game.tic + BUMP_TICS
    if tics % TRAIL_EVERY_TICS == 0:
        for point in range(TRAIL_POINTS - 1, 0, -1):
            client.trail_x[point] = client.trail_x[point - 1]
            client.trail_y[point] = client.trail_y[point - 1]
        client.trail_x[0], client.trail_y[0] = client.place.real, client.place.imag


@compiled
def _notice_being_stuck(player: Record, client: Record, tics: int) -> None:
    """The picture tells only if a recent frame faced about the same way."""
    for ago in range(LATEST_TICS, min(EARLIER_TICS, tics) + 1, DECISION_TICS):
        earlier = (tics - ago) % EARLIER_TICS
        if (client.earlier_facings[earlier] * client.facing.conjugate()).real > SAME_VIEW_COSINE:
            client.still = length(player.place - client.earlier_places[earlier]) < STUCK_UNITS
            break
    client.earlier_places[tics % EARLIER_TICS] = player.place
    client.earlier_facings[tics % EARLIER_TICS] = client.facing
    client.pushing_tics = client.pushing_tics + 1 if client.heading != 0 else 0
    new_way = (client.heading * client.tried_heading.conjugate()).real < SAME_WAY_COSINE
    if client.still and new_way:
        client.pushing_tics = 1
    if new_way or not client.still:
        client.tried_heading = client.heading
    stuck = client.still and client.pushing_tics >= PUSHING_TICS
    client.stuck_tics = client.stuck_tics + 1 if stuck else 0


@compiled
def look_at_walls(game: Record, cells: Records, seat: int) -> None:
    """Move the remembered distances on by one decision, and add a pass of the depth network."""
    player, client = game.players[seat], game.clients[seat]
    step, kept = client.place - client.surveyed_place, (1 - FADING) ** DECISION_TICS
    client.surveyed_place = client.place
    for index in range(AROUND):
        units = max(0.0, client.around[index] - (step * RING[index].conjugate()).real)
        client.around[index] = UNKNOWN_UNITS + kept * (units - UNKNOWN_UNITS)
        client.floor_danger[index] *= kept
    first = round(_ring_position(client.facing)) - HALF_VIEW_STEPS
    error, lean = FRAME_DEVIATION * noise(), min(USUAL_SHARE / game.rules.acuity**2, 0.5)
    left = middle = _log_walk(game, cells, player, first)
    ray_error, before = noise(), 0.0
    for index in range(first, first + 2 * HALF_VIEW_STEPS + 1, 2):
        last = index == first + 2 * HALF_VIEW_STEPS
        right = middle if last else _log_walk(game, cells, player, index + 2)
        ray_error = 0.7 * (ray_error + noise())
        logarithm = middle + NEIGHBOUR_WEIGHT * (left + right - 2 * middle)
        logarithm += lean * (USUAL_LOGARITHM - middle) + error + RAY_DEVIATION * ray_error
        seen = math.exp(logarithm) - OFFSET_UNITS
        seen = min(max(seen, 0.0), WALK_LIMIT_UNITS)
        _blend(client, index, seen)
        if client.knows_burns:
            danger = _shows_hurting_floor(game, cells, player.place, RING[index % AROUND], seen)
            client.floor_danger[index % AROUND] = client.floor_danger[(index - 1) % AROUND] = danger
        if index > first:
            _blend(client, index - 1, (before + seen) / 2)
        left, middle, before = middle, right, seen


@compiled
def _log_walk(game: Record, cells: Records, player: Record, index: int) -> float:
    units = walk_units(game, cells, player.place, RING[index % AROUND])
    end = player.place + max(units - CELL_UNITS, 0.0) * RING[index % AROUND]
    if player.height + CLIMB_UNITS < body_cell(game, cells, end).floor < SOLID:
        units *= CLIMB_SHARE
    if _lasting_draw(game, end * (1 / FALSE_OPENING_WIDTH_UNITS), 0) < FALSE_OPENING_SHARE:
        units = min(units + FALSE_OPENING_DEPTH_UNITS, WALK_LIMIT_UNITS)
    way = 1 + index % AROUND // FALSE_WALL_STEPS
    draw = _lasting_draw(game, player.place * (1 / FALSE_WALL_PLACE_UNITS), way) / FALSE_WALL_SHARE
    if draw < 1:
        least, most = FALSE_WALL_FALLS
        units *= math.exp(-least - draw * (most - least))
    return math.log(units + OFFSET_UNITS)


@compiled
def _lasting_draw(game: Record, square: complex, topic: int) -> float:
    """Return a random share that is the same throughout a match, for one square of a grid."""
    key = int(square.real) * 7919 + int(square.imag) * 104_729 + topic * 15_013 + game.rules.seed
    return float((key % 65_521) ** 2 % 1009 / 1009)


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
def _blend(client: Record, index: int, seen_units: float) -> None:
    client.around[index % AROUND] += FRESH_WEIGHT * (seen_units - client.around[index % AROUND])


@compiled
def report_surroundings(game: Record, client: Record) -> None:
    """Fill in the percept's free space and novelty, which are relative to the view."""
    percept, position = client.percept, _ring_position(-client.facing)
    first, part = int(position), position % 1
    for index in range(AROUND):
        left, right = (
            client.around[(first + index) % AROUND],
            client.around[(first + index + 1) % AROUND],
        )
        percept.around[index] = left + part * (right - left)
    for bump in range(BUMPS):
        if client.bump_tics[bump] > game.tic:
            place = (client.bump_places[bump] - client.place) * -client.facing.conjugate()
            for index in range(AROUND):
                offset = place * RING[index].conjugate()
                if offset.real > 0 and abs(offset.imag) < BUMP_HALF_WIDTH_UNITS:
                    percept.around[index] = min(percept.around[index], offset.real)
    for direction in range(DIRECTIONS):
        longest = longest_way(percept.around, direction)
        end = client.place + 0.85 * percept.around[longest] * AROUND_WAYS[longest] * client.facing
        x, y, worn = np.float32(end.real), np.float32(end.imag), np.float32(0)
        for point in range(TRAIL_POINTS):
            squared = (x - client.trail_x[point]) ** 2 + (y - client.trail_y[point]) ** 2
            nearness = np.float32(1) - squared * np.float32(TRAIL_RADIUS_UNITS**-2)
            worn += TRAIL_WEIGHTS[point] * max(nearness, np.float32(0))
        middle = AROUND // 2 + direction * AROUND // DIRECTIONS
        percept.novelty[direction] = 1 / (1 + worn + _floor_penalty(client, first + longest))
        percept.floor_safety[direction] = 1 / (1 + _floor_penalty(client, first + middle))
    percept.roamed_units = 0.0
    for point in range(RECENT_TRAIL_POINTS):
        if client.trail_x[point] < FAR_AWAY:
            apart = complex(client.trail_x[point], client.trail_y[point]) - client.place
            percept.roamed_units = max(percept.roamed_units, length(apart))


@compiled
def _floor_penalty(client: Record, index: int) -> float:
    return float(FLOOR_DANGER_WEIGHT * client.floor_danger[index % AROUND] ** 2)
