"""One step of a game: the learners' choices, a few tics of the world, and what they then see.

The learners have a turn before each of the world's tics, and a last one after them.
"""

import random

from combobot.agent.ace.choices import DECISION_TICS
from combobot.world.observation import SPAWN_FREEZE_TICS
from combobot_training.ace.sandbox import client as learner
from combobot_training.ace.sandbox.client_state import (
    CLIENT_WORDS,
    CRITIC_START,
    EVENTS_START,
    LIFE_WORDS,
    MATCH_OVER,
    MATCH_WORDS,
    NEW_LIFE,
    PROGRESS_START,
    WAITING,
)
from combobot_training.ace.sandbox.compiling import compile_the_runtime, compiled, entry_point
from combobot_training.ace.sandbox.opponents import bots, routes
from combobot_training.ace.sandbox.sensors.critic_inputs import tell_critic
from combobot_training.ace.sandbox.sensors.guidance import tell_progress
from combobot_training.ace.sandbox.state import (
    DEATHS,
    EVENTS,
    LOST_LEAD,
    NEW_GROUND,
    Record,
    Records,
)
from combobot_training.ace.sandbox.world.rules import play_commands, spawn

GROUND_UNITS = 192  # The side of the squares by which new ground is counted.
GROUND_RENEWS_TICS = 700
_EVENT_COUNT = len(EVENTS)

compile_the_runtime()


@entry_point
def play_turns(
    first_turn: int, end_turn: int, first_row: int, end_row: int, seed: int,
    games: Records, cells: Records, clients: Records, words: Records,
    choices: Records, out: Records,
) -> None:  # fmt: skip
    """Play the games of these learners. `words` is the memory of `clients`, as plain numbers."""
    random.seed(seed)
    while first_row < end_row:
        game = games[clients[first_row].game]
        for turn in range(first_turn, end_turn):
            if turn:
                play_tic(game, cells)
            for row in range(first_row, first_row + game.rules.learners):
                take_turn(turn, row, games, cells, clients, words, choices, out)
        first_row += game.rules.learners


@compiled
def play_tic(game: Record, cells: Records) -> None:
    game.tic += 1
    for seat in range(game.rules.players):
        player = game.players[seat]
        if not player.alive and game.tic >= player.spawn_tic:
            spawn(game, cells, seat)
            bots.start_life(player.bot, player.command.facing)
            if seat >= game.rules.learners:  # It chooses its goal before it picks anything up.
                routes.start_over(game, player)
        elif player.alive and seat >= game.rules.learners:  # noqa: SIM102
            if game.tic >= player.spawn_tic + SPAWN_FREEZE_TICS:
                bots.think(game, cells, seat)
    play_commands(game, cells)


@compiled
def take_turn(
    turn: int, row: int,
    games: Records, cells: Records, clients: Records, words: Records,
    choices: Records, out: Records,
) -> None:  # fmt: skip
    """A learner changes only its own records, so all of them can take a turn at once."""
    client = clients[row]
    game, life = games[client.game], client.life
    player = game.players[client.seat]
    born = player.alive and player.spawn_tic != life.spawn_tic
    for word in range(MATCH_WORDS if game.tic == 0 else LIFE_WORDS if born else 0):
        words[row * CLIENT_WORDS + word] = 0
    if born:
        learner.begin_life(player, life)
    # A decision waits for its frame, so only the tics between two decisions are missed.
    missed = 0 < turn < DECISION_TICS and random.random() < 1.5 * game.rules.missed_share
    if turn and player.alive:
        learner.follow_teleport(player, life)
        if not missed:
            learner.perceive(game, cells, client)
    if turn == DECISION_TICS:
        _report(game, cells, client, out[row])
    elif player.alive:
        if turn == 0 and life.deciding:
            learner.choose(player, life, choices[row])
        learner.act(game, client, missed)


@compiled
def _report(game: Record, cells: Records, client: Record, out: Records) -> None:
    player, life = game.players[client.seat], client.life
    out[:] = 0.0
    life.deciding = learner.can_move(game, player)
    out[NEW_LIFE] = not life.deciding or life.pilot.recent.decisions == 0
    out[WAITING], out[MATCH_OVER] = not life.deciding, game.tic >= game.rules.end_tic
    if life.deciding:
        _count_ground(game, player, life)
        learner.observe(client, out)
        tell_progress(game, cells, client, out[PROGRESS_START:])
    tell_critic(game, client, out[CRITIC_START:])
    player.events[LOST_LEAD] = player.events[DEATHS] / (game.rules.players - 1)
    for event in range(_EVENT_COUNT):
        out[EVENTS_START + event], player.events[event] = player.events[event], 0.0


@compiled
def _count_ground(game: Record, player: Record, life: Record) -> None:
    square = int(player.place.real) // GROUND_UNITS % 32 * 32
    square += int(player.place.imag) // GROUND_UNITS % 32
    player.events[NEW_GROUND] += game.tic >= life.new_ground_tics[square]
    life.new_ground_tics[square] = game.tic + GROUND_RENEWS_TICS
