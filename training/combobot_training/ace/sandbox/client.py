"""From a learner's choice to its commands on every tic, as `AcePolicy` and Shoot make them."""

from combobot.agent.ace.features import (
    CHAINGUN,
    DIRECTIONS,
    PISTOL,
    ROCKET_LAUNCHER,
    WAYS,
    course,
)
from combobot.agent.shooting.aim import MAX_SPEED, Aim
from combobot.world.observation import OWN_STEP_LAG_TICS
from combobot_training.ace.sandbox.blast import guard_launch
from combobot_training.ace.sandbox.compiling import compiled, length, unit
from combobot_training.ace.sandbox.sensors.sight import eye_place, is_believed
from combobot_training.ace.sandbox.state import (
    MAX_LAG_TICS,
    NOBODY,
    PLAYERS,
    SWITCHES,
    TURNS,
    Record,
    Records,
)
from combobot_training.ace.sandbox.world.weapons import CHEST_UNITS, SPEED

LAG_LEAD, FLIGHT_LEAD, MOST_FLIGHT_TICS = Aim.lag_lead, Aim.flight_lead, Aim.most_flight_tics
TAP_BEYOND_UNITS = 260.0
TAP_EVERY_TICS = 3
FEET_UNITS = 8.0


@compiled
def choose(game: Record, seat: int, choice: Records) -> None:
    """Take up the four numbers that `features.CHOICES` describes."""
    client = game.clients[seat]
    run, look = choice[0], choice[1]
    client.heading = client.facing * course(client.percept.around, run) if run < DIRECTIONS else 0j
    if look < DIRECTIONS:
        client.target = NOBODY
        if client.committed_tics <= 1:
            client.facing = unit(client.facing * WAYS[look])
        game.players[seat].events[TURNS] += look != 0
    else:
        client.target = client.listed[look - DIRECTIONS]
    client.trigger, client.weapon = choice[2] == 1 and client.target != NOBODY, choice[3]
    game.players[seat].events[SWITCHES] += client.weapon != 0


@compiled
def send_command(game: Record, seat: int) -> None:
    """Queue this tic's command, and hand the world the one that has waited out the lag."""
    player, client = game.players[seat], game.clients[seat]
    command = client.commands[game.tic % MAX_LAG_TICS]
    command.attack, command.weapon, client.weapon = False, client.weapon, 0
    if client.target != NOBODY and is_believed(client.tracks[client.target]):
        _aim(game, player, client, command)
    client.committed_tics -= 1
    if player.gun.weapon == ROCKET_LAUNCHER and (command.attack or client.committed_tics > 0):
        guard_launch(game, player, client, command)
    legs = client.heading * client.facing.conjugate()  # The engine caps its two parts separately.
    command.facing = client.facing
    command.thrust = client.heading * (1 / max(abs(legs.real), abs(legs.imag), 1e-6))
    player.command = client.commands[(game.tic + 1 - game.rules.lag_tics) % MAX_LAG_TICS]


@compiled
def _aim(game: Record, player: Record, client: Record, command: Record) -> None:
    track, weapon, lag_tics = client.tracks[client.target], player.gun.weapon, game.rules.lag_tics
    offset = track.place - eye_place(game, player)
    way, units = unit(offset), max(length(offset), 1.0)
    across = 1j * way * min(max((track.velocity * way.conjugate()).imag, -MAX_SPEED), MAX_SPEED)
    our_tics = min(lag_tics, OWN_STEP_LAG_TICS) - 1
    lead = LAG_LEAD * (across * (lag_tics - 1) - client.velocity * our_tics)
    if SPEED[weapon]:
        lead += FLIGHT_LEAD * min(units / SPEED[weapon], MOST_FLIGHT_TICS) * across
    client.facing = unit(way * max(units, 2 * length(lead)) + lead)
    rise_units = (
        game.players[client.target].height - player.height if client.target < PLAYERS else 0
    )
    if weapon == ROCKET_LAUNCHER and not game.rules.auto_aim and rise_units < CHEST_UNITS:
        rise_units -= CHEST_UNITS - FEET_UNITS
    command.slope = rise_units / units
    tapping = weapon in (PISTOL, CHAINGUN) and units > TAP_BEYOND_UNITS
    pause = track.unseen_tics > 1 or (tapping and game.tic % TAP_EVERY_TICS != 0)
    command.attack = client.trigger and not pause
