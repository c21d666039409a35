"""The host's engine: a spectator in the first slot, in an `EngineProcess`'s child."""

import time

import vizdoom

from combobot.engine import launch
from combobot.engine.process import child
from combobot.engine.scoreboard import Scoreboard
from combobot.engine.setup import Setup

HOST_NAME = "host"
REPORT_EVERY_TICS = 7
LINGER_S = 2.0


def host(setup: Setup, guests: int, port: int, timeout_s: float) -> None:
    """Report scoreboards until the final one."""
    game = launch.new_hosted_game(setup, slots=1 + guests)
    game.set_mode(vizdoom.Mode.ASYNC_PLAYER)
    game.add_game_args(
        f"-port {port} +name {HOST_NAME} +viz_spectator 1 +viz_nocheat 1 "
        + launch.patience(timeout_s)
    )
    board = Scoreboard(0, ())
    with launch.running(game):
        launch.add_bots(game, setup)
        tics = 1  # the first look comes at once, before any guest can have left
        while not game.is_episode_finished():
            game.advance_action(tics)  # it draws only the last of them
            board, tics = launch.read_scores(game, board, first_slot=1), REPORT_EVERY_TICS
            child.report(board)
        child.report(board.closed(launch.console_lines()))
        # Guests go first: one that closes after its host has gone can hang for ever.
        time.sleep(LINGER_S if guests else 0.0)
