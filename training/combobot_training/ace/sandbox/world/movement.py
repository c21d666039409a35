"""Running, jumping, sliding along walls, falling, doors, lifts and teleporters."""

import random

from combobot.agent.memory.odometer import FRICTION, THRUST_UNITS
from combobot.world.geometry import direction_of, vector
from combobot_training.ace.sandbox.compiling import compiled, length
from combobot_training.ace.sandbox.state import (
    HEIGHT_UNITS,
    RADIUS_UNITS,
    SOLID,
    STEP_UNITS,
    Record,
    Records,
)
from combobot_training.ace.sandbox.world.rays import admits, body_cell, is_shut

MAX_SPEED = 30.0
STRIDE_UNITS = 12.0  # A tic's move is made in parts no longer than this, so that stairs work.
NUDGE_UNITS = 3.0  # The grid makes a slanting wall jagged, so a slide may step away from it.
IMPACT_SPEED = 3.5  # Towards a wall. Whoever comes more slowly was leaning on it already.
LIFT_SPEED = 2.0  # This includes the wait for the lift to come down.
JUMP_SPEED, GRAVITY = 8.0, 1.0
AIR_CONTROL = 1 / 256  # The share of the thrust that works in the air.
LANDING_TICS = 7  # After a jump or a hard landing, the next jump must wait this long.
LONGEST_JUMP_TICS = 18  # A jump that ends on a ledge, with no landing, is over after this long.
LEANING_UNITS = 2.0  # Whoever leans on a ledge stands up to this far off, but can jump onto it.
TELEPORT_FREEZE_TICS = 18
DOOR_OPEN_TICS = 180
PRESSING_COSINE = 0.7  # A door or a lift works only for someone who faces it.


@compiled
def move(game: Record, cells: Records, seat: int) -> None:
    player = game.players[seat]
    old_floor = float(body_cell(game, cells, player.place).floor)
    player.airborne = player.height > old_floor
    if player.jump_tics:
        over = not player.airborne and player.jump_tics <= -LONGEST_JUMP_TICS
        player.jump_tics = 0 if over else player.jump_tics - 1
    if game.tic > player.frozen_tic:
        share = AIR_CONTROL if player.airborne else 1.0
        player.velocity += share * THRUST_UNITS * player.command.thrust
        may_jump = game.rules.jumping and not player.airborne and player.jump_tics == 0
        if player.command.jump and may_jump:
            player.fall_speed, player.jump_tics = player.fall_speed - JUMP_SPEED, -1
    speed = length(player.velocity)
    if speed > MAX_SPEED:
        player.velocity *= MAX_SPEED / speed
    strides, riding = 1 + int(min(speed, MAX_SPEED) / STRIDE_UNITS), False
    for _ in range(strides):
        if not _try_step(game, cells, seat, player.velocity * (1 / strides)):
            riding = _press(game, cells, player, player.velocity * (1 / strides))
            _slide(game, cells, seat, 1 / strides)
    if player.airborne and player.jump_tics < 0:
        lean = LEANING_UNITS * player.command.thrust
        if body_cell(game, cells, player.place + lean).floor > player.height:
            _try_step(game, cells, seat, lean)
    if game.tic <= player.frozen_tic:
        player.turned = direction_of(player.frozen_facing * player.command.facing.conjugate())
        player.command.facing = player.frozen_facing
    cell = body_cell(game, cells, player.place)
    if riding:
        player.height += LIFT_SPEED
        player.velocity = player.command.facing * STRIDE_UNITS / 2
        player.airborne, player.fall_speed = False, 0.0
        return
    if player.height <= cell.floor:
        player.velocity *= FRICTION
    _fall(player, cell, old_floor)


