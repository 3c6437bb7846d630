"""Training rows of one term or sense: reverse-substituted from the corpus, or labelled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bench.data.phrases import PhraseMatcher
from bench.data.rewriting import abbreviate, spelled_out
from bench.data.words import WORD_ID, Vocabulary, word_spans
from bench.ragged import Flags, Hashes, Ints, bounds_of, owners, ranges
from bench.records import Document, Mention
from bench.settings import Window
from bench.supervision.contexts import Contexts, abbreviation_word
from bench.supervision.corpus import Corpus
from bench.supervision.scan import Occurrences


@dataclass(frozen=True)
class CorpusRows:
    """Occurrences that stand for a sense. The `hidden` phrases are abbreviated wherever they appear."""

    corpus: Corpus
    occurrences: Occurrences
    hidden: tuple[str, ...]
    abbreviation: str

    def __len__(self) -> int:
        return len(self.occurrences)

    def groups(self) -> Hashes:
        return self.corpus.groups[self.occurrences["document"]]

    def where(self, keep: Flags) -> "CorpusRows":
        return replace(self, occurrences=self.occurrences[keep])

    def outside(self, phrases: Sequence[str]) -> "CorpusRows":
        """The rows that are not part of a longer phrase, as "prothrombin" is of "prothrombin time"."""
        longer = [
            long
            for long in phrases
            if any(f" {short} " in f" {long} " != f" {short} " for short in self.hidden)
        ]
        if not longer or not len(self):
            return self
        positions, bounds = self._windows(_most_words(longer))
        matches = PhraseMatcher(longer, self.corpus.store.vocabulary).find(
            self.corpus.store.tokens[positions]
        )
        row = np.searchsorted(bounds, matches.start, side="right") - 1
        ahead = self.occurrences["start"][row] - positions[matches.start]
        behind = positions[matches.end - 1] + 1 - self.occurrences["end"][row]
        return self.where(
            ~np.isin(np.arange(len(self)), row[(ahead >= 0) & (behind >= 0) & (ahead + behind > 0)])
        )

    def contexts(self, window: Window, vocabulary: Vocabulary) -> Contexts:
        """Reverse substitution on tokens. `vocabulary` is the corpus's."""
        words = len(self.corpus.store.tokens) if window == "note" else window
        # The margin shows the whole of a spelling that the window cuts, and makes up for the words hidden.
        margin = 2 * (_most_words(self.hidden) + 1)
        positions, bounds = self._windows(words + margin)
        tokens = self.corpus.store.tokens[positions]
        starts, ends = PhraseMatcher(self.hidden, vocabulary).spans_to_replace(tokens)

        target = bounds[:-1] + self.occurrences["start"] - positions[bounds[:-1]]
        target = np.maximum(starts[np.searchsorted(starts, target, side="right") - 1], bounds[:-1])
        row = owners(bounds)
        offset = np.arange(len(tokens)) - target[row]
        visible = np.abs(offset) <= words + margin // 2
        visible[ranges(starts + 1, ends)] = False
        visible[target] = False
        ids = (tokens & WORD_ID).astype(np.int64)
        ids[starts] = vocabulary.add(abbreviation_word(self.abbreviation))

        seen = bounds_of(visible)
        first, centre, last = seen[bounds[:-1]], seen[target], seen[bounds[1:]]
        first, last = np.maximum(first, centre - words), np.minimum(last, centre + words)
        return Contexts(
            vocabulary, ids[visible][ranges(first, last)], bounds_of(last - first), centre - first
        )

    def document(self, row: int, sense: str) -> Document:
        """Reverse substitution on the row's original text."""
        occurrence, store = self.occurrences[row], self.corpus.store
        source = store.document(occurrence["document"])
        start = word_spans(source.text)[occurrence["start"] - store.bounds[occurrence["document"]]][0]
        places = [
            replace(place, sense=sense) if place.start <= start < place.end else place
            for place in spelled_out(source.text, self.hidden, self.abbreviation)
        ]
        return Document(source.id, *abbreviate(source.text, places), source.patient)

    def _windows(self, words: int) -> tuple[Ints, Ints]:
        bounds, document = self.corpus.store.bounds, self.occurrences["document"]
        starts = np.maximum(self.occurrences["start"] - words, bounds[document])
        ends = np.minimum(self.occurrences["end"] + words, bounds[document + 1])
        return ranges(starts, ends), bounds_of(ends - starts)


@dataclass(frozen=True)
class LabelledRows:
    """Labelled mentions, each with the hash of its document's group."""

    rows: list[tuple[Document, Mention, int]]

    def __len__(self) -> int:
        return len(self.rows)

    def groups(self) -> Hashes:
        return np.array([group for _, _, group in self.rows], dtype=np.uint64)

    def where(self, keep: Flags) -> "LabelledRows":
        return LabelledRows([row for row, kept in zip(self.rows, keep, strict=True) if kept])

    def contexts(self, window: Window, vocabulary: Vocabulary) -> Contexts:
        return Contexts.around(
            ((document, mention) for document, mention, _ in self.rows), window, vocabulary
        )

    def document(self, row: int, sense: str) -> Document:
        document, mention, _ = self.rows[row]
        return replace(document, mentions=(mention,))


Rows = CorpusRows | LabelledRows


def _most_words(phrases: Sequence[str]) -> int:
    return max((phrase.count(" ") + 1 for phrase in phrases), default=0)
