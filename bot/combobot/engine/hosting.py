"""The host's engine: a spectator in the first slot, in an `EngineProcess`'s child."""

import time
from collections.abc import Sequence

import vizdoom

from combobot.engine import launch
from combobot.engine.names import Identity
from combobot.engine.network import Network
from combobot.engine.process import child
from combobot.engine.setup import Setup
from combobot.engine.steward import Steward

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
    network: Network | None,
) -> None:
    """Play an episode on the setup's map and on each of `next_maps`, reporting scoreboards."""
    setup = setup.with_bots_in_teams(guests)
    identity = Identity(HOST_NAME, team=setup.rules.team_of(0))
    own_args = f"-port {port} {identity.engine_args()} +viz_spectator 1 +viz_nocheat 1"
    game = launch.new_hosted_game(setup, 1 + guests, f"{own_args} {launch.patience(timeout_s)}")
    launch.enter_network(game, network)
    game.set_mode(vizdoom.Mode.ASYNC_PLAYER)
    position_tics = REPORT_EVERY_TICS if with_positions else 0
    steward = Steward(game, setup, guests, True, next_maps, position_tics)
    with launch.running(game):
        _report_episode(game, steward, with_positions)
        for map_name in next_maps:
            steward.next_episode(map_name)
            _report_episode(game, steward, with_positions)
        # The guests must leave first, because one that closes after its host can hang for ever.
        time.sleep(LINGER_S if guests else 0.0)


def _report_episode(game: vizdoom.DoomGame, steward: Steward, with_positions: bool) -> None:
    # The first scoreboard is read at once, before any guest can have left or frozen.
    while True:
        sample = steward.follow()
        child.report(steward.board)
        if with_positions:
            child.report(sample)
        if game.is_episode_finished():
            break
        # Only the last of these tics is drawn.
        game.advance_action(1 if steward.bots_arriving else REPORT_EVERY_TICS)
    child.report(steward.final_scores())
