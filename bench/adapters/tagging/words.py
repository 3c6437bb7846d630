"""A text as a tagger sees it: words and marks, their tags, and windows over them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from bench.data.words import merge_digits, phrase
from bench.records import Document, Label, Mention

WORD = re.compile(r"[^\W_]+|_+|\S")


class Words:
    """They depend on the text alone, so that they tell a tagger nothing about its mentions."""

    def __init__(self, text: str) -> None:
        found = list(WORD.finditer(text))
        self.words = [match[0] for match in found]
        self._starts = [match.start() for match in found]

    def covered_by(self, mention: Mention) -> range:
        first = max(bisect_right(self._starts, mention.start) - 1, 0)
        return range(first, max(bisect_left(self._starts, mention.end), first + 1))


class Abbreviations:
    """Finds the uses of an inventory's abbreviations, labelled or not."""

    def __init__(self, abbreviations: Iterable[str]) -> None:
        self.names = list(abbreviations)
        self.words: set[str] = set()
        self._starting_with: dict[str, list[tuple[str, list[str]]]] = {}
        for abbreviation in self.names:
            words = WORD.findall(abbreviation)
            self.words.update(words)
            self._starting_with.setdefault(words[0], []).append((abbreviation, words))

    def uses(self, words: list[str]) -> Iterator[tuple[str, range]]:
        for start, word in enumerate(words):
            for abbreviation, parts in self._starting_with.get(word, ()):
                if words[start : start + len(parts)] == parts:
                    yield abbreviation, range(start, start + len(parts))


class Tags(NamedTuple):
    labels: dict[int, Label]
    masked: set[int]
    """Unlabelled uses of abbreviations. They have some sense, so they are not `NA_word`."""

    @classmethod
    def of(
        cls, document: Document, words: Words, known: Abbreviations, label_repeats: bool = False
    ) -> "Tags":
        labels = {place: m.label for m in document.mentions for place in words.covered_by(m)}
        uses = list(known.uses(words.words))
        if label_repeats:
            given = set(labels.values())
            for abbreviation, places in uses:
                if len(its := [label for label in given if label[0] == abbreviation]) == 1:
                    labels = dict.fromkeys(places, its[0]) | labels
        return cls(labels, {place for _, places in uses for place in places} - labels.keys())


class Window(NamedTuple):
    """The words of `core` are tagged here. The rest are its context, and the cores of other windows."""

    words: range
    core: range


def windows(costs: Sequence[int], budget: int, margin: int) -> list[Window]:
    """Cores that cover the words once each. No window costs more than `budget`, unless one word does."""
    spent = [0, *accumulate(costs)]
    found: list[Window] = []
    start = 0
    while start < len(costs):
        # The last window reaches further back, since it has room to.
        first = bisect_left(spent, min(spent[start] - margin, max(spent[-1] - budget, 0)))
        last = max(bisect_right(spent, spent[first] + budget) - 1, start + 1)
        end = last if last == len(costs) else max(bisect_right(spent, spent[last] - margin) - 1, start + 1)
        found.append(Window(range(first, last), range(start, end)))
        start = end
    return found


@lru_cache(maxsize=1 << 17)
def plain(word: str) -> str:
    """As `Resources.common_words` writes it, and empty for a mark."""
    return merge_digits(phrase(word))
