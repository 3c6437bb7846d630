"""Finding phrases in encoded text: whole words, across line breaks, never across sentences."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import BytesAhoCorasick

from bench.data.words import SHORT_FORM, STARTS_SENTENCE, TOKEN_BYTES, WORD_ID, Tokens, Vocabulary
from bench.ragged import Flags, Ints, bounds_of


def is_part_of(short: str, long: str) -> bool:
    return short != long and f" {short} " in f" {long} "


def most_words(phrases: Sequence[str]) -> int:
    return max((phrase.count(" ") + 1 for phrase in phrases), default=0)


class Matches(NamedTuple):
    """Token spans in order of start, the longest first."""

    phrase: Ints
    start: Ints
    end: Ints

    def where(self, keep: Flags) -> "Matches":
        return Matches(self.phrase[keep], self.start[keep], self.end[keep])

    def longest(self) -> "Matches":
        """The matches that overlap no earlier or longer one."""
        return self.where(self.start >= self._reach()[:-1])

    def merged(self) -> tuple[Ints, Ints]:
        """The spans that the matches cover, overlapping ones joined."""
        reach = self._reach()
        first = np.flatnonzero(self.start >= reach[:-1])
        return self.start[first], reach[np.append(first, len(self.start))[1:]]

    def _reach(self) -> Ints:
        return np.maximum.accumulate(np.append(0, self.end))


class PhraseMatcher:
    def __init__(self, phrases: Sequence[str], vocabulary: Vocabulary) -> None:
        encoded = {
            index: np.array([vocabulary.ids[word] for word in words], dtype=np.uint32).tobytes()
            for index, words in enumerate(map(str.split, phrases))
            if words and all(word in vocabulary.ids for word in words)
        }
        self._phrase = np.array(list(encoded), dtype=np.int64)
        self._automaton = BytesAhoCorasick(encoded.values())

    def find(self, tokens: Tokens) -> Matches:
        """Every match, overlapping ones too."""
        hits = self._automaton.find_matches_as_indexes((tokens & WORD_ID).tobytes(), overlapping=True)
        found = np.fromiter(chain.from_iterable(hits), dtype=np.int64).reshape(-1, 3)
        found = found[found[:, 1] % TOKEN_BYTES == 0]
        pattern, start, end = found[np.lexsort((-found[:, 2], found[:, 1]))].T
        matches = Matches(self._phrase[pattern], start // TOKEN_BYTES, end // TOKEN_BYTES)
        sentences = bounds_of(tokens >= STARTS_SENTENCE)
        return matches.where(sentences[matches.end] == sentences[matches.start + 1])

    def spans_to_replace(self, tokens: Tokens) -> tuple[Ints, Ints]:
        """The spans that reverse substitution replaces: each match with any "(ABBR)" after it."""
        matches = self.find(tokens)
        is_short_form = np.append(tokens & (SHORT_FORM | STARTS_SENTENCE) == SHORT_FORM, False)
        return matches._replace(end=matches.end + is_short_form[matches.end]).merged()
