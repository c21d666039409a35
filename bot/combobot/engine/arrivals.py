"""Letting players into a level so that nobody is telefragged.

Whoever enters takes a start at random, and kills anyone who touches it. We can foretell those
starts. So we choose a seed that gives everyone a start of their own, as far as there are enough,
and hold a built-in bot back while someone is near its start.
"""

import random
from collections.abc import Iterable, Sequence
from itertools import islice

from combobot.engine.draws import draws
from combobot.engine.witness import Body

TOUCH_UNITS = 33.0  # Two bodies touch if they are nearer than this along both axes.
THRUST_UNITS = 2.3  # A player gains at most this much speed in a tic.
SEEDS_TRIED = 500


def best_seed(
    seed: int, maps: Sequence[Sequence[complex]], spectators: int, players: int, bots: int
) -> int:
    """Derive the seed with the fewest clashes in a game on maps with these starts, in turn.

    Spectators enter first, and cannot be hurt. Then come the players, and then the bots.
    """
    rng, best, fewest = random.Random(seed), seed, None
    least_bots = sum(max(0, bots - max(0, len(starts) - players)) for starts in maps)
    for _ in range(SEEDS_TRIED):
        drawn, clashes = draws(seed), [0, 0, 0]
        for starts in maps:
            entries = islice(drawn, spectators, spectators + players + bots)
            places = [starts[draw % len(starts)] for draw in entries]
            clashes = [*map(sum, zip(clashes, count_clashes(places, players), strict=True))]
        if fewest is None or clashes < fewest:
            best, fewest = seed, clashes
        if fewest <= [0, 0, least_bots]:
            break
        seed = rng.getrandbits(31)
    return best


def count_clashes(places: Sequence[complex], players: int) -> list[int]:
    """Count the players who land on a player, the bots who do, and the bots who land on a bot.

    The first kills at once, the second only if that player idles, and the third costs a wait.
    """
    clashes = [0, 0, 0]
    for number, place in enumerate(places):
        first = next(n for n, other in enumerate(places) if _touch(place - other, TOUCH_UNITS))
        if first < number:
            clashes[(number >= players) + (first >= players)] += 1
    return clashes


def clear_starts(starts: Iterable[complex], bodies: Iterable[Body], lag_tics: int) -> int:
    """Count how many bots can take these starts in turn, if they appear within `lag_tics`."""
    near = [
        (body.place + tics * body.velocity, TOUCH_UNITS + THRUST_UNITS * tics**2 / 2)
        for body in bodies
        if body.alive
        for tics in range(lag_tics + 1)
    ]
    count = 0
    for start in starts:
        if any(_touch(place - start, reach) for place, reach in near):
            break
        near.append((start, TOUCH_UNITS))
        count += 1
    return count


def _touch(gap: complex, reach_units: float) -> bool:
    return abs(gap.real) < reach_units and abs(gap.imag) < reach_units
