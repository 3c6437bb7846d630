"""A test set that case reports label themselves: a defined abbreviation keeps its sense to the end."""

from dataclasses import replace
from pathlib import Path

from bench.cards import bundled
from bench.data import multiclinsum
from bench.data.definitions import Definition, definitions
from bench.data.inventory import read_inventory
from bench.data.near_copies import document_groups
from bench.data.rewriting import abbreviate, spelled_out
from bench.digests import stable_hash
from bench.records import Dataset, Document, Inventory, Mention

MENTIONS_PER_REPORT = 3
REPORTS_PER_SENSE = 50


def read(path: Path) -> Dataset:
    return build(list(multiclinsum.read(path)), read_inventory(bundled("casereports/inventory.tsv")))


def build(reports: list[Document], inventory: Inventory) -> Dataset:
    by_sense: dict[tuple[str, str], list[tuple[Document, Definition]]] = {}
    for report in reports:
        for definition in definitions(report.text, inventory):
            if definition.uses:
                label = (definition.abbreviation, definition.sense.name)
                by_sense.setdefault(label, []).append((report, definition))

    chosen: dict[Document, list[Definition]] = {}
    for label, found in sorted(by_sense.items()):
        found.sort(key=lambda pair: stable_hash(pair[0].id, *label))
        for report, definition in found[:REPORTS_PER_SENSE]:
            chosen.setdefault(report, []).append(definition)

    originals = sorted(chosen, key=lambda report: report.id)
    # A group is named by its first report, so near-copies fall in the same part.
    parts = [
        "test" if stable_hash(originals[first].id) % 3 else "dev" for first in document_groups(originals)
    ]
    documents = [
        _rewrite(report, chosen[report], part) for report, part in zip(originals, parts, strict=True)
    ]
    documents = [document for document in documents if document.mentions]
    counts = {"reports read": len(reports), "reports not chosen": len(reports) - len(documents)}
    return Dataset(documents, inventory, counts=counts, originals=originals)


def _rewrite(report: Document, defined: list[Definition], part: str) -> Document:
    """Label some later uses, and hide the definition and the sense's other spellings."""
    places: list[Mention] = []
    for abbreviation, sense, uses in defined:
        uses = sorted(uses, key=lambda use: stable_hash(report.id, abbreviation, use.start))
        places += [replace(use, part=part) for use in uses[:MENTIONS_PER_REPORT]]
        places += spelled_out(report.text, sense.spellings, abbreviation)
    return Document(report.id, *abbreviate(report.text, places))