@compiled
def _fall(player: Record, cell: Record, old_floor: float) -> None:
    """Gravity counts twice in the tic in which a player runs off a ledge."""
    player.height -= player.fall_speed
    if player.height + HEIGHT_UNITS > cell.ceiling and player.fall_speed < 0:
        player.height, player.fall_speed = max(cell.ceiling - HEIGHT_UNITS, cell.floor), 0.0
    if player.height > cell.floor:
        off_ledge = player.fall_speed == 0 and player.height == old_floor
        player.fall_speed += 2 * GRAVITY if off_ledge else GRAVITY
        return
    if player.fall_speed > JUMP_SPEED or (player.fall_speed > 0 and player.jump_tics < 0):
        player.jump_tics = LANDING_TICS
    if cell.floor < SOLID:
        player.height = cell.floor
    player.fall_speed = 0.0


@compiled
def _try_step(game: Record, cells: Records, seat: int, step: complex) -> bool:
    player = game.players[seat]
    place = player.place + step
    cell = body_cell(game, cells, place)
    here = body_cell(game, cells, player.place)
    if here.door:  # A door does not close on anyone.
        game.door_open_until[here.door] = max(game.door_open_until[here.door], game.tic + 2)
    if not admits(game, cell, player.height) or _meets_someone(game, seat, place):
        return False
    if seat >= game.rules.learners and cell.burn and not here.burn:
        player.bot.goal_tic = game.tic  # The engine stops a bot here, and it gives its goal up.
        return False
    if game.tic < player.bot.wary_tic and cell.floor < here.floor - STEP_UNITS:
        return False
    arrives = cell.teleport and not here.teleport
    if arrives and (step * vector(cell.teleport_way * -360 / 256)).real > 0:
        place, player.velocity = game.level.teleport_places[cell.teleport], 0j
        player.height, player.fall_speed = body_cell(game, cells, place).floor, 0.0
        player.frozen_tic = game.tic + TELEPORT_FREEZE_TICS
        player.frozen_facing = game.level.teleport_facings[cell.teleport]
    else:
        player.height = max(player.height, cell.floor)
    player.place = place
    return True


@compiled
def _meets_someone(game: Record, seat: int, place: complex) -> bool:
    player = game.players[seat]
    for number in range(game.rules.players):
        other = game.players[number]
        offset = other.place - place
        touching = max(abs(offset.real), abs(offset.imag)) < 2 * RADIUS_UNITS
        if touching and number != seat and other.alive:
            level = abs(other.height - player.height) < HEIGHT_UNITS
            if level and length(offset) < length(other.place - player.place):
                return True
    return False


@compiled
def _press(game: Record, cells: Records, player: Record, step: complex) -> bool:
    """Open the door that is in the way. Returns whether a lift is carrying the player up."""
    if (direction_of(step) * player.command.facing.conjugate()).real < PRESSING_COSINE:
        return False
    cell = body_cell(game, cells, player.place + step)
    if is_shut(game, cell):
        game.door_open_until[cell.door] = game.tic + DOOR_OPEN_TICS
    lift = cell.lift or body_cell(game, cells, player.place).lift
    return bool(lift and player.height < cell.floor < SOLID)


@compiled
def _slide(game: Record, cells: Records, seat: int, share: float) -> None:
    """Keep the part of the velocity that runs along the wall, or else along one of the axes.

    On an impact, the engine scales it by the share of the step that was left at the wall.
    """
    player = game.players[seat]
    velocity = player.velocity
    wall = vector(float(body_cell(game, cells, player.place + velocity * share).wall_deg))
    along = wall * (velocity * wall.conjugate()).real
    away = direction_of(along - velocity) * min(NUDGE_UNITS, length(along) * share)
    left = random.random() if length(along - velocity) > IMPACT_SPEED else 1.0
    for kept, nudge in (
        (along, 0j),
        (along, away),
        (1j * velocity.imag, 0j),
        (velocity.real + 0j, 0j),
    ):
        player.velocity = left * kept
        if length(kept) > 0.1 and _try_step(game, cells, seat, kept * share + nudge):
            return
    player.velocity = 0j
