"""Inverse document frequencies, for weighting the global context."""

import json
import math
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench.cache import cached
from bench.data.words import merge_digits
from bench.ragged import Floats
from bench.supervision.corpus import Corpus

_FILE = "idf.json"


class Idf:
    """A word in fewer than `min_documents` documents is not stored, and weighs as the rarest that is."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / _FILE
        stored = json.loads(self._file.read_text())
        self._weights: dict[str, float] = stored["words"]
        self._rarest: float = stored["rarest"]
        self.words = self._weights.keys()

    @classmethod
    def of(cls, corpus: Corpus, min_documents: int) -> "Idf":
        def weight(documents: int) -> float:
            return math.log((1 + len(corpus)) / min(documents, len(corpus)))

        def write(folder: Path) -> None:
            frequencies = corpus.document_frequencies().items()
            words = {word: weight(count) for word, count in frequencies if count >= min_documents}
            (folder / _FILE).write_text(json.dumps({"words": words, "rarest": weight(min_documents)}))

        return cls(cached("idf", [corpus.key, min_documents], write))

    def copy_to(self, folder: Path) -> None:
        shutil.copy(self._file, folder)

    def weights(self, words: Sequence[str]) -> Floats:
        known = self._weights.get
        return np.array(
            [known(word) or known(merge_digits(word), self._rarest) for word in words], np.float32
        )
