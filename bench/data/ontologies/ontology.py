"""An ontology: concepts with their terms and parents, in Arrow columns since UMLS has millions."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bench.data.ontologies.cycles import without_cycles
from bench.data.words import phrase
from bench.ragged import Ints, bounds_of
from bench.records import Sense

_CONCEPTS_AT_ONCE = 100_000
_PAIRS = pa.schema([("id", pa.large_string()), ("value", pa.large_string())])


class Concept(NamedTuple):
    id: str
    terms: list[str]
    parents: list[str]


class Ontology:
    """Terms are normalised phrases. A parent that is never defined is a concept with no terms."""

    def __init__(self, columns: Any) -> None:
        self._columns = columns
        self._ids, self._terms, self._parents = columns.columns
        self._found: dict[str, Concept | None] = {}
        self._ancestors: dict[str, frozenset[str]] = {}

    @classmethod
    def combine(cls, concepts: Iterable[Concept]) -> "Ontology":
        """Normalise the terms of concepts as they were read, and merge those that share an id."""
        terms, parents, waiting = [_pairs([])], [_pairs([])], iter(concepts)
        while batch := list(islice(waiting, _CONCEPTS_AT_ONCE)):
            terms.append(_pairs([(c.id, term) for c in batch for term in map(phrase, c.terms) if term]))
            parents.append(_pairs([(c.id, parent) for c in batch for parent in c.parents]))
        return cls._of(pa.concat_tables(terms), pa.concat_tables(parents))

    @classmethod
    def union(cls, ontologies: Sequence["Ontology"]) -> "Ontology":
        terms = [o._flattened(o._terms, o.terms) for o in ontologies]
        parents = [o._flattened(o._parents, o._ids.take(o._parents.flatten())) for o in ontologies]
        return cls._of(pa.concat_tables(terms), pa.concat_tables(parents))

    @classmethod
    def _of(cls, terms: Any, parents: Any) -> "Ontology":
        named = [*terms["id"].chunks, *parents["id"].chunks, *parents["value"].chunks]
        ids = pa.chunked_array(named, pa.large_string()).unique().sort()

        def numbers(column: Any) -> Ints:
            return np.asarray(pc.index_in(column, ids), dtype=np.int64)

        children, above = without_cycles(numbers(parents["id"]), numbers(parents["value"]), len(ids))
        rows = pa.table({"concept": numbers(terms["id"]), "term": terms["value"].combine_chunks()})
        rows = rows.sort_by([("concept", "ascending"), ("term", "ascending")])
        owner, term = rows["concept"].to_numpy(), rows["term"].combine_chunks()
        distinct = np.ones(len(owner), dtype=bool)
        distinct[1:] = (owner[1:] != owner[:-1]) | np.asarray(pc.not_equal(term[1:], term[:-1]), dtype=bool)

        def lists(owners: Ints, values: Any) -> Any:
            return pa.LargeListArray.from_arrays(bounds_of(np.bincount(owners, minlength=len(ids))), values)

        columns = [ids, lists(owner[distinct], term.filter(distinct)), lists(children, above)]
        return cls(pa.record_batch(columns, names=["id", "terms", "parents"]))

    def _flattened(self, lists: Any, values: Any) -> Any:
        return pa.table([self._ids.take(pc.list_parent_indices(lists)), values], schema=_PAIRS)

    @classmethod
    def load(cls, path: Path) -> "Ontology":
        return cls(pa.ipc.open_file(pa.memory_map(str(path))).get_batch(0))

    def save(self, path: Path) -> None:
        with pa.ipc.new_file(str(path), self._columns.schema) as file:
            file.write_batch(self._columns)

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def terms(self) -> Any:
        """Every concept's terms, as one Arrow array."""
        return self._terms.flatten()

    def concept(self, concept_id: str) -> Concept | None:
        if concept_id not in self._found:
            row = bisect_left(self._ids, concept_id, key=pa.LargeStringScalar.as_py)
            self._found[concept_id] = None
            if row < len(self) and self._ids[row].as_py() == concept_id:
                parents = self._ids.take(self._parents[row].values).to_pylist()
                self._found[concept_id] = Concept(concept_id, self._terms[row].as_py(), parents)
        return self._found[concept_id]

    def concepts_of(self, terms: Iterable[str]) -> dict[str, str]:
        """The concept of each term that has one. A term that several share belongs to the first."""
        wanted = pc.is_in(self.terms, pa.array(list(terms), pa.large_string()))
        ids = self._ids.take(pc.list_parent_indices(self._terms).filter(wanted))
        return dict(zip(self.terms.filter(wanted).to_pylist()[::-1], ids.to_pylist()[::-1], strict=True))

    def terms_within(self, words: Sequence[str]) -> list[str]:
        """The terms that have no other words."""
        split = pc.split_pattern(self.terms, " ")
        is_other = ~np.asarray(pc.is_in(split.flatten(), pa.array(words, pa.large_string())), dtype=bool)
        others = np.bincount(np.asarray(pc.list_parent_indices(split)), is_other, len(split))
        return self.terms.filter(others == 0).to_pylist()  # type: ignore[no-any-return]

    def concept_of_sense(self, sense: Sense, concept_of_term: Mapping[str, str]) -> str | None:
        """By the sense's own id, or else by its spellings, among terms that `concepts_of` has looked up."""
        if sense.concept_id and self.concept(sense.concept_id):
            return sense.concept_id
        return next(filter(None, map(concept_of_term.get, sense.spellings)), None)

    def ancestors(self, concept_id: str) -> frozenset[str]:
        """The concept itself and every concept above it."""
        if concept_id not in self._ancestors:
            found, waiting = {concept_id}, [concept_id]
            while waiting:
                parents = self._parents_of(waiting.pop())
                waiting += set(parents) - found
                found.update(parents)
            self._ancestors[concept_id] = frozenset(found)
        return self._ancestors[concept_id]

    def lowest_common_ancestors(self, first: str, second: str) -> frozenset[str]:
        common = self.ancestors(first) & self.ancestors(second)
        return common.difference(*map(self._parents_of, common))

    def _parents_of(self, concept_id: str) -> list[str]:
        concept = self.concept(concept_id)
        return concept.parents if concept else []


def _pairs(pairs: list[tuple[str, str]]) -> Any:
    return pa.table([[id_ for id_, _ in pairs], [value for _, value in pairs]], schema=_PAIRS)
