"""From a name or a path on the command line to a dataset, corpus or ontology."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

from pydantic import TypeAdapter

from bench.cache import cached
from bench.cards import DataCard, Kind, Source, bundled, import_object
from bench.data.fetch import fetch
from bench.data.files import existing_file, opened
from bench.data.ontology import Ontology
from bench.digests import code_digest, file_digest
from bench.errors import UserError, suggest
from bench.progress import stage
from bench.records import Dataset, Document
from bench.registry import cards_of, data_cards


def source_of(card: DataCard) -> Source | None:
    return data_cards()[card.source_of].source if card.source_of else card.source


def locate(card: DataCard) -> Path | None:
    """The card's file, downloaded if need be."""
    if source := source_of(card):
        return fetch(source)
    return bundled(card.bundled) if card.bundled else None


@dataclass(frozen=True)
class Input:
    """A card, with the user's file if that is to be read in place of the card's own."""

    card: DataCard
    file: Path | None = None

    @cached_property
    def path(self) -> Path | None:
        return self.file or locate(self.card)


def resolve(name: str | Path, kind: Kind) -> Input:
    cards = cards_of(kind)
    if isinstance(name, str) and name in cards:
        return Input(cards[name])
    if not Path(name).expanduser().exists():
        raise UserError(f'There is no {kind} or file named "{name}". {suggest(str(name), cards)}')
    file = existing_file(name)
    return Input(DataCard(name=file.name, kind=kind, reader=_reader_for(file, kind)), file)


def _reader_for(file: Path, kind: Kind) -> str:
    if kind == "ontology":
        return "bench.data.obo:read" if ".obo" in file.name.lower() else "bench.data.mesh:read"
    if kind == "corpus":
        return "bench.data.jsonl:read_corpus"
    with opened(file) as content:
        is_json = content.read(1000).removeprefix(BOM_UTF8).lstrip()[:1] in (b"{", b"")
    is_json = is_json or ".json" in file.name.lower()
    return "bench.data.jsonl:read_labelled" if is_json else "bench.data.labelled_table:read"


def read_dataset(given: Input) -> Dataset:
    """A published dataset is built once, and kept until its file, our labels or the code change."""

    def read() -> Dataset:
        with stage(f"Reading {given.card.name}"):
            return import_object(given.card.reader)(given.path)  # type: ignore[no-any-return]

    if not source_of(given.card):
        return read()
    schema = TypeAdapter(Dataset)
    labels = [file_digest(path) for path in sorted(bundled("").rglob("*.tsv"))]
    inputs = [given.card.reader, _digest_of(given), labels, code_digest()]
    entry = cached(
        "datasets", inputs, lambda new: (new / "dataset.json").write_bytes(schema.dump_json(read()))
    )
    return schema.validate_json((entry / "dataset.json").read_bytes())


class CorpusSource:
    def __init__(self, name: str | Path) -> None:
        self._input = resolve(name, "corpus")
        self.name = self._input.card.name

    @cached_property
    def digest(self) -> str:
        source = source_of(self._input.card)
        return (source and source.content_sha256) or _digest_of(self._input)

    def documents(self) -> Iterator[Document]:
        yield from import_object(self._input.card.reader)(self._input.path)


class OntologySource:
    def __init__(self, name: str | Path, all_terms: bool) -> None:
        self._input = resolve(name, "ontology")
        self._all_terms = all_terms
        self.name = self._input.card.name

    @cached_property
    def parsed(self) -> Path:
        reader = self._input.card.reader

        def parse(folder: Path) -> None:
            with stage(f"Reading {self.name}"):
                concepts = import_object(reader)(self._input.path, self._all_terms)
                (folder / "concepts.json").write_bytes(Ontology.combine(concepts).to_bytes())

        return (
            cached("ontologies", [reader, _digest_of(self._input), self._all_terms], parse) / "concepts.json"
        )

    @cached_property
    def digest(self) -> str:
        """Of the parsed content, so that two files that say the same have the same digest."""
        return file_digest(self.parsed)


def load_ontology(sources: Sequence[OntologySource]) -> Ontology:
    loaded = [Ontology.load(source.parsed) for source in sources]
    if len(loaded) == 1:
        return loaded[0]
    return Ontology.combine(chain.from_iterable(ontology.concepts.values() for ontology in loaded))


def _digest_of(given: Input) -> str:
    if given.path is None:
        raise UserError(f'The card "{given.card.name}" names no file. Give it a [source] or `bundled`.')
    return file_digest(given.path)
