"""From the words around mentions to the network's inputs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from bench.ragged import Floats, Ints
from bench.supervision.contexts import Contexts
from bench.supervision.idf import Idf
from bench.supervision.vectors import WordVectors

NO_WORD = -1


class Features(NamedTuple):
    words: Floats
    """A vector for each distinct word of the local contexts."""
    local: NDArray[np.int32]
    """Each row's local context, as places in `words`, with `NO_WORD` beyond the ends of the text."""
    global_context: Floats
    """No columns, for a model without it."""

    def take(self, rows: Ints) -> "Features":
        return _with_used_words(self.words, self.local[rows], self.global_context[rows])


def featurise(contexts: Contexts, local_window: int, vectors: WordVectors, idf: Idf | None) -> Features:
    words, places = contexts.distinct_words()
    embedded = vectors.embed(words)
    local = np.append(places, NO_WORD)[contexts.nearest(local_window)]
    if idf is None:
        return _with_used_words(embedded, local, np.empty((len(contexts), 0), dtype=np.float32))
    weights = csr_array((idf.weights(words)[places], places, contexts.bounds), (len(contexts), len(words)))
    return _with_used_words(embedded, local, global_context(weights, embedded))


def global_context(idf_weights: csr_array, embedded: Floats) -> Floats:
    """The IDF-weighted mean of each row's word vectors (Skreta et al., eq. 4)."""
    totals = np.maximum(idf_weights.sum(axis=1), np.float32(1e-9))
    return idf_weights @ embedded / totals[:, None]  # type: ignore[no-any-return]


def _with_used_words(words: Floats, local: NDArray[np.integer], global_context: Floats) -> Features:
    used = np.zeros(len(words) + 1, dtype=bool)
    used[local] = True
    place = np.cumsum(used, dtype=np.int32) - 1
    place[NO_WORD] = NO_WORD
    return Features(words[used[:-1]], place[local], global_context)
