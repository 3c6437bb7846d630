"""Many sequences of different lengths, kept as one flat array and their bounds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Hashes = NDArray[np.uint64]


def bounds_of(lengths: Sequence[int] | NDArray[Any]) -> Ints:
    """Sequence `i` lies at `bounds[i]:bounds[i + 1]`."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners(bounds: Ints) -> Ints:
    """The sequence that each flat position belongs to."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


def ranges(starts: Ints, ends: Ints) -> Ints:
    """`range(start, end)` for every pair, end to end."""
    bounds = bounds_of(ends - starts)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], ends - starts)


def run_starts(*columns: NDArray[Any]) -> Flags:
    """Where a row of these sorted columns differs from the row before it."""
    differs = np.zeros(len(columns[0]), dtype=bool)
    differs[:1] = True
    for column in columns:
        differs[1:] |= column[1:] != column[:-1]
    return differs
