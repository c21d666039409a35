"""A learner's process, as `LoadedAgent` and `AcePolicy` play it, and the network's lag."""

import math
import random

from combobot.agent.ace import pilot
from combobot.agent.ace.choices import DECISION_TICS, DIRECTIONS, JUMP, LOOK, WEAPON
from combobot.agent.ace.hand_over import AceScript
from combobot.agent.memory import life as memory
from combobot.agent.memory import surroundings
from combobot.world.controls import held_legs
from combobot.world.detections import DEPTH_PASS_TICS
from combobot.world.geometry import (
    LOOK_DOWN_LIMIT_DEG,
    LOOK_UP_LIMIT_DEG,
    clamped,
    direction_of,
    vector,
)
from combobot.world.observation import SPAWN_FREEZE_TICS
from combobot.world.weapons import (
    ROCKET_LAUNCHER,
    SHOTGUN,
    SUPER_SHOTGUN,
    WEAPON_COUNT,
    WEAPON_SLOTS,
)
from combobot_training.ace.sandbox.compiling import compiled
from combobot_training.ace.sandbox.sensors import detections, free_space, status
from combobot_training.ace.sandbox.state import (
    JUMPS,
    MAX_LAG_TICS,
    SWITCHES,
    TURNS,
    Record,
    Records,
)
from combobot_training.ace.sandbox.world.rules import stand_still

ESCAPE_AFTER_TICS = AceScript.stuck_tics
ESCAPE_TICS = 15


@compiled
def begin_life(player: Record, life: Record) -> None:
    life.spawn_tic, life.facing = player.spawn_tic, player.command.facing
    for tic in range(MAX_LAG_TICS):
        stand_still(life.commands[tic], life.facing)


@compiled
def can_move(game: Record, player: Record) -> bool:
    """Whether a command that is given now reaches the world after a new life's freeze."""
    return bool(
        player.alive and game.tic + game.rules.lag_tics > player.spawn_tic + SPAWN_FREEZE_TICS
    )


@compiled
def follow_teleport(player: Record, life: Record) -> None:
    if player.turned != 1:
        life.facing *= player.turned
        for tic in range(MAX_LAG_TICS):
            life.commands[tic].facing *= player.turned
            life.commands[tic].thrust *= player.turned


@compiled
def perceive(game: Record, cells: Records, client: Record) -> None:
    life, scene, percept = client.life, client.life.scene, client.life.percept
    depth_pass = memory.wants_depth_pass(scene, DEPTH_PASS_TICS)
    percept.tic = game.tic + 1  # The engine's first frame has the tic 1.
    status.read_status(game, client.seat, percept.status)
    detections.look(game, cells, client, depth_pass)
    if depth_pass:
        free_space.look(game, cells, client)
    memory.follow(scene, client.match, client.tracker, percept, depth_pass)
    client.knows_burns |= client.match.hazards.floor_hurts
    life.escape_tics -= 1


@compiled
def observe(client: Record, out: Records) -> None:
    scene, percept = client.life.scene, client.life.percept
    memory.report(scene, client.match)
    free_space.rate_directions(scene)
    scene.thing_count = percept.thing_count
    for index in range(percept.thing_count):
        scene.things[index] = percept.things[index]
    pilot.observe(client.life.pilot, scene, out)


@compiled
def choose(player: Record, life: Record, choice: Records) -> None:
    """Written Combo-Actions cannot be compiled, so a run in any direction stands in for them."""
    decision, heading_deg = life.pilot.decision, life.pilot.decision.heading_deg
    pilot.take_up(life.pilot, life.scene, choice)
    player.events[TURNS] += 0 < choice[LOOK] < DIRECTIONS
    player.events[SWITCHES] += choice[WEAPON] != 0
    player.events[JUMPS] += choice[JUMP] != 0
    if life.scene.enemy_count:
        life.escape_tics = 0
    elif life.escape_tics > 0:
        decision.runs, decision.heading_deg, decision.turn_deg = True, heading_deg, 0.0
    elif life.scene.motion.stuck_tics >= ESCAPE_AFTER_TICS:
        decision.runs, decision.turn_deg = True, random.uniform(-180, 180)
        decision.heading_deg = life.scene.motion.facing_deg + decision.turn_deg
        life.escape_tics = ESCAPE_TICS + DECISION_TICS


@compiled
def act(game: Record, client: Record, missed: bool) -> None:
    """Queue this tic's command, and hand the world the one that has waited out the lag."""
    player, life, scene = game.players[client.seat], client.life, client.life.scene
    buttons, command = life.pilot.buttons, life.commands[game.tic % MAX_LAG_TICS]
    legs = held_legs(complex(buttons.forward, buttons.right))
    if not missed:
        if life.pilot.recent.decisions:
            if scene.known.weapon_number == ROCKET_LAUNCHER:  # Only then does Shoot need the walls.
                surroundings.report(scene.walls, scene.motion, scene.known.free_units)
            pilot.steer(life.pilot, scene, client.gunnery)
        memory.acted(scene, client.match, buttons)
        legs = complex(buttons.forward, buttons.right)
        life.facing = direction_of(life.facing * vector(buttons.turn_deg))
        if not game.rules.auto_aim:
            pitch_deg = life.pitch_deg + buttons.look_deg
            life.pitch_deg = clamped(pitch_deg, -LOOK_DOWN_LIMIT_DEG, LOOK_UP_LIMIT_DEG)
    command.facing, command.thrust = life.facing, legs * life.facing
    command.slope = math.tan(math.radians(life.pitch_deg))
    command.attack, command.jump = buttons.attack, buttons.jump
    command.weapon = _weapon_in(player, buttons.weapon_slot)
    player.command = life.commands[(game.tic + 1 - game.rules.lag_tics) % MAX_LAG_TICS]


@compiled
def _weapon_in(player: Record, slot: int) -> int:
    """Return the weapon that a slot's key raises, or 0."""
    raised = 0
    for weapon in range(WEAPON_COUNT if slot else 0):
        if WEAPON_SLOTS[weapon] == slot and player.held[weapon]:
            raised = weapon
    return SHOTGUN if raised == player.gun.weapon == SUPER_SHOTGUN else raised
