"""The host's engine: a spectator in the first slot, in an `EngineProcess`'s child."""

import time
from collections.abc import Sequence

import vizdoom

from combobot.engine import launch, positions
from combobot.engine.names import Identity
from combobot.engine.process import child
from combobot.engine.scoreboard import Scoreboard
from combobot.engine.setup import Setup

HOST_NAME = "host"
REPORT_EVERY_TICS = 7
LINGER_S = 2.0


def host(
    setup: Setup,
    guests: int,
    port: int,
    timeout_s: float,
    next_maps: Sequence[str],
    with_positions: bool,
) -> None:
    """Play an episode on the setup's map and on each of `next_maps`, reporting scoreboards."""
    setup = setup.with_bots_in_teams(guests)
    identity = Identity(HOST_NAME, team=setup.rules.team_of(0))
    own_args = f"-port {port} {identity.engine_args()} +viz_spectator 1 +viz_nocheat 1"
    log = None
    if with_positions:
        log, own_args = (
            positions.PositionLog(launch.CONSOLE_FILE),
            f"{own_args} {positions.ENGINE_ARGS}",
        )
    game = launch.new_hosted_game(setup, 1 + guests, f"{own_args} {launch.patience(timeout_s)}")
    game.set_mode(vizdoom.Mode.ASYNC_PLAYER)
    with launch.running(game):
        launch.add_bots(game, setup)
        _report_episode(game, 0, log)
        for map_name in next_maps:
            first_line = len(launch.console_lines())
            game.set_doom_map(map_name)
            game.new_episode()
            game.send_game_command("removebots")  # The engine drops them, but counts them as used.
            launch.add_bots(game, setup)
            _report_episode(game, first_line, log)
        # The guests must leave first, because one that closes after its host can hang for ever.
        time.sleep(LINGER_S if guests else 0.0)


def _report_episode(
    game: vizdoom.DoomGame, first_line: int, log: positions.PositionLog | None
) -> None:
    board = Scoreboard(0, ())
    tics = 1  # The first scoreboard is read at once, before any guest can have left.
    while not game.is_episode_finished():
        game.advance_action(tics)  # Only the last of these tics is drawn.
        board, tics = launch.read_scores(game, board, first_slot=1), REPORT_EVERY_TICS
        child.report(board)
        if log is not None:
            child.report(log.take())
    child.report(board.closed(launch.console_lines()[first_line:]))
