"""Labelled training documents, read once for all the models and trials that share them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from bench.data.near_copies import document_groups
from bench.data.words import merge_digits, phrase
from bench.digests import stable_hash
from bench.records import Document, Mention


class Labelled:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents

    @cached_property
    def common_words(self) -> frozenset[str]:
        """The words, digits merged, of two groups or more."""
        words: dict[int, set[str]] = {}
        for document, group in zip(self.documents, self._groups, strict=True):
            words.setdefault(group, set()).update(merge_digits(phrase(document.text)).split())
        return frozenset(
            word for word, count in Counter(chain.from_iterable(words.values())).items() if count > 1
        )

    @cached_property
    def rows(self) -> dict[tuple[str, str | None], list[tuple[Document, Mention, int]]]:
        """Each label's mentions, with the hash of their document's group."""
        rows: dict[tuple[str, str | None], list[tuple[Document, Mention, int]]] = {}
        for document, first in zip(self.documents, self._groups, strict=True):
            group = stable_hash(self.documents[first].text)
            for mention in document.mentions:
                rows.setdefault((mention.abbreviation, mention.sense), []).append((document, mention, group))
        return rows

    @cached_property
    def _groups(self) -> list[int]:
        return document_groups(self.documents).tolist()  # type: ignore[no-any-return]
