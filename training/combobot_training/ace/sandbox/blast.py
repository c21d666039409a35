"""Shoot's care with rockets, as the runtime's `Blast` takes it."""

from combobot.agent.ace.features import AROUND, DIRECTIONS, WAYS
from combobot.agent.shooting.blast import (
    COASTING_TICS,
    COMMITTED_TICS,
    ENEMY_REACH_UNITS,
    FAR_UNITS,
    PLENTY_UNITS,
    SPARE_TICS,
    UNSEEN_UNITS,
    WALL_BEYOND_UNITS,
    Blast,
)
from combobot_training.ace.sandbox.compiling import compiled, rotation
from combobot_training.ace.sandbox.sensors.sight import eye_place, is_believed
from combobot_training.ace.sandbox.sensors.surroundings import RING
from combobot_training.ace.sandbox.state import NOBODY, PLAYERS, Record

CLEAR_UNITS, FRAIL_CLEAR_UNITS = Blast.clear_units, Blast.frail_clear_units
STURDY_HEALTH, WIDTH_UNITS = Blast.sturdy_health, Blast.width_units


@compiled
def guard_launch(game: Record, player: Record, client: Record, command: Record) -> None:
    """Hold back a rocket that would hurt us or, if it is too late, send it somewhere safer."""
    hidden = client.target == NOBODY or client.tracks[client.target].unseen_tics > 1
    if not hidden and _spare_units(game, player, client, client.facing) > 0:
        if command.attack:
            client.committed_tics = COMMITTED_TICS
        return
    command.attack = False
    if client.committed_tics > 0:
        best, best_units = client.facing, -1e9
        for direction in range(DIRECTIONS):
            way, units = client.facing * WAYS[direction], PLENTY_UNITS
            for side_deg in (-10.0, 0.0, 10.0):
                units = min(units, _spare_units(game, player, client, way * rotation(side_deg)))
            off_deg = min(direction, DIRECTIONS - direction) * 360 / DIRECTIONS
            units -= off_deg + UNSEEN_UNITS * (off_deg > 45)
            if units > best_units:
                best, best_units = way, units
        client.facing, command.slope = best, 0.0


@compiled
def _spare_units(game: Record, player: Record, client: Record, way: complex) -> float:
    tics = client.committed_tics if client.committed_tics > 0 else COMMITTED_TICS
    back, eye, room = way.conjugate(), eye_place(game, player), FAR_UNITS
    for moved in (0j, 0.7 * max(tics - SPARE_TICS, 0) * client.velocity):
        for index in range(AROUND):
            offset = ((client.around[index] + WALL_BEYOND_UNITS) * RING[index] - moved) * back
            if offset.real > 0 and abs(offset.imag) < WIDTH_UNITS:
                room = min(room, offset.real)
        for number in range(PLAYERS + 1):
            offset = (client.tracks[number].place - eye - moved) * back
            in_way = offset.real > 0 and abs(offset.imag) < WIDTH_UNITS + ENEMY_REACH_UNITS
            if in_way and is_believed(client.tracks[number]):
                room = min(room, offset.real)
    frailty = max(0.0, 1 - player.health / STURDY_HEALTH)
    needed = CLEAR_UNITS + frailty * (FRAIL_CLEAR_UNITS - CLEAR_UNITS)
    return float(room - COASTING_TICS * max((client.velocity * back).real, 0.0) - needed)
