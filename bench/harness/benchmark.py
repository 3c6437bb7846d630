"""A dataset made ready for scoring: its candidates, its groups of documents and its folds."""

from dataclasses import dataclass, replace
from functools import cached_property

from bench.data.content_words import condensed
from bench.data.inventories.senses import own_senses, with_inventory_names
from bench.data.near_copies import document_groups
from bench.data.sources import load_inventory, read_dataset
from bench.digests import digest
from bench.errors import UserError
from bench.harness.folds import N_FOLDS, assign_folds
from bench.harness.materials import Materials
from bench.records import Document, Inventory, Size, Track, mentions_of


@dataclass(frozen=True)
class Fold:
    number: int
    labelled: list[Document]
    test: list[Document]
    shown: list[Document]
    """The test documents as the model gets them."""

    def condensed(self, max_words: int | None) -> "Fold":
        if not max_words:
            return self
        labelled, shown = ([condensed(d, max_words) for d in side] for side in (self.labelled, self.shown))
        return replace(self, labelled=labelled, shown=shown)

    @classmethod
    def of(cls, number: int, labelled: list[Document], test: list[Document]) -> "Fold":
        return cls(number, labelled, test, [document.without_senses() for document in test])


@dataclass(frozen=True)
class Benchmark:
    documents: list[Document]
    inventory: Inventory
    """Of the abbreviations that the documents mention."""
    partial: bool
    counts: dict[str, int]
    withheld: list[Document]
    """The texts to keep out of the corpus, without their mentions."""
    steps: dict[str, Size]

    @classmethod
    def load(cls, materials: Materials) -> "Benchmark":
        inventory = load_inventory(materials.inventory) if materials.inventory else None
        dataset = read_dataset(materials.dataset, inventory, materials.built_from)
        documents = [document for document in dataset.documents if document.mentions]
        _check(materials.dataset.card.name, documents, dataset.counts)
        inventory = inventory or dataset.inventory or own_senses(documents)
        mentioned = {mention.abbreviation for _, mention in mentions_of(documents)}
        if mentioned.isdisjoint(inventory):
            raise UserError(
                f"The inventory has none of the dataset's abbreviations, such as {min(mentioned)}. "
                "Their letter case must match."
            )
        inventory = {short: senses for short, senses in inventory.items() if short in mentioned}
        documents = with_inventory_names(documents, inventory)

        candidates = {(short, sense.name) for short, senses in inventory.items() for sense in senses}
        outside = sum((m.abbreviation, m.sense) not in candidates for _, m in mentions_of(documents))
        counts = dataset.counts | {"mentions whose sense is not a candidate": outside}
        withheld = [
            Document("", doc.text, (), doc.patient) for doc in (*dataset.documents, *dataset.originals)
        ]
        return cls(documents, inventory, dataset.partial, counts, withheld, dataset.steps)

    @cached_property
    def digests(self) -> dict[str, str]:
        return {
            "dataset": digest(self.documents, self.withheld, self.partial),
            "inventory": digest(self.inventory),
        }

    @cached_property
    def groups(self) -> list[int]:
        """For each document, the first one with the same patient or nearly the same text."""
        return document_groups(self.documents).tolist()  # type: ignore[no-any-return]

    def folds(self, track: Track) -> list[Fold]:
        if track == "distant":
            return [Fold.of(0, [], self.documents)]
        assigned = list(zip(self.documents, assign_folds(self.documents, self.groups), strict=True))
        return [
            Fold.of(
                number,
                [document for document, fold in assigned if fold != number],
                [document for document, fold in assigned if fold == number],
            )
            for number in range(N_FOLDS)
        ]


def _check(name: str, documents: list[Document], counts: dict[str, int]) -> None:
    if not documents:
        counted = "".join(f" {count:,} {what}." for what, count in counts.items() if count)
        raise UserError(f"{name} has no labelled mentions to score.{counted}")
    if len({document.id for document in documents}) < len(documents):
        raise UserError(f"{name} has two documents with one id. Give each its own.")
    for document, mention in mentions_of(documents):
        if not mention.sense or not 0 <= mention.start < mention.end <= len(document.text):
            raise UserError(
                f"{name}, document {document.id}: the mention at {mention.start}-{mention.end} "
                "needs a sense, and offsets inside the text."
            )
