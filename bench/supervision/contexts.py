"""The words around many mentions, as flat arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bench.data.words import CHARACTERS_PER_WORD_AT_MOST, WORD_ID, Vocabulary, merge_digits, phrase
from bench.ragged import Ints, bounds_of, ranges
from bench.records import Document, Mention
from bench.settings import Window


@dataclass(frozen=True)
class Contexts:
    """Row `i` is `tokens[bounds[i]:bounds[i + 1]]`, and has `before[i]` words ahead of its abbreviation."""

    vocabulary: Vocabulary
    tokens: Ints
    bounds: Ints
    before: Ints

    @classmethod
    def around(
        cls, mentions: Iterable[tuple[Document, Mention]], window: Window, vocabulary: Vocabulary
    ) -> "Contexts":
        pieces = []
        for document, mention in mentions:
            words = len(document.text) if window == "note" else window
            reach = (words + 5) * CHARACTERS_PER_WORD_AT_MOST
            left = vocabulary.encode(document.text[max(0, mention.start - reach) : mention.start])
            right = vocabulary.encode(document.text[mention.end : mention.end + reach])
            pieces += [left[-words:], right[:words]]
        bounds = bounds_of([len(piece) for piece in pieces])
        tokens = np.concatenate([np.empty(0, dtype=np.int64), *pieces]) & WORD_ID
        return cls(vocabulary, tokens, bounds[::2], np.diff(bounds)[::2])

    @classmethod
    def concatenate(cls, parts: Sequence["Contexts"], vocabulary: Vocabulary) -> "Contexts":
        def joined(arrays: Iterable[Ints]) -> Ints:
            return np.concatenate([np.empty(0, dtype=np.int64), *arrays])

        return cls(
            vocabulary,
            joined(part.tokens for part in parts),
            bounds_of(joined(np.diff(part.bounds) for part in parts)),
            joined(part.before for part in parts),
        )

    def __len__(self) -> int:
        return len(self.before)

    def take(self, rows: Ints) -> "Contexts":
        starts, ends = self.bounds[rows], self.bounds[rows + 1]
        tokens = self.tokens[ranges(starts, ends)]
        return Contexts(self.vocabulary, tokens, bounds_of(ends - starts), self.before[rows])

    def nearest(self, words: int) -> Ints:
        """For each row, the places in `tokens` of this many words a side, with -1 beyond its ends."""
        first, last = self.bounds[:-1, None], self.bounds[1:, None]
        positions = first + self.before[:, None] + np.arange(-words, words)
        return np.where((first <= positions) & (positions < last), positions, -1)

    def distinct_words(self) -> tuple[list[str], Ints]:
        """The words that occur, and each token's place among them.

        They are sorted, since ids depend on what else was read, and order moves floating-point sums.
        """
        ids = sorted(np.flatnonzero(np.bincount(self.tokens)).tolist(), key=self.vocabulary.words.__getitem__)
        place = np.zeros(len(self.vocabulary.words), dtype=np.int64)
        place[ids] = np.arange(len(ids))
        return [self.vocabulary.words[id_] for id_ in ids], place[self.tokens]

    def word_lists(self) -> list[list[str]]:
        """Each row's words, digits merged."""
        words, places = self.distinct_words()
        flat = np.array([merge_digits(word) for word in words], dtype=object)[places]
        return [row.tolist() for row in np.split(flat, self.bounds[1:])[:-1]]


def abbreviation_word(abbreviation: str) -> str:
    return phrase(abbreviation).replace(" ", "")
