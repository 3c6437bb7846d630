"""Reading a dataset, corpus, ontology or inventory, through the cache where that saves time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter

from bench.cache import cached, remembered_digest
from bench.cards import bundled, import_object
from bench.data.inputs import Input, resolve, source_of
from bench.digests import code_digest, file_digest
from bench.progress import stage
from bench.records import Dataset, Document, Inventory, Skipped

if TYPE_CHECKING:
    from bench.data.ontologies.ontology import Ontology

Names = str | Path | Sequence[str | Path]

_ONTOLOGY_FILE = "ontology.arrow"
_DOCUMENT, _DOCUMENT_LISTS = TypeAdapter(Document), ("documents", "originals")


def listed(names: Names) -> list[str | Path]:
    return [names] if isinstance(names, str | Path) else list(dict.fromkeys(names))


class CorpusSource:
    def __init__(self, name: str | Path | Input) -> None:
        self._input = name if isinstance(name, Input) else resolve(name, "corpus")
        self.name, self.usual_ontology = self._input.card.name, self._input.card.ontology
        self.skipped: Counter[str] = Counter()
        """What the last reading passed over."""

    @cached_property
    def digest(self) -> str:
        source = None if self._input.file else source_of(self._input.card)
        return (source and source.content_sha256) or self._input.digest

    def documents(self) -> Iterator[Document]:
        card = self._input.card
        self.skipped.clear()
        for path in self._input.paths:
            for item in import_object(card.reader)(path, **card.options):
                if isinstance(item, Skipped):
                    self.skipped[item.reason] += 1
                else:
                    yield item


def read_dataset(given: Input, inventory: Inventory | None, corpora: Sequence[CorpusSource] = ()) -> Dataset:
    """A published dataset is built once, and kept until its inputs, our labels or the code change.

    `corpora` are what a dataset that is built from a corpus reads in place of a file.
    """
    card = given.card
    options: dict[str, Any] = card.options | ({"inventory": inventory} if card.takes_inventory else {})
    options |= {"share": card.test_share} if card.test_share else {}

    def read() -> Dataset:
        with stage(f"Reading {card.name}"):
            return import_object(card.reader)(corpora or given.path, **options)  # type: ignore[no-any-return]

    if not corpora and not source_of(card):
        return read()
    labels = [file_digest(path) for path in sorted(bundled("").rglob("*.tsv"))]
    content = [source.digest for source in corpora] or given.digest
    inputs = [card.reader, options, content, labels, code_digest()]
    return _load_dataset(cached("datasets", inputs, lambda folder: _save_dataset(read(), folder)))


def _save_dataset(dataset: Dataset, folder: Path) -> None:
    """A document at a time, so that the text is never held twice."""
    rest = replace(dataset, documents=[], originals=[])
    (folder / "dataset.json").write_bytes(TypeAdapter(Dataset).dump_json(rest))
    for name in _DOCUMENT_LISTS:
        with (folder / f"{name}.json").open("wb") as file:
            file.writelines(_DOCUMENT.dump_json(document) + b"\n" for document in getattr(dataset, name))


def _load_dataset(folder: Path) -> Dataset:
    dataset = TypeAdapter(Dataset).validate_json((folder / "dataset.json").read_bytes())
    for name in _DOCUMENT_LISTS:
        with (folder / f"{name}.json").open("rb") as file:
            getattr(dataset, name).extend(map(_DOCUMENT.validate_json, file))
    return dataset


def load_inventory(name: str | Path) -> Inventory:
    given = resolve(name, "inventory")
    return import_object(given.card.reader)(given.path)  # type: ignore[no-any-return]


class OntologySource:
    def __init__(self, name: str | Path, all_terms: bool) -> None:
        self._input = resolve(name, "ontology")
        self._all_terms = all_terms
        self.name = self._input.card.name

    @cached_property
    def parsed(self) -> Path:
        def parse(folder: Path) -> None:
            from bench.data.ontologies.ontology import Ontology

            with stage(f"Reading {self.name}"):
                concepts = import_object(self._input.card.reader)(self._input.path, self._all_terms)
                Ontology.combine(concepts).save(folder / _ONTOLOGY_FILE)

        return cached("ontologies", [self._input.digest, self._all_terms], parse) / _ONTOLOGY_FILE

    @cached_property
    def digest(self) -> str:
        """Of the parsed content, so that two files that say the same have the same digest."""
        return remembered_digest(self.parsed)


def load_ontology(sources: Sequence[OntologySource]) -> "Ontology":
    from bench.data.ontologies.ontology import Ontology

    def join(folder: Path) -> None:
        Ontology.union([Ontology.load(source.parsed) for source in sources]).save(folder / _ONTOLOGY_FILE)

    if len(sources) == 1:
        return Ontology.load(sources[0].parsed)
    return Ontology.load(cached("ontologies", [source.digest for source in sources], join) / _ONTOLOGY_FILE)
