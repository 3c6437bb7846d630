"""The part of an ontology that pre-training learns: senses, concepts near them, and what links the two."""

from collections.abc import Sequence
from dataclasses import dataclass

from bench.data.ontologies.ontology import Ontology
from bench.records import Sense
from bench.supervision.relatives import TermSpace


@dataclass(frozen=True)
class Hierarchy:
    concepts: list[str]
    ancestors: list[list[int]]
    """For each concept, itself and the concepts above it."""
    concept_of_sense: dict[Sense, int]


def build_hierarchy(
    senses: Sequence[Sense], ontology: Ontology, space: TermSpace, radius: float, max_neighbours: int
) -> Hierarchy:
    """Link each sense to the concepts within `radius` (the paper's delta) by their lowest common ancestors.

    A sense that the ontology lacks becomes a new concept below its nearest one.
    """
    ancestors: dict[str, frozenset[str]] = {}
    concept_of_sense = {}
    concept_of = ontology.concepts_of([*space.terms, *(s for sense in senses for s in sense.spellings)])
    for sense in senses:
        nearest = space.nearest(sense, max_neighbours)
        concept = anchor = ontology.concept_of_sense(sense, concept_of)
        if concept is None:
            concept = f"sense: {'|'.join(sense.spellings) or sense.name}"
            anchor = concept_of[nearest[0].term] if nearest else None
        concept_of_sense[sense] = concept
        ancestors[concept] = (ontology.ancestors(anchor) if anchor else frozenset()) | {concept}
        if anchor:
            neighbours = {concept_of[term] for term, distance in nearest if distance <= radius}
            links = [ontology.lowest_common_ancestors(anchor, neighbour) for neighbour in neighbours]
            ancestors |= {other: ontology.ancestors(other) for other in neighbours.union([anchor], *links)}
    index = {concept: place for place, concept in enumerate(sorted(ancestors))}
    return Hierarchy(
        list(index),
        [sorted(index[above] for above in ancestors[concept] if above in index) for concept in index],
        {sense: index[concept] for sense, concept in concept_of_sense.items()},
    )
