"""A sense's relatives: the nearest ontology terms that occur in the corpus."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bench.data.words import phrase
from bench.ragged import Floats
from bench.records import Sense
from bench.supervision.vectors import WordVectors


class Relative(NamedTuple):
    term: str
    distance: float


class TermSpace:
    def __init__(self, terms: Sequence[str], vectors: WordVectors) -> None:
        self._vectors = vectors
        points = vectors.embed_phrases(terms)
        # A term that a user's vectors do not know is at the origin, which means nothing.
        known = np.flatnonzero(points.any(axis=1))
        self.terms, self._points = [terms[index] for index in known.tolist()], points[known]
        self._squared_norms = (self._points**2).sum(axis=1)

    def nearest(self, sense: Sense, count: int) -> list[Relative]:
        """The sense needs no place in the ontology or the corpus: it is embedded from its spellings."""
        distances = self._distances(sense)
        nearest = (
            np.argpartition(distances, count)[:count] if count < len(distances) else range(len(distances))
        )
        found = [Relative(self.terms[index], float(distances[index])) for index in nearest]
        return sorted(found, key=lambda relative: (relative.distance, relative.term))

    def _distances(self, sense: Sense) -> Floats:
        point = self._vectors.embed_phrases(sense.spellings or [phrase(sense.name)]).mean(axis=0)
        squared = self._squared_norms - 2 * self._points @ point + point @ point
        return np.sqrt(np.maximum(squared, 0))  # type: ignore[no-any-return]

    def relatives(
        self, abbreviation: str, senses: Sequence[Sense], count: int, own_spellings: bool
    ) -> list[list[Relative]]:
        """`count` relatives for each sense, nearest first.

        A term serves one sense only, the nearest, and no sense's spelling serves another, so that no
        row has two labels. `own_spellings` lets a sense's spelling be its relative.
        """
        spellings = {spelling for sense in senses for spelling in sense.spellings}
        enough = count * len(senses) + len(spellings) + 1
        offers = sorted(
            (relative.distance, index, relative.term)
            for index, sense in enumerate(senses)
            for relative in self.nearest(sense, enough)
            if relative.term not in spellings or (own_spellings and relative.term in sense.spellings)
        )
        relatives: list[list[Relative]] = [[] for _ in senses]
        taken = {phrase(abbreviation)}
        for distance, index, term in offers:
            if term not in taken and len(relatives[index]) < count:
                relatives[index].append(Relative(term, distance))
                taken.add(term)
        return relatives
