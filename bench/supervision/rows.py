"""Training rows of one term or sense: reverse-substituted from the corpus, or labelled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bench.data.phrases import PhraseMatcher, is_part_of, most_words
from bench.data.rewriting import substitute
from bench.data.words import WORD_ID, Tokens, Vocabulary, word_span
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
        return self.corpus.groups.take(self.occurrences["document"].astype(np.int64))

    def where(self, keep: Flags) -> "CorpusRows":
        return replace(self, occurrences=self.occurrences[keep])

    def outside(self, phrases: Sequence[str]) -> "CorpusRows":
        """The rows that are not part of a longer phrase, as "prothrombin" is of "prothrombin time"."""
        longer = [long for long in phrases if any(is_part_of(short, long) for short in self.hidden)]
        if not longer or not len(self):
            return self
        tokens, bounds, starts, ends = self._windows(most_words(longer))
        matches = PhraseMatcher(longer, self.corpus.store.vocabulary).find(tokens)
        row = np.searchsorted(bounds, matches.start, side="right") - 1
        ahead, behind = starts[row] - matches.start, matches.end - ends[row]
        inside = row[(ahead >= 0) & (behind >= 0) & (ahead + behind > 0)]
        return self.where(~np.isin(np.arange(len(self)), inside))

    def contexts(self, window: Window, vocabulary: Vocabulary) -> Contexts:
        """Reverse substitution on tokens. `vocabulary` is the corpus's."""
        words = self.corpus.store.bounds[-1] if window == "note" else window
        # One margin makes up for the words hidden; a second shows the whole of a spelling cut by the first.
        margin = most_words(self.hidden) + 1
        tokens, bounds, target, _ = self._windows(words + 2 * margin)
        starts, ends = PhraseMatcher(self.hidden, vocabulary).spans_to_replace(tokens)
        target = np.maximum(starts[np.searchsorted(starts, target, side="right") - 1], bounds[:-1])

        visible = np.abs(np.arange(len(tokens)) - target[owners(bounds)]) <= words + margin
        visible[ranges(starts + 1, ends)] = False
        visible[target] = False
        ids = (tokens & WORD_ID).astype(np.int64)
        ids[starts] = vocabulary.add(abbreviation_word(self.abbreviation))

        seen = bounds_of(visible)
        first, centre, last = seen[bounds[:-1]], seen[target], seen[bounds[1:]]
        first, last = np.maximum(first, centre - words), np.minimum(last, centre + words)
        shown = ids[visible][ranges(first, last)]
        return Contexts(vocabulary, shown, bounds_of(last - first), centre - first)

    def document(self, row: int, sense: str, window: Window) -> Document:
        return self.passage(row, sense, window)[0]

    def passage(self, row: int, sense: str, window: Window) -> tuple[Document, str]:
        """Reverse substitution on the original text around the row, and that text as it was."""
        occurrence, store = self.occurrences[row], self.corpus.store
        source = store.document(occurrence["document"])
        word = int(occurrence["start"] - store.bounds[occurrence["document"]])
        target = Mention(*word_span(source.text, word), self.abbreviation, sense)
        words = len(source.text) if window == "note" else window
        text, mentions, original = substitute(source.text, target, self.hidden, words)
        return Document(source.id, text, mentions, source.patient), original

    def _windows(self, words: int) -> tuple[Tokens, Ints, Ints, Ints]:
        """The tokens around each occurrence, their bounds, and where each occurrence starts and ends."""
        store = self.corpus.store
        document, starts, ends = (self.occurrences[field] for field in ("document", "start", "end"))
        first = np.maximum(starts - words, store.bounds[document])
        last = np.minimum(ends + words, store.bounds[document + 1])
        bounds = bounds_of(last - first)
        return store.read(first, last), bounds, starts - first + bounds[:-1], ends - first + bounds[:-1]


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

    def document(self, row: int, sense: str, window: Window) -> Document:
        document, mention, _ = self.rows[row]
        return replace(document, mentions=(mention,))


Rows = CorpusRows | LabelledRows
