"""What a run knows without labels. Each part is built or loaded when first used, and shared by the folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from bench.cache import cached, remembered_digest
from bench.data.detection import Casing
from bench.data.files import existing_file
from bench.data.ontologies.ontology import Ontology
from bench.data.sources import CorpusSource, OntologySource, load_ontology
from bench.digests import digest
from bench.records import Document, Inventory, Sense
from bench.settings import Settings
from bench.stopwatch import Stopwatch
from bench.supervision.corpus import Corpus
from bench.supervision.idf import Idf
from bench.supervision.relatives import TermSpace
from bench.supervision.scan import Occurrences, Scan, pooled
from bench.supervision.store import store_of
from bench.supervision.terms import possible_terms
from bench.supervision.vectors import WordVectors

_DOCUMENTS_FOR_CASING = 10_000


@dataclass
class Knowledge:
    inventory: Inventory
    corpora: Sequence[CorpusSource]
    ontologies: Sequence[OntologySource]
    settings: Settings
    test_documents: Sequence[Document]
    """Only for removal from the corpus. They carry no mentions."""
    stopwatch: Stopwatch

    def __post_init__(self) -> None:
        self.used: dict[str, str] = {}
        """The digest of each input that has been read."""
        self.derived: dict[str, str] = {}
        """The digests of what was built from them and can come out differently another time."""
        self.counts: dict[str, int] = {}
        self._digests: dict[str, Callable[[], str]] = {
            "corpus": lambda: digest([source.digest for source in self.corpora]),
            "ontology": lambda: digest([source.digest for source in self.ontologies]),
            "vectors": lambda: remembered_digest(self._vectors_file),
        }

    def under(self, settings: Settings) -> "Knowledge":
        """The same inputs with other settings. What it reads is recorded here too."""
        other = replace(self, settings=settings)
        other.used, other.derived, other.counts = self.used, self.derived, self.counts
        return other

    def is_current(self, used: dict[str, str]) -> bool:
        """Whether the inputs that an earlier run read are as they were."""
        return all(self._digests[name]() == earlier for name, earlier in used.items())

    def digest_of(self, name: str) -> str:
        """The digest of an input, which from now on counts as used."""
        if name not in self.used:
            self.used[name] = self._digests[name]()
        return self.used[name]

    @cached_property
    def corpus(self) -> Corpus:
        with self.stopwatch.timing("corpus"):
            self.digest_of("corpus")
            corpus = Corpus.without(self.test_documents, store_of(self.corpora))
        self.counts |= {f"corpus {reason}": count for reason, count in corpus.store.skipped.items()}
        self.counts["corpus documents"] = len(corpus)
        self.counts["corpus documents withheld"] = len(corpus.store) - len(corpus)
        return corpus

    @cached_property
    def ontology(self) -> Ontology:
        with self.stopwatch.timing("ontology"):
            self.digest_of("ontology")
            return load_ontology(self.ontologies)

    @cached_property
    def terms(self) -> list[str]:
        with self.stopwatch.timing("ontology"):
            return possible_terms(self.corpus, self.ontology, self.digest_of("ontology"))

    @property
    def _vectors_file(self) -> Path:
        return existing_file(self.settings.vectors or "")

    @cached_property
    def vectors(self) -> WordVectors:
        with self.stopwatch.timing("vectors"):
            if self.settings.vectors:
                inputs: object = self.digest_of("vectors")
            else:
                settings = {name: value for name, value in self.settings if name.startswith("vector_")}
                inputs = [self.corpus.key, self.digest_of("ontology"), settings]
            vectors = WordVectors(cached("vectors", inputs, self._build_vectors))
            self.derived["vectors"] = vectors.digest
            return vectors

    def _build_vectors(self, folder: Path) -> None:
        from bench.supervision import fasttext

        if self.settings.vectors:
            fasttext.import_vectors(self._vectors_file, folder)
        else:
            fasttext.train_vectors(self.corpus, self.terms, self.settings, folder)

    @cached_property
    def idf(self) -> Idf:
        with self.stopwatch.timing("idf"):
            return Idf.of(self.corpus, self.settings.vector_min_documents)

    @cached_property
    def casing(self) -> Casing:
        with self.stopwatch.timing("casing"):
            texts = (self.corpus.store.document(n).text for n in self.corpus.sample(_DOCUMENTS_FOR_CASING))
            return Casing.of(texts, self.inventory)

    @cached_property
    def senses(self) -> list[Sense]:
        return list(dict.fromkeys(chain.from_iterable(self.inventory.values())))

    @cached_property
    def spelling_scan(self) -> Scan:
        with self.stopwatch.timing("scan"):
            spellings = chain.from_iterable(sense.spellings for sense in self.senses)
            return Scan(self.corpus, spellings, longest_only=False)

    @cached_property
    def term_scan(self) -> Scan:
        with self.stopwatch.timing("scan"):
            return Scan(self.corpus, self.terms, longest_only=True)

    @cached_property
    def term_space(self) -> TermSpace:
        with self.stopwatch.timing("relatives"):
            return TermSpace(list(self.term_scan.counts), self.vectors)

    @cached_property
    def _spelling_occurrences(self) -> dict[str, Occurrences]:
        with self.stopwatch.timing("scan"):
            return self.spelling_scan.occurrences(self.spelling_scan.counts, self.settings.rows_per_term)

    def spelled_out(self, sense: Sense) -> Occurrences:
        found = self._spelling_occurrences
        parts = [found[spelling] for spelling in sense.spellings if spelling in found]
        return pooled(parts, self.settings.rows_per_term)
