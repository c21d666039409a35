"""One step of many games: the learners' choices, a few tics of the world, and new observations."""

import random

from combobot.agent.ace.features import DECISION_TICS
from combobot.agent.memory.surroundings import UNKNOWN_UNITS
from combobot.world.observation import SPAWN_FREEZE_TICS
from combobot_training.ace.sandbox import client
from combobot_training.ace.sandbox.compiling import compiled, entry_point, rotation
from combobot_training.ace.sandbox.opponents import bots
from combobot_training.ace.sandbox.sensors import observation, sight
from combobot_training.ace.sandbox.sensors.guidance import tell_progress
from combobot_training.ace.sandbox.sensors.secrets import tell_secrets
from combobot_training.ace.sandbox.sensors.surroundings import reckon
from combobot_training.ace.sandbox.state import (
    DEATHS,
    FAR_AWAY,
    MAX_LAG_TICS,
    NEW_GROUND,
    NOBODY,
    PLAYERS,
    Record,
    Records,
)
from combobot_training.ace.sandbox.world.rules import play_commands, spawn, stand_still

GROUND_UNITS = 192  # The side of the squares by which new ground is counted.
GROUND_RENEWS_TICS = 700


@entry_point
def step(
    games: Records, cells: Records, choices: Records, seed: int,
    inputs: Records, secrets: Records, progress: Records, events: Records, new_lives: Records,
) -> None:  # fmt: skip
    """`choices` and the five outputs have a row for each learner, in the order of the games."""
    random.seed(seed)
    row = 0
    for number in range(len(games)):
        step_one(games[number], cells, row, choices, inputs, secrets, progress, events, new_lives)
        row += games[number].rules.learners


@compiled
def step_one(
    game: Record, cells: Records, first_row: int, choices: Records,
    inputs: Records, secrets: Records, progress: Records, events: Records, new_lives: Records,
) -> None:  # fmt: skip
    """A learner who dies respawns at once, since the wait would teach nothing.

    The time that it would have lost is one of its events.
    """
    for seat in range(game.rules.learners):
        client.choose(game, seat, choices[first_row + seat])
    for _ in range(DECISION_TICS):
        _play_tic(game, cells)
    for seat in range(game.rules.learners):
        player, row = game.players[seat], first_row + seat
        new_lives[row] = not player.alive
        if not player.alive:
            game.clients[seat].has_died |= player.events[DEATHS] > 0
            _spawn(game, cells, seat)
        _count_ground(game, player, game.clients[seat])
        observation.observe(game, cells, seat, inputs[row])
        tell_secrets(game, seat, secrets[row])
        tell_progress(game, cells, seat, progress[row])
        for event in range(events.shape[1]):
            events[row, event], player.events[event] = player.events[event], 0.0


@compiled
def _play_tic(game: Record, cells: Records) -> None:
    game.tic += 1
    for seat in range(game.rules.players):
        player = game.players[seat]
        if seat < game.rules.learners:
            client.send_command(game, seat)
        elif not player.alive and game.tic >= player.spawn_tic:
            _spawn(game, cells, seat)
        elif player.alive and game.tic >= player.spawn_tic + SPAWN_FREEZE_TICS:
            bots.think(game, cells, seat)
    play_commands(game, cells)
    for seat in range(game.rules.learners):
        if game.players[seat].alive:
            reckon(game, seat)
            sight.track_enemies(game, cells, seat)
            observation.follow_status(game, seat)


@compiled
def _spawn(game: Record, cells: Records, seat: int) -> None:
    spawn(game, cells, seat)
    if seat < game.rules.learners:
        player = game.players[seat]
        player.gun.phase_tics -= SPAWN_FREEZE_TICS  # It skips the tics in which it cannot move.
        _forget_life(game.clients[seat], player)


@compiled
def _forget_life(memory: Record, player: Record) -> None:
    memory.facing = player.command.facing * rotation(random.uniform(-1, 1))
    memory.heading, memory.target, memory.trigger, memory.weapon = 0j, NOBODY, False, 0
    for tic in range(MAX_LAG_TICS):
        stand_still(memory.commands[tic], memory.facing)
    for number in range(PLAYERS + 1):
        memory.tracks[number].sightings = 0
    for number in range(len(memory.marks)):
        memory.marks[number].forget_tic = 0
        memory.marks[number].reach_share = sight.draw_reach_share()
    memory.velocity, memory.place, memory.surveyed_place, memory.fight_direction = 0j, 0j, 0j, 0j
    memory.around[:], memory.floor_danger[:] = UNKNOWN_UNITS, 0.0
    memory.bump_tics[:], memory.new_ground_tics[:] = 0, 0
    memory.trail_x[:], memory.trail_y[:] = FAR_AWAY, FAR_AWAY
    memory.pushing_tics, memory.stuck_tics, memory.lonely_tics, memory.reload_tics = 0, 0, 0, 0
    memory.committed_tics = 0
    memory.still, memory.last_health, recent = False, player.health, memory.recent
    recent.looked[:], recent.anchors[:], recent.sighting_weight[:] = 0.0, 0j, 0.0
    recent.decisions = recent.frags = recent.damage_taken = recent.damage_dealt = 0.0
    recent.vain_shots = recent.slow_frags = 0.0
    recent.hotspot_weight[:], recent.target_track[:], recent.aimed_track = 0.0, 0, 0
    recent.target_last_listed[:] = 0.0
    memory.last_weapon, memory.last_held, memory.last_ammo = player.gun.weapon, 2, 0


@compiled
def _count_ground(game: Record, player: Record, memory: Record) -> None:
    square = int(player.place.real) // GROUND_UNITS % 32 * 32
    square += int(player.place.imag) // GROUND_UNITS % 32
    player.events[NEW_GROUND] += game.tic >= memory.new_ground_tics[square]
    memory.new_ground_tics[square] = game.tic + GROUND_RENEWS_TICS
