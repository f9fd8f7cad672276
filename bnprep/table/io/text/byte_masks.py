"""One bit for each byte of a block, which lets NumPy look at 64 bytes in a step."""

import numpy as np

_WORD = np.dtype("<u8")


def mask_of(block: bytearray, characters: bytes) -> np.ndarray:
    """The bytes that are one of these characters."""
    text, mask = np.frombuffer(block, np.uint8), np.zeros(len(block) // 64 + 1, _WORD)
    for character in characters:
        if character in block:
            packed = np.packbits(text == character, bitorder="little")
            mask.view(np.uint8)[: len(packed)] |= packed
    return mask


def between_pairs(marks: np.ndarray) -> np.ndarray:
    """The bytes from each odd mark up to the next mark."""
    mask = marks.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        mask ^= mask << shift
    # Each word now has the running parity of its own marks. It flips if the words before it hold an odd number.
    mask[1:] ^= np.bitwise_xor.accumulate(mask[:-1] >> 63) * np.iinfo(_WORD).max
    return mask


def beside(marks: np.ndarray) -> np.ndarray:
    """The bytes just before or just after a mark."""
    mask = (marks << 1) | (marks >> 1)
    mask[1:] |= marks[:-1] >> 63
    mask[:-1] |= marks[1:] << 63
    return mask


def places(mask: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.unpackbits(mask.view(np.uint8), bitorder="little").view(bool))


def count_before(mask: np.ndarray, positions: np.ndarray) -> np.ndarray:
    words, bits = positions // 64, (positions % 64).astype(_WORD)
    through_word = np.cumsum(np.bitwise_count(mask), dtype=np.int64)[words]
    return through_word - np.bitwise_count(mask[words] >> bits)
