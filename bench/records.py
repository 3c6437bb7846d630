"""The records that every reader writes and every model reads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

Track = Literal["distant", "supervised"]
Label = tuple[str, str]
"""An abbreviation and a sense."""


@dataclass(frozen=True, slots=True)
class Mention:
    """One use of an abbreviation, at `text[start:end]`."""

    start: int
    end: int
    abbreviation: str
    sense: str | None = None
    part: str | None = None

    @property
    def label(self) -> Label:
        return self.abbreviation, self.sense or ""


@dataclass(frozen=True, slots=True)
class Document:
    """A note with its original text. Its mentions are in order and do not overlap."""

    id: str
    text: str
    mentions: tuple[Mention, ...] = ()
    patient: str | None = None

    def without_senses(self) -> "Document":
        return replace(self, mentions=tuple(replace(mention, sense=None) for mention in self.mentions))


@dataclass(frozen=True, slots=True)
class Sense:
    """A candidate meaning, with the normalised phrases under which a corpus is searched for it."""

    name: str
    spellings: tuple[str, ...]
    concept_id: str | None = None


class Skipped(NamedTuple):
    """What a corpus's reader gives in place of a row or file that is no note, so that it is counted."""

    reason: str


@dataclass(frozen=True)
class Size:
    rows: int
    mentions: int
    abbreviations: int
    labels: int

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Size":
        labels = [mention.label for _, mention in mentions_of(documents)]
        return cls(len(documents), len(labels), len({short for short, _ in labels}), len(set(labels)))


Inventory = dict[str, tuple[Sense, ...]]
"""The candidate senses of each abbreviation."""


@dataclass(frozen=True)
class Dataset:
    """Labelled documents. Without an inventory, the candidates are their own senses."""

    documents: list[Document]
    inventory: Inventory | None = None
    partial: bool = False
    counts: dict[str, int] = field(default_factory=dict)
    """Rows read, and rows dropped for each reason."""
    originals: list[Document] = field(default_factory=list)
    """Texts that the documents were rewritten from, which must stay out of training too."""
    steps: dict[str, Size] = field(default_factory=dict)
    """What was left after each filter."""


def mentions_of(documents: Iterable[Document]) -> Iterator[tuple[Document, Mention]]:
    return ((document, mention) for document in documents for mention in document.mentions)
