"""The engines of a lockstep game between an outside agent and our bot. Each runs in a child."""

from combobot.engine import child
from combobot.engine.lockstep import lockstep_game, lockstep_guest
from combobot.engine.setup import Setup
from combobot.engine.turns import Lobby
from combobot.policy.assembly import assemble
from combobot.policy.player import Player
from combobot.world.controls import Controls
from combobot.world.observation import Status


def host(setup: Setup, lobby: Lobby, frame_skip: int) -> Status:
    """Report an observation, obey the controls that come back, and again."""
    with lockstep_game(setup, with_truth=False, lobby=lobby) as game:
        # One tic at a time: a game of several players deadlocks when frames are skipped.
        for number, observation in enumerate(game):
            if number % frame_skip == 0:
                child.report(observation)
                controls = child.next_order()
            assert isinstance(controls, Controls)
            game.act(controls)
        return game.status()


def spar(setup: Setup, lobby: Lobby, player: Player, seat: int) -> None:
    scheduler = assemble(player, seed=(setup.seed or 0) + seat).scheduler
    with lockstep_guest(
        setup, lobby, f"combobot{seat + 1}", with_truth=False, hears=scheduler.profile.hears
    ) as game:
        for observation in game:
            game.act(scheduler.act(observation))
