"""The engine's draws of deathmatch starts, foretold from its seed.

Whoever enters a level draws a start 20 times and takes the last, even if someone stands there:
the engine's check for a free start never passes. Nothing else uses this generator under the rule
that players respawn farthest from the others. It is the SIMD-oriented Fast Mersenne Twister of
Saito and Matsumoto with exponent 607, whose state is 20 words, so each entry renews it once.
"""

import zlib
from collections.abc import Iterator

import numpy as np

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


def draws(seed: int) -> Iterator[int]:
    """Yield a byte for each entry into a level. Its start is that byte modulo their number."""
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
