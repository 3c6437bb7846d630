"""Inverse document frequencies, for weighting the global context."""

import json
import math
from collections.abc import Sequence

import numpy as np

from bench.cache import cached
from bench.data.words import merge_digits
from bench.ragged import Floats
from bench.supervision.corpus import Corpus


class Idf:
    """A word in fewer than `min_documents` documents is not stored, and weighs as the rarest that is."""

    def __init__(self, corpus: Corpus, min_documents: int) -> None:
        def weight(documents: int) -> float:
            return math.log((1 + len(corpus)) / min(documents, len(corpus)))

        def weights() -> str:
            frequencies = corpus.document_frequencies().items()
            return json.dumps({word: weight(count) for word, count in frequencies if count >= min_documents})

        entry = cached(
            "idf", [corpus.key, min_documents], lambda new: (new / "idf.json").write_text(weights())
        )
        self._weights: dict[str, float] = json.loads((entry / "idf.json").read_text())
        self._rarest = weight(min_documents)

    def weights(self, words: Sequence[str]) -> Floats:
        known = self._weights.get
        return np.array(
            [known(word) or known(merge_digits(word), self._rarest) for word in words], np.float32
        )
