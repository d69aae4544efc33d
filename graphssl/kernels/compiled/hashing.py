"""Give equal names equal codes, in the order in which they first appear.

A general hash table looks a text up, waits for memory, compares, and waits again. Here hashing,
looking up and comparing are three short loops, in each of which the processor overlaps the waits.
"""

from typing import NamedTuple

import numpy as np

from graphssl._utils.arrays import Array, frozen
from graphssl._utils.jit import kernel

GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, which spreads keys evenly
ALL_BITS = np.uint64(2**64 - 1)
WORD = 8  # bytes


class Texts(NamedTuple):
    """Texts that are read a word at a time.

    Attributes:
        offsets: The byte at which each starts, and at which the last ends.
        words: The 8 bytes that start at each byte.
    """

    offsets: Array
    words: Array

    @classmethod
    def of(cls, offsets: Array, padded: Array) -> Texts:
        """From bytes that go on for at least a word after the last text."""
        words = np.ndarray(len(padded) - WORD + 1, np.uint64, padded, strides=(1,))
        return cls(frozen(offsets), frozen(words))


def codes_of(keys: Array) -> tuple[Array, Array]:
    """The code of each 64-bit key, and for each code the first row that has it."""
    codes, firsts = kernel(_codes)(frozen(keys.view(np.uint64)))
    return codes, firsts


def hashes_of(texts: Texts) -> Array:
    hashes: Array = kernel(_hashes)(*texts)
    return hashes


def all_match(texts: Texts, codes: Array, distinct: Texts) -> bool:
    """Whether each text is the one that its code stands for, and so no two shared a hash."""
    return bool(kernel(_all_match)(*texts, codes, *distinct))


def _codes(keys: Array) -> tuple[Array, Array]:
    codes, firsts = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    distinct = np.empty(len(keys), np.uint64)
    row, count, bits = 0, 0, 14
    while row < len(keys):
        # Open addressing. A slot holds a code plus 1, and the table grows once it is a fifth full.
        bits += 2
        slots, room = np.zeros(1 << bits, np.uint32), (1 << bits) // 5
        shift, wrap, one = np.uint64(64 - bits), np.uint64((1 << bits) - 1), np.uint64(1)
        for code in range(count):
            slot = distinct[code] * GOLDEN >> shift
            while slots[slot]:
                slot = slot + one & wrap
            slots[slot] = code + 1
        while row < len(keys) and count < room:
            key = keys[row]
            slot = key * GOLDEN >> shift
            while slots[slot] and distinct[slots[slot] - one] != key:
                slot = slot + one & wrap
            if not slots[slot]:
                distinct[count], firsts[count] = key, row
                count += 1
                slots[slot] = count
            codes[row] = slots[slot] - one
            row += 1
    return codes, firsts[:count].copy()


def _hashes(offsets: Array, words: Array) -> Array:
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(hashes)):
        start, stop = offsets[row], offsets[row + 1]
        state = np.uint64(stop - start) * GOLDEN
        for at in range(start, stop, WORD):
            own_bytes = ALL_BITS >> np.uint64(8 * max(at + WORD - stop, 0))
            state = (state ^ words[np.uint64(at)] & own_bytes) * GOLDEN
            state ^= state >> np.uint64(32)
        hashes[row] = state
    return hashes


def _all_match(
    offsets: Array, words: Array, codes: Array, known_offsets: Array, known_words: Array
) -> bool:
    differences = np.uint64(0)
    for row in range(len(codes)):
        start, length = offsets[row], offsets[row + 1] - offsets[row]
        known_start = known_offsets[codes[row]]
        if known_offsets[codes[row] + 1] - known_start != length:
            return False
        for at in range(0, length, WORD):
            own_bytes = ALL_BITS >> np.uint64(8 * max(at + WORD - length, 0))
            word, known = words[np.uint64(start + at)], known_words[np.uint64(known_start + at)]
            differences |= (word ^ known) & own_bytes
    return bool(differences == 0)
