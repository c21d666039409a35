"""A profile file: the ace, but so slow at random that it misses a tenth of the tics.

The frags that it keeps are the first table's score over the second's, in real matches or lockstep:

    bot eval --profile tests/long/overrun.py --against-profile ace --all-pairs --matches 16
"""

import random
import time

from combobot import Profile
from combobot.engine.guest import GuestGame
from combobot.lockstep import loop
from combobot.world.controls import Controls, held_legs
from combobot.world.observation import TICS_PER_SECOND

PROFILE = Profile.named("ace")
MISSED_SHARE = 0.1
CHANCE = MISSED_SHARE / (1 - MISSED_SHARE)  # So many of the tics that are seen overrun.

observe, act, play = GuestGame.observe, GuestGame.act, loop.play


def observe_and_note_the_time(game):
    game.seen_at = time.monotonic()
    return observe(game)


def act_late_at_times(game, controls):
    """Answer halfway between the next tic and the one after it."""
    if random.random() < CHANCE:
        time.sleep(max(0.0, game.seen_at + 1.5 / TICS_PER_SECOND - time.monotonic()))
    act(game, controls)


def play_late_at_times(game, decide, lag):
    """As in a real match, the keys stay down for a tic, and then the answer comes with no look."""
    rng, late, last = random.Random(0), None, Controls()

    def decide_or_miss(observation):
        nonlocal late, last
        if late is not None:
            last, late = late, None
            return last
        controls = decide(observation)
        if rng.random() >= CHANCE:
            return (last := controls)
        late, legs = controls, held_legs(complex(last.forward, last.right))
        return Controls(legs.real, legs.imag, attack=last.attack, use=last.use, jump=last.jump)

    was_late = False
    for tick in play(game, decide_or_miss, lag):
        if not was_late:
            yield tick
        was_late = late is not None


GuestGame.observe, GuestGame.act = observe_and_note_the_time, act_late_at_times
loop.play = play_late_at_times
