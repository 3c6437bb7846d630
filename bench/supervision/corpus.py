"""The training corpus: a token store less the test documents, their near-copies and their patients."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.cache import cached
from bench.data.near_copies import Grams, NearCopyFinder, gram_hashes, groups, patient_hash
from bench.data.words import WORD_ID, merge_digits
from bench.digests import digest
from bench.errors import UserError
from bench.progress import stage
from bench.ragged import Flags, Hashes, Ints, owners, run_starts
from bench.records import Document
from bench.supervision.store import Chunk, TokenStore

# Groups within a corpus only divide its rows for validation, so a sample of the 8-grams will do.
_ONE_GRAM_IN = 8


class Corpus:
    """Iterating gives the kept documents: for a model, those that training may see."""

    def __init__(self, store: TokenStore, kept: Flags) -> None:
        self.store = store
        self.kept = kept
        self._size = int(kept.sum())
        # Datasets that exclude the same documents, usually none, share everything built from here on.
        self.key = digest(store.key, kept)

    @classmethod
    def without(cls, test_documents: Sequence[Document], store: TokenStore) -> "Corpus":
        tests = digest([(document.text, document.patient) for document in test_documents])
        kept = _cached_array("kept", [store.key, tests], lambda: _unlike(store, test_documents))
        if not np.diff(store.bounds)[kept].any():
            raise UserError("Every corpus document is a test document or a near-copy of one. Add other text.")
        return cls(store, kept)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Document]:
        return map(self.store.document, np.flatnonzero(self.kept).tolist())

    def sample(self, limit: int) -> list[int]:
        """The store's numbers of up to `limit` distinct documents, in the order of their texts' hashes."""
        kept = np.flatnonzero(self.kept)
        _, firsts = np.unique(self.store.text_hashes[kept], return_index=True)
        return kept[firsts[:limit]].tolist()  # type: ignore[no-any-return]

    def chunks(self, description: str) -> Iterator[Chunk]:
        return _tracked_chunks(self.store, self.kept, description)

    @cached_property
    def groups(self) -> Hashes:
        """For each document, a hash shared with its patient's others, or else with its near-copies."""
        return _cached_array("groups", self.key, self._group)

    def _group(self) -> Hashes:
        samples = []
        # Templates would otherwise chain most of a hospital's patients into one group.
        for chunk in _tracked_chunks(
            self.store, self.kept & (self.store.patients == 0), "Grouping near-copies"
        ):
            hashes, documents = gram_hashes(self.store.hashed(chunk.tokens), chunk.bounds)
            sampled = (hashes % _ONE_GRAM_IN == 0) | run_starts(documents)
            samples.append((hashes[sampled], chunk.documents[documents[sampled]]))
        hashes, documents = map(np.concatenate, zip(*samples, strict=True))
        first = groups(Grams.of(hashes, documents, len(self.store)), self.store.patients * self.kept)
        return self.store.text_hashes[first]  # type: ignore[no-any-return]

    @cached_property
    def merged_words(self) -> tuple[list[str], Ints]:
        """The distinct words once digits are merged, and the place among them of each stored word."""
        places: dict[str, int] = {}
        place = [places.setdefault(merge_digits(word), len(places)) for word in self.store.vocabulary.words]
        return list(places), np.array(place)

    def document_frequencies(self) -> dict[str, int]:
        """In how many documents each word occurs, digits merged."""
        words, place = self.merged_words
        counts = np.zeros(len(words), dtype=np.int64)
        for chunk in self.chunks("Counting words"):
            counts += count_documents(place[chunk.tokens & WORD_ID], owners(chunk.bounds), len(words))
        return {word: count for word, count in zip(words, counts.tolist(), strict=True) if count}


def count_documents(words: Ints, documents: Ints, n_words: int) -> Ints:
    pairs = np.sort(documents * n_words + words)
    return np.bincount(pairs[run_starts(pairs)] % n_words, minlength=n_words)


def _unlike(store: TokenStore, test_documents: Sequence[Document]) -> Flags:
    patients = np.array([patient_hash(document) for document in test_documents], dtype=np.uint64)
    kept = ~np.isin(store.patients, patients[patients > 0])
    finder = NearCopyFinder(test_documents)
    for chunk in _tracked_chunks(store, kept.copy(), "Removing test documents from the corpus"):
        kept[chunk.documents] = ~finder.find(store.hashed(chunk.tokens), chunk.bounds)
    return kept


def _tracked_chunks(store: TokenStore, keep: Flags, description: str) -> Iterator[Chunk]:
    with stage(description, int(keep.sum())) as advance:
        for chunk in store.chunks(keep):
            yield chunk
            advance(len(chunk.documents))


def _cached_array(kind: str, inputs: object, build: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    entry = cached(kind, inputs, lambda folder: np.save(folder / "array.npy", build(), allow_pickle=False))
    return np.load(entry / "array.npy")  # type: ignore[no-any-return]
