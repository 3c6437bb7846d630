"""All that `hybrid` learns an abbreviation from, gathered in two passes over the corpus."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.adapters.hybrid.reading import UNKNOWN, Reader, Windows, unit
from bench.adapters.hybrid.settings import HybridSettings
from bench.adapters.hybrid.terms import Term, TermFinder
from bench.adapters.hybrid.uses import Uses, find_uses
from bench.data.detection import Detector
from bench.data.words import merge_digits, phrase
from bench.digests import stable_hash
from bench.progress import tracked
from bench.ragged import Flags, Floats, Ints
from bench.records import Document, Sense
from bench.supervision.resources import Resources
from bench.supervision.rows import CorpusRows
from bench.supervision.scan import Occurrences, Scan
from bench.supervision.vectors import JOINER

UNLABELLED = -1

# A sense with this many rows of its own needs its synonyms and relatives half as much as one with none.
_HALF_NEED = 10
_MOST_ROWS = {"synonym": 200, "relative": 60}
_RELATIVE_ROWS_COUNTED = 30
_LEAST_SHARE, _LEAST_ROWS = 0.003, 20
_BACKGROUND_ROWS, _COMMON_TERM = 550, 10


class Rows(NamedTuple):
    """Rows with their class. The weights of each class sum to 1."""

    windows: Windows
    classes: Ints
    weights: Floats


class NaturalUses(NamedTuple):
    windows: Windows
    document: Ints
    defined: Ints
    """For each document, the class that it defines the abbreviation as, or `UNLABELLED`."""
    spells_out: Flags
    """For each document and sense."""


class Evidence(NamedTuple):
    """The classes are an abbreviation's senses and, last, that none of them fits."""

    substituted: Rows
    own_rows: NDArray[np.float64]
    support: NDArray[np.float64]
    """How many of its own rows all of a sense's substituted rows are worth."""
    names: Floats
    uses: NaturalUses
    labelled: Windows
    labels: Ints


def reader_of(resources: Resources, window: int) -> tuple[Reader, Floats]:
    """Also the corpus's mean word vector, which is taken from each, so that contexts differ more."""
    vectors = resources.vectors
    words = ["", "?", *(word for word in vectors.words if JOINER not in word)]
    embedded, idf = unit(vectors.embed(words)), resources.idf.weights(words)
    frequencies = np.exp(-idf[2:])
    centre = frequencies @ embedded[2:] / max(frequencies.sum(), 1e-9)
    centred = unit(embedded - centre)
    centred[:2] = 0
    return Reader(words, centred, idf, window), centre


