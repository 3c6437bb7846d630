"""Word vectors, with fastText's character n-grams for words that they lack."""

import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from bench.data.words import merge_digits
from bench.digests import digest
from bench.ragged import Floats

JOINER = "_"


class WordVectors:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.words = (folder / "words.txt").read_text(encoding="utf-8").split("\n")
        self._rows = {word: row for row, word in enumerate(self.words)}
        self._arrays = load_file(folder / "vectors.safetensors")
        self.matrix: Floats = self._arrays["words"]
        self.size: int = self.matrix.shape[1]
        self._composed: dict[str, Floats] = {}

    @staticmethod
    def save(keyed_vectors: Any, folder: Path) -> None:
        """Store gensim's vectors, in lower case. Of words that differ only in case, the first is kept."""
        rows: dict[str, int] = {}
        for row, word in enumerate(keyed_vectors.index_to_key):
            rows.setdefault(" ".join(word.casefold().split()), row)
        arrays = {"words": keyed_vectors.vectors[list(rows.values())].astype(np.float32)}
        if getattr(keyed_vectors, "bucket", 0):
            arrays["ngrams"] = keyed_vectors.vectors_ngrams
            arrays["ngram_lengths"] = np.array([keyed_vectors.min_n, keyed_vectors.max_n])
        (folder / "words.txt").write_text("\n".join(rows), encoding="utf-8")
        save_file(arrays, folder / "vectors.safetensors")

    def copy_to(self, folder: Path) -> None:
        shutil.copytree(self._folder, folder, dirs_exist_ok=True)

    @cached_property
    def digest(self) -> str:
        return digest(self.words, self._arrays)

    def embed(self, words: Sequence[str]) -> Floats:
        """A vector for each word: zeros if it is unknown and the vectors have no n-grams."""
        rows = np.array([self._rows.get(word, -1) for word in words], dtype=np.int64)
        embedded = self.matrix[rows]
        for index in np.flatnonzero(rows < 0).tolist():
            embedded[index] = self._compose(words[index])
        return embedded

    def embed_phrases(self, phrases: Sequence[str]) -> Floats:
        """The vector of a phrase's joined token if it has one, else the mean of its words' vectors."""
        embedded = np.zeros((len(phrases), self.size), dtype=np.float32)
        for index, phrase in enumerate(phrases):
            joined = phrase.replace(" ", JOINER)
            known = joined in self._rows or merge_digits(joined) in self._rows
            if words := [joined] if known else phrase.split():
                embedded[index] = self.embed(words).mean(axis=0)
        return embedded

    def _compose(self, word: str) -> Floats:
        if word not in self._composed:
            merged = merge_digits(word)
            known = merged in self._rows
            self._composed[word] = self.matrix[self._rows[merged]] if known else self._from_ngrams(merged)
        return self._composed[word]

    def _from_ngrams(self, word: str) -> Floats:
        if word and "ngrams" in self._arrays:
            from gensim.models.fasttext import ft_ngram_hashes

            ngrams = self._arrays["ngrams"]
            if hashes := ft_ngram_hashes(word, *self._arrays["ngram_lengths"].tolist(), len(ngrams)):
                return ngrams[hashes].mean(axis=0)  # type: ignore[no-any-return]
        return np.zeros(self.size, dtype=np.float32)
