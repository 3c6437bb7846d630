"""What `fit` is given beside its labelled documents. All of it is lazy and free of test documents."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

from bench.data.ontologies.ontology import Ontology
from bench.data.phrases import is_part_of
from bench.digests import stable_hash
from bench.records import Document, Inventory, Sense, Track
from bench.settings import Sampler, Settings
from bench.supervision.contexts import abbreviation_word
from bench.supervision.corpus import Corpus
from bench.supervision.idf import Idf
from bench.supervision.knowledge import Knowledge
from bench.supervision.labelled import Labelled
from bench.supervision.pools import Pool, Source, Split
from bench.supervision.relatives import Relative
from bench.supervision.rows import CorpusRows, LabelledRows, Rows
from bench.supervision.samplers import draw
from bench.supervision.scan import Occurrences
from bench.supervision.vectors import WordVectors


class Resources:
    """`checkpoints` is a private folder that outlives a killed run, and is deleted when the run ends."""

    def __init__(
        self, knowledge: Knowledge, labelled: Sequence[Document], track: Track, seed: int, checkpoints: Path
    ) -> None:
        self.knowledge = knowledge
        self.track = track
        self.seed = seed
        self.checkpoints = checkpoints
        self._labelled = Labelled(labelled)
        self._settings = knowledge.settings

    def under(self, settings: Settings, name: str, labelled: Sequence[Document] | None = None) -> "Resources":
        """For a model within a model, which has settings and checkpoints of its own."""
        (checkpoints := self.checkpoints / name).mkdir(exist_ok=True)
        knowledge = self.knowledge if settings == self._settings else self.knowledge.under(settings)
        inner = Resources(knowledge, labelled or [], self.track, self.seed, checkpoints)
        if labelled is None or labelled is self._labelled.documents:
            inner._labelled = self._labelled
        return inner

    @property
    def inventory(self) -> Inventory:
        return self.knowledge.inventory

    @property
    def corpus(self) -> Corpus:
        return self.knowledge.corpus

    @property
    def ontology(self) -> Ontology:
        return self.knowledge.ontology

    @property
    def vectors(self) -> WordVectors:
        return self.knowledge.vectors

    @property
    def idf(self) -> Idf:
        return self.knowledge.idf

    @cached_property
    def common_words(self) -> set[str]:
        """The words, digits merged, of two training documents or more. A saved model may hold no others."""
        common = set(self._labelled.common_words)
        if self.track == "distant" or self._settings.sampler == "relatives":
            with self.knowledge.stopwatch.timing("idf"):
                common |= Idf.of(self.corpus, 2).words
        return common | set(map(abbreviation_word, self.inventory))

    @property
    def split(self) -> Split:
        """Labelled rows are already apart from the test fold, so none of them is held out again."""
        held_out = self._settings.held_out_share if self.track == "distant" else 0
        return Split(self.seed, self._settings.validation_share, held_out)

    def seed_for(self, abbreviation: str, repeat: int = 0) -> int:
        """A seed that does not depend on which other abbreviations the run has."""
        return stable_hash(self.seed, abbreviation, repeat) % 2**32

    def sample(self, sampler: Sampler | None = None, temperature: float | None = None) -> list[Document]:
        """A training set for the whole inventory: one document, with one labelled mention, for each draw."""
        sampler, temperature = sampler or self._settings.sampler, temperature or self._settings.temperature
        documents = []
        for abbreviation in self.inventory:
            pool, seed = self.pool(abbreviation, sampler, validation=False), self.seed_for(abbreviation)
            rows = draw(pool.layout, sampler, temperature, self._settings.rows_per_sense, seed)
            documents += pool.documents(rows, self._settings.window)
        return documents

    def pool(self, abbreviation: str, sampler: Sampler, validation: bool) -> Pool:
        """The rows that `sampler` draws from. Without `validation`, all of them are for training."""
        senses = self.inventory[abbreviation]
        spellings = [spelling for sense in senses for spelling in sense.spellings]

        def from_corpus(occurrences: Occurrences, hidden: tuple[str, ...]) -> Rows:
            return CorpusRows(self.corpus, occurrences, hidden, abbreviation).outside(spellings)

        sources = []
        for index, sense in enumerate(senses):
            if self.track == "distant":
                sources.append(Source(index, from_corpus(self.knowledge.spelled_out(sense), sense.spellings)))
            else:
                sources.append(
                    Source(index, LabelledRows(self._labelled.rows.get((abbreviation, sense.name), [])))
                )
            for term, distance in self.relatives[abbreviation][index] if sampler == "relatives" else ():
                rows = from_corpus(self._relative_occurrences[term], (term, *sense.spellings))
                sources.append(Source(index, rows, term, distance))
        return Pool(senses, sources, self.split if validation else None)

    def counts(self, abbreviation: str) -> list[int]:
        """How many rows of its own each sense has, before any limit."""
        senses = self.inventory[abbreviation]
        if self.track == "supervised":
            return [len(self._labelled.rows.get((abbreviation, sense.name), [])) for sense in senses]
        found = self.knowledge.spelling_scan.counts

        def count(spellings: Collection[str]) -> int:
            # "Magnetic resonance" has already counted each "magnetic resonance images".
            return sum(found.get(s, 0) for s in spellings if not any(is_part_of(o, s) for o in spellings))

        def taken_by_others(sense: Sense) -> set[str]:
            others = {spelling for other in senses for spelling in other.spellings} - set(sense.spellings)
            return {long for long in others if any(is_part_of(short, long) for short in sense.spellings)}

        return [max(count(sense.spellings) - count(taken_by_others(sense)), 0) for sense in senses]

    @cached_property
    def relatives(self) -> dict[str, list[list[Relative]]]:
        """For each abbreviation, the relatives of each of its senses."""
        space, own_spellings = self.knowledge.term_space, self.track == "supervised"
        with self.knowledge.stopwatch.timing("relatives"):
            return {
                abbreviation: space.relatives(abbreviation, senses, self._settings.relatives, own_spellings)
                for abbreviation, senses in self.inventory.items()
            }

    @cached_property
    def _relative_occurrences(self) -> dict[str, Occurrences]:
        relatives = chain.from_iterable(chain.from_iterable(self.relatives.values()))
        return self.knowledge.term_scan.occurrences(
            (term for term, _ in relatives), self._settings.rows_per_term
        )
