"""A dataset made ready for scoring: its candidates, its groups of documents and its folds."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.data.files import existing_file
from bench.data.inventory import own_senses, read_inventory, with_inventory_names
from bench.data.near_copies import document_groups
from bench.data.sources import Input, read_dataset
from bench.digests import digest
from bench.errors import UserError
from bench.harness.folds import N_FOLDS, assign_folds
from bench.records import Document, Inventory, Track, mentions_of


@dataclass(frozen=True)
class Fold:
    number: int
    labelled: list[Document]
    test: list[Document]


@dataclass(frozen=True)
class Benchmark:
    documents: list[Document]
    inventory: Inventory
    """Of the abbreviations that the documents mention."""
    partial: bool
    counts: dict[str, int]
    withheld: list[Document]
    """The texts to keep out of the corpus, without their mentions."""

    @classmethod
    def load(cls, given: Input, inventory_file: str | Path | None) -> "Benchmark":
        inventory = read_inventory(existing_file(inventory_file)) if inventory_file else None
        dataset = read_dataset(given)
        documents = [document for document in dataset.documents if document.mentions]
        _check(given.card.name, documents)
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
        return cls(documents, inventory, dataset.partial, counts, withheld)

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
            return [Fold(0, [], self.documents)]
        assigned = list(zip(self.documents, assign_folds(self.documents, self.groups), strict=True))
        return [
            Fold(
                number,
                [document for document, fold in assigned if fold != number],
                [document for document, fold in assigned if fold == number],
            )
            for number in range(N_FOLDS)
        ]


def _check(name: str, documents: list[Document]) -> None:
    if not documents:
        raise UserError(f"{name} has no labelled mentions to score.")
    if len({document.id for document in documents}) < len(documents):
        raise UserError(f"{name} has two documents with one id. Give each its own.")
    for document, mention in mentions_of(documents):
        if not mention.sense or not 0 <= mention.start < mention.end <= len(document.text):
            raise UserError(
                f"{name}, document {document.id}: the mention at {mention.start}-{mention.end} "
                "needs a sense, and offsets inside the text."
            )
