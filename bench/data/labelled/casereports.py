"""A test set that case reports label themselves: a defined abbreviation keeps its sense to the end."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from bench.cards import bundled
from bench.data.corpora import multiclinsum
from bench.data.inventories.files import read_inventory
from bench.data.mining.definitions import Definition, definitions
from bench.data.near_copies import document_groups
from bench.data.rewriting import abbreviate, spelled_out
from bench.digests import stable_hash
from bench.records import Dataset, Document, Inventory, Mention

MENTIONS_PER_REPORT = 3
REPORTS_PER_SENSE = 50


def read(path: Path) -> Dataset:
    return build(multiclinsum.read(path), read_inventory(bundled("casereports/inventory.tsv")))


def build(reports: Iterable[Document], inventory: Inventory) -> Dataset:
    """Reports are streamed, and only those chosen so far are held."""
    by_sense: dict[tuple[str, str], dict[int, tuple[Document, Definition]]] = {}
    n_reports = 0
    for report in reports:
        n_reports += 1
        for definition in definitions(report.text, inventory):
            if definition.uses:
                label = (definition.abbreviation, definition.sense.name)
                found = by_sense.setdefault(label, {})
                found[stable_hash(report.id, *label)] = (report, definition)
                if len(found) > REPORTS_PER_SENSE:
                    del found[max(found)]

    chosen: dict[Document, list[Definition]] = {}
    for label in sorted(by_sense):
        for report, definition in by_sense[label].values():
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
    counts = {"reports read": n_reports, "reports not chosen": n_reports - len(documents)}
    return Dataset(documents, inventory, counts=counts, originals=originals)


def _rewrite(report: Document, defined: list[Definition], part: str) -> Document:
    """Label some later uses, and hide the definition and the sense's other spellings."""
    places: list[Mention] = []
    for abbreviation, sense, uses in defined:
        uses = sorted(uses, key=lambda use: stable_hash(report.id, abbreviation, use.start))
        places += [replace(use, part=part) for use in uses[:MENTIONS_PER_REPORT]]
        places += spelled_out(report.text, sense.spellings, abbreviation)
    return Document(report.id, *abbreviate(report.text, places), report.patient)
