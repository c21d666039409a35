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


def play_blindly(setup, controls, tics=1):
    """Hold the controls, and look once in so many tics. Return our own account and the host's."""
    tally = Tally("me", "cpu", in_a_team=bool(setup.rules.teams))
    with lockstep_game(setup, with_truth=False) as game:
        player.count_kills(game.game)
        for observation in game:
            tally.count(observation, None, controls, 0.0)
            game.act(controls, tics)
        tally.count_status(game.status())
        return tally.report(), game.final_scores().scores[0]
