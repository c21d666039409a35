"""Experiments on a player's buttons and counters, each to be called in an `EngineProcess`."""

from combobot.client.report import Tally
from combobot.engine import player
from combobot.engine.lockstep import lockstep_game
from combobot.world.controls import Controls


def first_steps(setup, all_legs):
    """For each movement from a standstill: the speed after a tic, and that of the keys alone."""
    speeds = []
    with lockstep_game(setup, with_truth=False) as game:
        for legs in all_legs:
            action = player.action(Controls(legs.real, legs.imag))
            for buttons in (action, [0.0, 0.0, *action[2:]]):  # A missed tic has no deltas.
                game.act(Controls(), 60)
                game.game.make_action(buttons)
                speeds.append(game.velocity())
    return speeds[::2], speeds[1::2]


def stand_still(setup):
    """Return our own report of a game in which we do nothing."""
    tally = Tally("me", "cpu")
    with lockstep_game(setup, with_truth=False) as game:
        for observation in game:
            tally.count(observation, None, Controls(), 0.0)
            game.act(Controls())
    return tally.report()