class Collector:
    def __init__(
        self,
        shorts: Sequence[str],
        labelled: Sequence[Document],
        resources: Resources,
        settings: HybridSettings,
    ) -> None:
        self._resources, self._settings, self._corpus = resources, settings, resources.corpus
        self.reader, self._centre = reader_of(resources, settings.window)
        stored = self._corpus.store.vocabulary.words
        self._numbers = np.array(
            [*(self.reader.numbers.get(merge_digits(w), UNKNOWN) for w in stored), UNKNOWN], np.int32
        )
        detector = Detector(shorts, resources.knowledge.casing)
        self._uses, others = find_uses(
            self._corpus, settings.documents_searched, detector, {*shorts}, self.reader
        )
        long_forms = {short: set(filter(None, uses.long_forms)) for short, uses in self._uses.items()}
        finder = TermFinder(resources, self.reader, set[str]().union(*long_forms.values()))
        relatives = settings.relatives * settings.relatives_by_need
        self._terms = {
            short: finder.terms(short, long_forms[short], relatives)
            for short in tracked(shorts, "Finding synonyms and relatives", len(shorts))
        }
        phrases = {term.phrase for terms in self._terms.values() for term in terms}
        scan = Scan(self._corpus, phrases, longest_only=False)
        self._found = scan.occurrences(scan.counts, settings.rows_per_term)
        self.background = self._background(others)
        self._labelled = self._by_abbreviation(labelled)

    def _stacked(self, parts: Sequence[Windows]) -> Windows:
        return np.vstack([self.reader.windows([]), *parts])

    def _windows(self, rows: CorpusRows) -> Windows:
        contexts = rows.contexts(self._settings.window, self._corpus.store.vocabulary)
        return self.reader.windows_of(contexts, self._numbers)

    def _background(self, others: Sequence[Windows]) -> Windows:
        """What "none of these" is learned from: contexts of any ontology term, and of any abbreviation."""
        scan, seed = self._resources.knowledge.term_scan, self._resources.seed
        terms = sorted(
            scan.counts, key=lambda term: (scan.counts[term] < _COMMON_TERM, stable_hash(seed, term))
        )
        found = scan.occurrences(terms[:_BACKGROUND_ROWS], 1)
        substituted = [
            self._windows(CorpusRows(self._corpus, its, (term,), "")) for term, its in found.items()
        ]
        natural = np.random.default_rng(self._resources.seed_for("")).permutation(self._stacked(others))
        return self._stacked([*substituted, natural[:_BACKGROUND_ROWS]])

    def _by_abbreviation(self, labelled: Sequence[Document]) -> dict[str, list[tuple[Windows, str | None]]]:
        rows: dict[str, list[tuple[Windows, str | None]]] = {}
        for document in labelled:
            windows = self.reader.windows([(document.text, [(m.start, m.end) for m in document.mentions])])
            for window, mention in zip(windows, document.mentions, strict=True):
                rows.setdefault(mention.abbreviation, []).append((window, mention.sense))
        return rows

    def evidence(self, short: str) -> Evidence:
        senses = self._resources.inventory[short]
        terms = [term for term in self._terms[short] if term.phrase in self._found]
        usable = [term for term in terms if term.kind != "synonym" or self._settings.synonyms]
        sources = [
            self._sources(short, [t for t in usable if t.sense == index]) for index in range(len(senses))
        ]
        support = np.array([sum(weight for *_, weight in its) for its in sources], dtype=float)
        own = [sum(len(rows) for term, rows, _ in its if term.kind == "spelling") for its in sources]
        classes = {sense.name: index for index, sense in enumerate(senses)}
        labelled = [
            (window, classes[name]) for window, name in self._labelled.get(short, []) if name in classes
        ]
        return Evidence(
            self._substituted(sources, support),
            np.array(own, dtype=float),
            support,
            np.array(list(map(self._name_vector, senses))),
            self._natural(self._uses[short], self._terms[short], len(senses)),
            self._stacked([window for window, _ in labelled]),
            np.array([label for _, label in labelled], dtype=np.int64),
        )

    def _sources(self, short: str, terms: Sequence[Term]) -> list[tuple[Term, CorpusRows, float]]:
        """One sense's terms with their rows, each weighted by how much the sense needs it."""
        senses = self._resources.inventory[short]
        given = [spelling for sense in senses for spelling in sense.spellings]

        def rows_of(term: Term) -> CorpusRows:
            found: Occurrences = self._found[term.phrase][: _MOST_ROWS.get(term.kind)]
            hidden = (term.phrase, *senses[term.sense].spellings)
            return CorpusRows(self._corpus, found, hidden, short).outside(given)

        sources, had = [], 0.0
        for kind, worth in (("spelling", 1), ("synonym", 0.5), ("relative", 0)):
            need = _HALF_NEED / (_HALF_NEED + had)
            for term in terms:
                if term.kind == kind and len(rows := rows_of(term)):
                    counted = min(len(rows), _RELATIVE_ROWS_COUNTED) if kind == "relative" else len(rows)
                    sources.append((term, rows, need * term.weight * counted))
                    had += worth * len(rows)
        return sources

    def _substituted(
        self, sources: Sequence[Sequence[tuple[Term, CorpusRows, float]]], support: NDArray[np.float64]
    ) -> Rows:
        parts, classes, weights = [], [], []
        for sense, its in enumerate(sources):
            for _, rows, weight in its:
                if weight > _LEAST_SHARE * support[sense]:
                    share = weight / support[sense]
                    count = min(max(int(self._settings.rows_per_sense * share), _LEAST_ROWS), len(rows))
                    parts.append(self._windows(rows.where(np.arange(len(rows)) < count)))
                    classes += [sense] * count
                    weights += [share / count] * count
        return Rows(
            self._stacked(parts), np.array(classes, dtype=np.int64), np.array(weights, dtype=np.float32)
        )

    def _name_vector(self, sense: Sense) -> Floats:
        names = [name.split() for name in sorted({phrase(sense.name), *sense.spellings})]
        vectors = [unit(self._resources.vectors.embed(words).sum(axis=0)) for words in names]
        return unit(unit(np.sum(vectors, axis=0)) - self._centre)

    def _natural(self, uses: Uses, terms: Sequence[Term], n_senses: int) -> NaturalUses:
        sense_of = {term.phrase: term.sense for term in terms if term.kind != "relative"}
        spells_out = np.zeros((len(uses.documents), n_senses), dtype=bool)
        for spelling in sense_of.keys() & self._found.keys():
            spells_out[:, sense_of[spelling]] |= np.isin(uses.documents, self._found[spelling]["document"])
        defined = [
            _class_of(long, sense_of, n_senses) if self._settings.definitions else UNLABELLED
            for long in uses.long_forms
        ]
        document = np.repeat(np.arange(len(defined)), list(map(len, uses.windows)) or 0)
        return NaturalUses(
            self._stacked(uses.windows), document, np.array(defined, dtype=np.int64), spells_out
        )


def _class_of(long_form: str | None, sense_of: dict[str, int], n_senses: int) -> int:
    """A long form that the inventory lacks is "none", unless it mostly repeats a spelling."""
    if long_form is None or long_form in sense_of:
        return sense_of.get(long_form or "", UNLABELLED)
    words = set(long_form.split())
    return (
        UNLABELLED if any(2 * len(words.intersection(s.split())) > len(words) for s in sense_of) else n_senses
    )
