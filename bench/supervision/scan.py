"""One streaming pass that notes where a corpus uses each of some phrases."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bench.cache import cached
from bench.data.phrases import Matches, PhraseMatcher
from bench.digests import scramble
from bench.ragged import Hashes, Ints, run_starts
from bench.supervision.corpus import Corpus

Occurrences = NDArray[np.void]
OCCURRENCE = np.dtype(
    [("phrase", "<i4"), ("document", "<i4"), ("start", "<i8"), ("end", "<i8"), ("context", "<u8")]
)

# Two occurrences are the same row when this many words agree on both sides.
_DISTINCT_WITHIN = 10
_OCCURRENCES_AT_ONCE = 1 << 20


class Scan:
    """With `longest_only`, "atrium" is not counted inside "right atrium" if both are phrases."""

    def __init__(self, corpus: Corpus, phrases: Iterable[str], longest_only: bool) -> None:
        self._phrases = sorted(set(phrases))
        self._folder = cached(
            "scans",
            [corpus.key, self._phrases, longest_only],
            lambda folder: _scan(corpus, self._phrases, longest_only, folder),
        )
        counts = np.load(self._folder / "counts.npy").tolist()
        self.counts: dict[str, int] = {
            phrase: count for phrase, count in zip(self._phrases, counts, strict=True) if count
        }

    def occurrences(self, phrases: Iterable[str], limit: int) -> dict[str, Occurrences]:
        """Up to `limit` distinct occurrences of each phrase, chosen by a hash of their context."""
        wanted = set(phrases)
        is_wanted = np.array([phrase in wanted for phrase in self._phrases], dtype=bool)
        chosen = np.empty(0, dtype=OCCURRENCE)
        with (self._folder / "occurrences.bin").open("rb") as file:
            while len(found := np.fromfile(file, OCCURRENCE, max(_OCCURRENCES_AT_ONCE, len(chosen)))):
                chosen = np.concatenate([chosen, found[is_wanted[found["phrase"]]]])
                chosen = chosen[_first_distinct(chosen["phrase"], chosen["context"], limit)]
        bounds = pairwise(np.searchsorted(chosen["phrase"], np.arange(len(self._phrases) + 1)))
        return {
            phrase: chosen[start:end]
            for phrase, (start, end) in zip(self._phrases, bounds, strict=True)
            if phrase in wanted
        }


def pooled(parts: Sequence[Occurrences], limit: int) -> Occurrences:
    """Up to `limit` distinct occurrences from several phrases."""
    found = np.concatenate([np.empty(0, dtype=OCCURRENCE), *parts])
    return found[_first_distinct(np.zeros(len(found), dtype=np.int64), found["context"], limit)]


def _first_distinct(phrase: Ints, context: Hashes, limit: int) -> Ints:
    order = np.lexsort((context, phrase))
    order = order[run_starts(phrase[order], context[order])]
    rank = np.arange(len(order)) - np.searchsorted(phrase[order], phrase[order])
    return order[rank < limit]


def _scan(corpus: Corpus, phrases: list[str], longest_only: bool, folder: Path) -> None:
    matcher = PhraseMatcher(phrases, corpus.store.vocabulary)
    counts = np.zeros(len(phrases), dtype=np.int64)
    with (folder / "occurrences.bin").open("wb") as file:
        for chunk in corpus.chunks(f"Searching the corpus for {len(phrases):,} phrases"):
            matches = matcher.find(chunk.tokens)
            matches = matches.longest() if longest_only else matches
            document = np.searchsorted(chunk.bounds, matches.start, side="right") - 1
            shift = corpus.store.bounds[chunk.documents[document]] - chunk.bounds[document]
            found = np.empty(len(document), dtype=OCCURRENCE)
            found["phrase"], found["document"] = matches.phrase, chunk.documents[document]
            found["start"], found["end"] = matches.start + shift, matches.end + shift
            words = corpus.store.hashed(chunk.tokens)
            found["context"] = _context_hashes(
                words, matches, chunk.bounds[document], chunk.bounds[document + 1]
            )
            found.tofile(file)
            counts += np.bincount(matches.phrase, minlength=len(phrases))
    np.save(folder / "counts.npy", counts)


def _context_hashes(words: Hashes, matches: Matches, first: Ints, last: Ints) -> Hashes:
    """A sum of word-pair hashes over each window, from running totals, and the match's place in it."""
    totals = np.append(np.uint64(0), np.cumsum(scramble(words[:-1] + scramble(words[1:]))))
    left = np.maximum(matches.start - _DISTINCT_WITHIN, first)
    right = np.minimum(matches.end + _DISTINCT_WITHIN, last)
    place = (matches.start - left) << 32 | (matches.end - left)
    return scramble(totals[right - 1] - totals[left] + words[left] + scramble(place.astype(np.uint64)))
