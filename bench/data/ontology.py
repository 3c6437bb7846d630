"""An ontology: concepts with their terms and parents."""

import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from bench.data.words import phrase


class Concept(NamedTuple):
    id: str
    terms: list[str]
    parents: list[str]


class Ontology:
    """Terms are normalised phrases. Cycles, and parents that are never defined, are allowed."""

    def __init__(self, concepts: Iterable[Concept]) -> None:
        self.concepts = {concept.id: concept for concept in concepts}
        self._ancestors: dict[str, frozenset[str]] = {}

    @classmethod
    def combine(cls, concepts: Iterable[Concept]) -> "Ontology":
        """Normalise the terms of concepts as they were read, and merge those that share an id."""
        terms: dict[str, set[str]] = {}
        parents: dict[str, set[str]] = {}
        for concept in concepts:
            terms.setdefault(concept.id, set()).update(filter(None, map(phrase, concept.terms)))
            parents.setdefault(concept.id, set()).update(concept.parents)
        return cls(Concept(id_, sorted(terms[id_]), sorted(parents[id_] - {id_})) for id_ in sorted(terms))

    @classmethod
    def load(cls, path: Path) -> "Ontology":
        return cls(Concept(*fields) for fields in json.loads(path.read_bytes()))

    def to_bytes(self) -> bytes:
        return json.dumps(list(self.concepts.values())).encode()

    @cached_property
    def concept_of_term(self) -> dict[str, str]:
        """A term that several concepts share belongs to the first."""
        return {term: concept.id for concept in reversed(self.concepts.values()) for term in concept.terms}

    def ancestors(self, concept_id: str) -> frozenset[str]:
        """The concept itself and every concept above it."""
        if concept_id not in self._ancestors:
            found, waiting = {concept_id}, [concept_id]
            while waiting:
                if concept := self.concepts.get(waiting.pop()):
                    waiting += set(concept.parents) - found
                    found.update(concept.parents)
            self._ancestors[concept_id] = frozenset(found)
        return self._ancestors[concept_id]

    def lowest_common_ancestors(self, first: str, second: str) -> frozenset[str]:
        common = self.ancestors(first) & self.ancestors(second)
        higher = {
            above
            for concept in common
            for above in self.ancestors(concept)
            if concept not in self.ancestors(above)
        }
        return common - higher
