"""`bench downstream`: predict notes' labels from their concepts, with and without expansion."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from scipy.sparse import csr_array

from bench.data.near_copies import document_groups
from bench.data.ontologies.ontology import Ontology
from bench.data.phrases import PhraseMatcher
from bench.data.sources import Names, OntologySource, listed, load_ontology
from bench.data.words import Vocabulary
from bench.errors import UserError
from bench.expansion.expander import load
from bench.extrinsic.network import fit_and_predict
from bench.extrinsic.notes import read_notes
from bench.harness.folds import assign_folds
from bench.machine import one_torch_thread
from bench.progress import tracked
from bench.ragged import Flags, Ints, bounds_of
from bench.records import Document
from bench.report.metrics import Values
from bench.report.statistics import RESAMPLES, paired_test

_FOLDS, _REPEATS, _LEAST_GROUPS, _MAX_LABELS = 5, 3, 10, 2000


class Difference(BaseModel):
    original: float
    expanded: float
    low: float
    high: float
    p_value: float


class Downstream(BaseModel):
    counts: dict[str, int]
    metrics: dict[str, Difference]

    def summary(self) -> str:
        lines = [
            f"{name.replace('_', ' ').replace('f1', 'F1')}: {d.original:.2%} as written, "
            f"{d.expanded:.2%} expanded; {100 * (d.expanded - d.original):+.2f} points "
            f"({100 * d.low:+.2f} to {100 * d.high:+.2f}), "
            f"p = {d.p_value:.3f}"
            for name, d in self.metrics.items()
        ]
        return "\n".join(["; ".join(f"{n:,} {what}" for what, n in self.counts.items() if n) + ".", *lines])


def downstream(
    model: str | Path, notes: str | Path, *, ontology: Names = "mesh", seed: int = 0
) -> Downstream:
    """`model` is a folder that `train` wrote. As in the paper, notes with no abbreviation are left out."""
    expander, (documents, labels, counts) = load(model), read_notes(notes)
    known = load_ontology([OntologySource(name, all_terms=False) for name in listed(ontology)])
    expansions = expander.expand_all(document.text for document in documents)
    expanded = {n: e["text"] for n, e in enumerate(tracked(expansions, "Expanding")) if e["mentions"]}
    counts["notes with no abbreviation"] = len(documents) - len(expanded)
    documents, labels = [documents[n] for n in expanded], [labels[n] for n in expanded]
    names = sorted(set(chain.from_iterable(labels)))
    groups = np.unique(document_groups(documents), return_inverse=True)[1]
    if len(set(groups)) < _LEAST_GROUPS or not 0 < len(names) <= _MAX_LABELS:
        raise UserError(
            f"The task needs {_LEAST_GROUPS} unrelated notes with an abbreviation, "
            f"and 1 to {_MAX_LABELS:,} labels. These have {len(set(groups)):,} and {len(names):,}."
        )
    gold = np.array([[name in its for name in names] for its in labels])
    concepts = one_hot_concepts([*(document.text for document in documents), *expanded.values()], known)
    sides = concepts[: len(documents)], concepts[len(documents) :]
    counts.update(
        {
            "notes used": len(documents),
            "labels": len(names),
            "concepts": concepts.shape[1],
            "notes whose concepts changed": int(((sides[0] != sides[1]).sum(axis=1) > 0).sum()),
        }
    )
    tallies = [_cross_validated(side, gold, documents, groups, seed) for side in sides]
    return Downstream(counts=counts, metrics=_differences(tallies, groups, seed))


def one_hot_concepts(texts: Sequence[str], ontology: Ontology) -> csr_array:
    """A row for each text, and a column for each concept that any of them names."""
    vocabulary = Vocabulary()
    encoded = list(map(vocabulary.encode, texts))
    concept_of = ontology.concepts_of(ontology.terms_within(vocabulary.words))
    matcher = PhraseMatcher(list(concept_of), vocabulary)
    concept = np.unique(list(concept_of.values()), return_inverse=True)[1]
    found = [np.unique(concept[matcher.find(tokens).longest().phrase]) for tokens in encoded]
    used, columns = np.unique(np.concatenate(found), return_inverse=True)
    if not len(used):
        raise UserError("The notes name no term of the ontology. Give an --ontology that suits them.")
    return csr_array((np.ones(len(columns), dtype=bool), columns, bounds_of(list(map(len, found)))))


def _cross_validated(
    concepts: csr_array, gold: Flags, documents: Sequence[Document], groups: Ints, seed: int
) -> Values:
    """Each note's tally, from the mean of several networks, so that the sides differ less by luck."""
    folds = np.array(assign_folds(documents, groups.tolist(), 2 * _FOLDS))
    predicted = np.zeros(gold.shape)
    with one_torch_thread():
        for fold, repeat in tracked(np.ndindex(_FOLDS, _REPEATS), "Training", _FOLDS * _REPEATS):
            test, validation = folds // 2 == fold, folds == (2 * fold + 2 + repeat) % (2 * _FOLDS)
            rows = np.flatnonzero(~test & ~validation), np.flatnonzero(validation), np.flatnonzero(test)
            predicted[test] += fit_and_predict(concepts, gold, *rows, (seed * _REPEATS + repeat) % 2**32)
    return tally(gold, predicted / _REPEATS)


def tally(gold: Flags, predicted: Values) -> Values:
    """For each note and metric, a numerator and a denominator."""
    given, ones = predicted > 0.5, np.ones(len(gold))
    ratios = [
        ((given == gold).mean(axis=1), ones),
        (2 * (given & gold).sum(axis=1), given.sum(axis=1) + gold.sum(axis=1)),
        (gold[np.arange(len(gold)), predicted.argmax(axis=1)], ones),
    ]
    return np.array(ratios, dtype=float)


def scores(tallied: Values, weights: Values) -> Values:
    """Label accuracy, micro-F1 and top-label accuracy."""
    totals = tallied @ weights
    return totals[:, 0] / totals[:, 1]


def _differences(tallies: list[Values], groups: Ints, seed: int) -> dict[str, Difference]:
    original, expanded = (scores(side, np.ones(len(groups))) for side in tallies)
    random = np.random.default_rng(seed % 2**32)
    draws = (random.standard_exponential(groups.max() + 1)[groups] for _ in range(RESAMPLES))
    resampled = np.array([scores(tallies[1], weights) - scores(tallies[0], weights) for weights in draws])
    return {
        name: Difference(
            original=original[n],
            expanded=expanded[n],
            **paired_test(expanded[n] - original[n], resampled[:, n])._asdict(),
        )
        for n, name in enumerate(("label_accuracy", "micro_f1", "top_label_accuracy"))
    }
