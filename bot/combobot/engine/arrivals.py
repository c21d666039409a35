"""Letting players into a level so that nobody is telefragged.

Whoever enters takes a start at random, and kills anyone who touches it. We can foretell those
starts. So we choose a seed that gives everyone a start of their own, as far as there are enough,
and hold a built-in bot back while someone is near its start.
"""

import random
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from combobot.engine.witness import Body

TOUCH_UNITS = 33.0  # Two bodies touch if they are nearer than this along both axes.
THRUST_UNITS = 2.3  # A player gains at most this much speed in a tic.
SEEDS_TRIED = 500

# These describe the engine's generator, which `draws` imitates.
_WORDS = 20
_WORD = (1 << 32) - 1
_BLOCK = (1 << 128) - 1
_NAME = zlib.crc32(b"DMSpawn")
# A block is four words. These masks also keep each word's shifted bits out of its neighbours.
_EACH_WORD = sum(1 << 32 * number for number in range(4))
_RIGHT_MASK = 0x7FF7FB2F_FF777B7D_EF7F3F7D_FDFF37FF & _EACH_WORD * (_WORD >> 13)
_LEFT_MASK = _EACH_WORD * (_WORD << 15 & _WORD)
_PARITY = 0x5986F054_00000000_00000000_00000001
_library_generator = np.random.RandomState()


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


def draws(seed: int) -> Iterator[int]:
    """Yield a byte for each entry into a level. Its start is that byte modulo their number.

    Whoever enters a level draws a start 20 times and takes the last, even if someone stands there:
    the engine's check for a free start never passes. Nothing else uses this generator under the
    rule that players respawn farthest from the others. It is the SIMD-oriented Fast Mersenne
    Twister of Saito and Matsumoto with exponent 607, whose state is 20 words, so each entry renews
    it once.
    """
    # The library seeds the engine with the first number of a plain Mersenne Twister.
    _library_generator.seed(seed)
    words = _seeded_words(int(_library_generator.randint(1 << 32, dtype=np.uint32)))
    blocks = [sum(words[at + n] << 32 * n for n in range(4)) for at in range(0, _WORDS, 4)]
    if not (blocks[0] & _PARITY).bit_count() % 2:
        blocks[0] ^= 1
    while True:
        for _ in range(len(blocks)):
            first, second, third, fourth, last = blocks
            mixed = first ^ (first << 24 & _BLOCK) ^ (third >> 13 & _RIGHT_MASK)
            blocks = [second, third, fourth, last, mixed ^ fourth >> 24 ^ (last << 15 & _LEFT_MASK)]
        yield blocks[-1] >> 96 & 0xFF


def _seeded_words(engine_seed: int) -> list[int]:
    words = [0x8B8B8B8B] * _WORDS
    key = (2, _NAME, engine_seed)  # The first number is the length of the rest.
    for at in range(_WORDS):
        near, far = (at + 8) % _WORDS, (at + 11) % _WORDS
        value = _scrambled(words[at] ^ words[near] ^ words[at - 1], 1664525)
        words[near] = words[near] + value & _WORD
        words[at] = value + at + (key[at] if at < len(key) else 0) & _WORD
        words[far] = words[far] + words[at] & _WORD
    for at in range(_WORDS):
        near, far = (at + 8) % _WORDS, (at + 11) % _WORDS
        value = _scrambled(words[at] + words[near] + words[at - 1] & _WORD, 1566083941)
        words[near] ^= value
        words[at] = value - at & _WORD
        words[far] ^= words[at]
    return words


def _scrambled(word: int, factor: int) -> int:
    return (word ^ word >> 27) * factor & _WORD
