"""The three ways to draw a training set (Skreta et al.).

Control takes a sense's own rows as they come. Sampling with replacement (SWR) draws the same number
for every sense. Relatives does too, but from the sense and its nearest ontology terms.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bench.ragged import Flags, Ints
from bench.settings import Sampler


@dataclass(frozen=True)
class Layout:
    """For each row of a pool: its source, its label, and whether it is the sense's own or for validation."""

    n_senses: int
    source: Ints
    sense: Ints
    own: Flags
    validation: Flags
    source_distance: NDArray[np.float64]


def sampling_weights(distances: NDArray[np.float64], temperature: float) -> NDArray[np.float64]:
    """Chance of drawing each relative (Skreta et al., eq. 1)."""
    weights = np.exp(-(distances - distances.min()) / temperature)
    return weights / weights.sum()  # type: ignore[no-any-return]


def draw(layout: Layout, sampler: Sampler, temperature: float, rows_per_sense: int, seed: int) -> Ints:
    """Row numbers, with repeats.

    One seed uses the same random numbers at every temperature, so that two temperatures differ by
    their mix of relatives and not by luck.
    """
    random = np.random.default_rng(seed)
    usable = ~layout.validation & (layout.own | (sampler == "relatives"))
    drawn = [np.empty(0, dtype=np.int64)]
    for sense in range(layout.n_senses):
        rows = np.flatnonzero(usable & (layout.sense == sense))
        if sampler == "control":
            drawn.append(random.permutation(rows)[:rows_per_sense])
        elif len(rows):
            sources, first, sizes = np.unique(layout.source[rows], return_index=True, return_counts=True)
            chances = np.cumsum(sampling_weights(layout.source_distance[sources], temperature))
            which_source, which_row = random.random((2, rows_per_sense))
            source = np.searchsorted(chances[:-1], which_source, side="right")
            drawn.append(rows[first[source] + (which_row * sizes[source]).astype(np.int64)])
    return np.concatenate(drawn)
