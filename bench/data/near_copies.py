"""Near-copies: two documents of which the shorter shares over 40% of its 8-grams with the other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from bench.data.words import WORD_ID, Vocabulary
from bench.digests import scramble, stable_hash
from bench.ragged import Flags, Hashes, Ints, bounds_of, owners, ranges, run_starts
from bench.records import Document

GRAM = 8
SHARE = 0.4

# An 8-gram with more holders than this is boilerplate. Pairing them all would take quadratic time.
_MAX_HOLDERS = 64
_PAIRS_AT_ONCE = 5_000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Grams(NamedTuple):
    """The distinct 8-grams of some documents, in order of hash and then of document."""

    hash: Hashes
    document: Ints
    n_documents: int

    @classmethod
    def of(cls, hashes: Hashes, documents: Ints, n_documents: int) -> "Grams":
        order = np.argsort(hashes, kind="stable")
        hashes, documents = hashes[order], documents[order]
        distinct = run_starts(hashes, documents)
        return cls(hashes[distinct], documents[distinct], n_documents)

    def sizes(self) -> Ints:
        return np.bincount(self.document, minlength=self.n_documents)


def word_hashes(words: Sequence[str]) -> Hashes:
    return np.fromiter(map(stable_hash, words), dtype=np.uint64, count=len(words))


def gram_hashes(words: Hashes, bounds: Ints) -> tuple[Hashes, Ints]:
    """The hash and document of every 8-gram. A shorter document counts as one gram."""
    hashes = words.copy()
    for offset in range(1, GRAM):
        hashes[:-offset] = hashes[:-offset] * _MULTIPLIER + words[offset:]
    lengths = np.diff(bounds)
    for short in np.flatnonzero((lengths > 0) & (lengths < GRAM)):
        hashes[bounds[short]] = stable_hash(*words[bounds[short] : bounds[short + 1]].tolist())
    counts = np.maximum(lengths - GRAM + 1, lengths > 0)
    return scramble(hashes[ranges(bounds[:-1], bounds[:-1] + counts)]), owners(bounds_of(counts))


def document_grams(documents: Sequence[Document]) -> Grams:
    vocabulary = Vocabulary()
    encoded = [vocabulary.encode(document.text) for document in documents]
    words = word_hashes(vocabulary.words)[np.concatenate([np.empty(0, np.uint32), *encoded]) & WORD_ID]
    return Grams.of(*gram_hashes(words, bounds_of([len(tokens) for tokens in encoded])), len(documents))


def patient_hash(document: Document) -> int:
    """Zero where the patient is not known. Spreadsheets write one id as "007", "7" and "7.0"."""
    return stable_hash(document.patient.casefold().removesuffix(".0").lstrip("0")) if document.patient else 0


def document_groups(documents: Sequence[Document]) -> Ints:
    """For each document, the first one of its group."""
    return groups(document_grams(documents), np.array(list(map(patient_hash, documents)), dtype=np.uint64))


def groups(grams: Grams, patients: Hashes) -> Ints:
    """For each document, the first one that it is linked to through patients and near-copies."""
    _, first, inverse = np.unique(patients, return_index=True, return_inverse=True)
    known = np.flatnonzero(patients)
    pairs = np.hstack([_near_copy_pairs(grams), [known, first[inverse[known]]]])
    links = coo_array((np.ones(pairs.shape[1], dtype=bool), tuple(pairs)), shape=(grams.n_documents,) * 2)
    _, component = connected_components(links, directed=False)
    return np.unique(component, return_index=True)[1][component].astype(np.int64)  # type: ignore[no-any-return]


def _near_copy_pairs(grams: Grams) -> Ints:
    is_first = run_starts(grams.hash)
    gram = np.cumsum(is_first) - 1
    holders = np.bincount(gram)[gram]
    common = holders > _MAX_HOLDERS

    def holding(entries: Flags) -> csr_array:
        cells = (grams.document[entries], gram[entries])
        return csr_array((np.ones(entries.sum(), dtype=np.int32), cells), (grams.n_documents, len(gram)))

    rare_grams, common_grams = holding((holders > 1) & ~common), holding(common)
    # Boilerplate proposes each of its holders with the first holder and with the one before.
    holder = np.flatnonzero(common & ~is_first)
    partner = np.concatenate([holder - 1, np.flatnonzero(is_first)[gram[holder]]])
    cells = (grams.document[partner], np.tile(grams.document[holder], 2))
    proposed = csr_array((np.ones(len(partner), dtype=bool), cells), (grams.n_documents,) * 2)
    candidates = (2 * (rare_grams @ rare_grams.T) + proposed).tocoo()  # Doubled, so a proposal halves away.

    first, second, shared = candidates.row, candidates.col, candidates.data // 2
    sizes, n_common = grams.sizes(), np.diff(common_grams.indptr)
    needed = SHARE * np.minimum(sizes[first], sizes[second])
    possible = np.flatnonzero(
        (first < second) & (shared + np.minimum(n_common[first], n_common[second]) > needed)
    )
    for batch in np.split(possible, range(_PAIRS_AT_ONCE, len(possible), _PAIRS_AT_ONCE)):
        shared[batch] += common_grams[first[batch]].multiply(common_grams[second[batch]]).sum(axis=1)
    near = possible[shared[possible] > needed[possible]]
    return np.array([first[near], second[near]], dtype=np.int64)


class NearCopyFinder:
    """Tells which documents of a stream are near-copies of some given ones."""

    _FILTER_MASK = np.uint64((1 << 25) - 1)

    def __init__(self, documents: Sequence[Document]) -> None:
        grams = document_grams(documents)
        self._hashes, gram = np.unique(grams.hash, return_inverse=True)
        shape = (len(self._hashes), len(documents))
        self._holders = csr_array((np.ones(len(gram), dtype=np.int32), (gram, grams.document)), shape)
        self._sizes = grams.sizes()
        # Nearly every gram of a corpus misses this table, and is spared a binary search.
        self._filter = np.zeros(int(self._FILTER_MASK) + 1, dtype=bool)
        self._filter[self._hashes & self._FILTER_MASK] = True

    def find(self, words: Hashes, bounds: Ints) -> Flags:
        n_documents = len(bounds) - 1
        hashes, documents = gram_hashes(words, bounds)
        maybe = np.flatnonzero(self._filter[hashes & self._FILTER_MASK])
        gram = np.minimum(np.searchsorted(self._hashes, hashes[maybe]), len(self._hashes) - 1)
        hit = self._hashes[gram] == hashes[maybe]
        cells = (documents[maybe[hit]], gram[hit])
        holding = csr_array((np.ones(hit.sum(), dtype=bool), cells), (n_documents, len(self._hashes)))
        shared = (holding @ self._holders).tocoo()
        sharing = np.isin(documents, shared.row)
        sizes = Grams.of(hashes[sharing], documents[sharing], n_documents).sizes()
        near = shared.data > SHARE * np.minimum(sizes[shared.row], self._sizes[shared.col])
        return np.isin(np.arange(n_documents), shared.row[near])
