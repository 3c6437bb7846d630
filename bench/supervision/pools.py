"""All the rows that an abbreviation's training sets are drawn from, split by group of documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bench.data.words import Vocabulary
from bench.digests import scramble, stable_hash
from bench.ragged import Hashes, Ints, bounds_of, owners
from bench.records import Document, Sense
from bench.settings import Window
from bench.supervision.contexts import Contexts
from bench.supervision.rows import CorpusRows, Rows
from bench.supervision.samplers import Layout

OWN_DISTANCE = 0.001
"""Skreta et al.'s epsilon: how far a sense is taken to be from itself."""


@dataclass(frozen=True)
class Source:
    """A sense's own rows, or those of one of its relatives."""

    sense: int
    rows: Rows
    relative: str | None = None
    distance: float = OWN_DISTANCE


@dataclass(frozen=True)
class Split:
    """Groups fall in validation, held-out and training shares, in that order, by a hash."""

    seed: int
    validation: float
    held_out: float

    def positions(self, groups: Hashes) -> NDArray[np.float64]:
        return scramble(groups ^ np.uint64(stable_hash(self.seed))) / 2.0**64


class Pool:
    """Rows are numbered through the sources in order. `layout` is all that a sampler needs."""

    def __init__(self, senses: Sequence[Sense], sources: Sequence[Source], split: Split | None) -> None:
        self.senses = senses
        self.sources, validation = _split(sources, split) if split else (list(sources), None)
        self._bounds = bounds_of([len(source.rows) for source in self.sources])
        source = owners(self._bounds)
        self.layout = Layout(
            n_senses=len(senses),
            source=source,
            sense=np.array([source.sense for source in self.sources], dtype=np.int64)[source],
            own=np.array([source.relative is None for source in self.sources], dtype=bool)[source],
            validation=np.zeros(len(source), dtype=bool) if validation is None else validation,
            source_distance=np.array([source.distance for source in self.sources]),
        )

    def contexts(self, window: Window) -> Contexts:
        corpora = (source.rows.corpus for source in self.sources if isinstance(source.rows, CorpusRows))
        vocabulary = next((corpus.store.vocabulary for corpus in corpora), Vocabulary())
        parts = [source.rows.contexts(window, vocabulary) for source in self.sources if len(source.rows)]
        return Contexts.concatenate(parts, vocabulary)

    def documents(self, rows: Ints, window: Window) -> list[Document]:
        """Each row as a document with one labelled mention. A row drawn twice is the same object twice."""
        documents = {}
        for row in np.unique(rows).tolist():
            index = self.layout.source[row]
            source = self.sources[index]
            documents[row] = source.rows.document(
                row - self._bounds[index], self.senses[source.sense].name, window
            )
        return [documents[row] for row in rows.tolist()]


def _split(sources: Sequence[Source], split: Split) -> tuple[list[Source], NDArray[np.bool_]]:
    """Drop the held-out rows and the relatives' validation rows, and mark the validation rows left."""
    groups = [source.rows.groups() for source in sources]
    positions = [split.positions(group) for group in groups]
    first_training = split.validation + split.held_out
    # A term too rare to reach the training share keeps one group for training all the same.
    rescued = np.array(
        [
            group[position.argmax()]
            for group, position in zip(groups, positions, strict=True)
            if len(group) and position.max() < first_training
        ],
        dtype=np.uint64,
    )
    kept, validation = [], [np.empty(0, dtype=bool)]
    for source, group, position in zip(sources, groups, positions, strict=True):
        trains = (position >= first_training) | np.isin(group, rescued)
        keep = trains | ((position < split.validation) & (source.relative is None))
        kept.append(replace(source, rows=source.rows.where(keep)))
        validation.append(~trains[keep])
    return kept, np.concatenate(validation)
