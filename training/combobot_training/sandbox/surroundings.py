"""A learner's odometer, and its memory of free space with the errors of the depth network."""

import cmath
import math

import numpy as np

from combobot.agent.memory.odometer import (
    FRICTION,
    PUSHING_TICS,
    THRUST_UNITS,
    TOUCHING_UNITS,
    WALL_DRAG,
)
from combobot.agent.memory.surroundings import (
    BUMP_HALF_WIDTH_UNITS,
    BUMP_TICS,
    FADING,
    FRESH_WEIGHT,
    TRAIL_EVERY_TICS,
    TRAIL_RADIUS_UNITS,
    UNKNOWN_UNITS,
)
from combobot.agent.policy.ace.features import AROUND, DECISION_TICS, DIRECTIONS, WAYS
from combobot.world.geometry import WALK_LIMIT_UNITS
from combobot_training.sandbox.compiling import compiled, length, noise
from combobot_training.sandbox.rays import walk_units
from combobot_training.sandbox.state import BUMPS, TRAIL_POINTS, Record, Records

RING = np.exp(2j * np.pi * np.arange(AROUND) / AROUND)  # The directions of `client.around`.
TRAIL_WEIGHTS = np.linspace(0.45, 0.1, TRAIL_POINTS, dtype=np.float32)
HALF_VIEW_STEPS = 10  # Of the ring. A ray is cast along every second one.
STUCK_UNITS = 14.0  # A shorter move in the last 8 tics leaves the picture still.

# The logarithm of what the depth network says, from those of the true distances. The offset is
# added to each distance first.
OFFSET_UNITS = 20.0
OWN_WEIGHT, NEIGHBOUR_WEIGHT, BIAS = 0.54, 0.1, 1.45
FRAME_DEVIATION, RAY_DEVIATION = 0.25, 0.22


@compiled
def _ring_position(way: complex) -> float:
    return cmath.phase(way) / (2 * math.pi) * AROUND + AROUND


@compiled
def reckon(game: Record, seat: int) -> None:
    """One tic of the odometer."""
    player, client = game.players[seat], game.clients[seat]
    tics = game.tic - player.spawn_tic
    client.pushing_tics = client.pushing_tics + 1 if client.heading != 0 else 0
    earlier = tics % len(client.earlier_places)
    still = length(player.place - client.earlier_places[earlier]) < STUCK_UNITS
    client.earlier_places[earlier] = player.place
    client.stuck_tics = (
        client.stuck_tics + 1 if still and client.pushing_tics >= PUSHING_TICS else 0
    )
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
def look_at_walls(game: Record, cells: Records, seat: int) -> None:
    """Move the remembered distances on by one decision, and add a pass of the depth network."""
    player, client = game.players[seat], game.clients[seat]
    step, kept = client.place - client.surveyed_place, (1 - FADING) ** DECISION_TICS
    client.surveyed_place = client.place
    for index in range(AROUND):
        units = max(0.0, client.around[index] - (step * RING[index].conjugate()).real)
        client.around[index] = UNKNOWN_UNITS + kept * (units - UNKNOWN_UNITS)
    first = round(_ring_position(client.facing)) - HALF_VIEW_STEPS
    error, blur = BIAS + FRAME_DEVIATION * noise(), 1 / math.sqrt(game.rules.acuity)
    left = middle = _log_walk(game, cells, player, first)
    ray_error, before = noise(), 0.0
    for index in range(first, first + 2 * HALF_VIEW_STEPS + 1, 2):
        last = index == first + 2 * HALF_VIEW_STEPS
        right = middle if last else _log_walk(game, cells, player, index + 2)
        ray_error = 0.7 * (ray_error + noise())
        logarithm = OWN_WEIGHT * middle + NEIGHBOUR_WEIGHT * (left + right) + error
        logarithm = middle + blur * (logarithm + RAY_DEVIATION * ray_error - middle)
        seen = math.exp(logarithm) - OFFSET_UNITS
        seen = min(max(seen, 0.0), WALK_LIMIT_UNITS)
        _blend(client, index, seen)
        if index > first:
            _blend(client, index - 1, (before + seen) / 2)
        left, middle, before = middle, right, seen


@compiled
def _log_walk(game: Record, cells: Records, player: Record, index: int) -> float:
    return math.log(walk_units(game, cells, player.place, RING[index % AROUND]) + OFFSET_UNITS)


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
        units = percept.around[(AROUND // 2 + direction * AROUND // DIRECTIONS) % AROUND]
        end = client.place + 0.85 * units * WAYS[direction] * client.facing
        x, y, worn = np.float32(end.real), np.float32(end.imag), np.float32(0)
        for point in range(TRAIL_POINTS):
            squared = (x - client.trail_x[point]) ** 2 + (y - client.trail_y[point]) ** 2
            nearness = np.float32(1) - squared * np.float32(TRAIL_RADIUS_UNITS**-2)
            worn += TRAIL_WEIGHTS[point] * max(nearness, np.float32(0))
        percept.novelty[direction] = 1 / (1 + worn)
