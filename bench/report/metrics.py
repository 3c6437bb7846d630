"""Scores of saved predictions. A label is a pair of abbreviation and sense; no answer is a wrong answer."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.harness.results import Prediction
from bench.ragged import Ints
from bench.records import Label

Values = NDArray[np.floating[Any]]
NO_LABEL = -1


class Tally(NamedTuple):
    """For each label: right answers, gold mentions and predictions. Any further axis is of resamples."""

    hits: Values
    support: Values
    claimed: Values


class Outcomes:
    """Labels as numbers. Only those with a gold mention have one, so every model has the same."""

    def __init__(self, golds: Sequence[Label | None], choices: Sequence[Label | None]) -> None:
        self.labels = sorted(set(golds), key=lambda label: label or ("", ""))
        number = {label: index for index, label in enumerate(self.labels)}
        self.gold: Ints = np.array([number[label] for label in golds])
        self.chosen: Ints = np.array([number.get(label, NO_LABEL) for label in choices])
        self.abbreviations, self._firsts = np.unique(
            [(label or [""])[0] for label in self.labels], return_index=True
        )

    @classmethod
    def of(cls, predictions: Sequence[Prediction]) -> "Outcomes":
        choices = [(p.abbreviation, p.predicted) if p.predicted else None for p in predictions]
        return cls([(p.abbreviation, p.gold) for p in predictions], choices)

    def cells(self) -> Ints:
        """For each count of a tally, the label that each mention adds to, or `NO_LABEL`."""
        return np.array([np.where(self.gold == self.chosen, self.gold, NO_LABEL), self.gold, self.chosen])

    def tally(self, counts: Sequence[int] | None = None) -> Tally:
        return Tally(
            *(np.bincount(row + 1, counts, len(self.labels) + 1)[1:].astype(float) for row in self.cells())
        )

    def by_abbreviation(self, values: Values) -> Values:
        return np.add.reduceat(values, self._firsts)

    def accuracies(self) -> Values:
        hits, support, _ = map(self.by_abbreviation, self.tally())
        return hits / support

    def majority_rate(self) -> float:
        support = self.tally().support
        return float(np.mean(np.maximum.reduceat(support, self._firsts) / self.by_abbreviation(support)))

    def scores(self, tally: Tally, observed: Tally) -> dict[str, Any]:
        """The metrics of a reweighting of the `observed` mentions, or of those themselves.

        In a macro mean, each label or abbreviation counts as much as its mentions have been reweighted.
        A label with one mention, whose own recall no weight can move, then adds its share of the uncertainty.
        """
        hits, support, _ = map(self.by_abbreviation, tally)
        shape = (-1, *[1] * (hits.ndim - 1))
        label_weights = tally.support / observed.support.reshape(shape)
        abbreviation_weights = support / self.by_abbreviation(observed.support).reshape(shape)
        per_label = label_scores(tally)
        siblings = np.diff([*self._firsts, len(self.labels)])
        shares = label_weights / np.repeat(siblings, siblings).reshape(shape)
        return {
            "micro_accuracy": hits.sum(axis=0) / support.sum(axis=0),
            "macro_accuracy": np.average(hits / support, 0, abbreviation_weights),
            **means(per_label, label_weights, tally.support),
            "abbreviation_macro_f1": np.average(per_label["f1"], 0, shares),
        }

    def score(self) -> dict[str, float]:
        tally = self.tally()
        return {name: float(value) for name, value in self.scores(tally, tally).items()}


def label_scores(tally: Tally) -> dict[str, Values]:
    hits, support, claimed = tally
    return {
        "precision": hits / np.where(claimed > 0, claimed, 1),
        "recall": hits / support,
        "f1": 2 * hits / (claimed + support),
    }


def means(per_label: dict[str, Values], macro_weights: Values, support: Values) -> dict[str, Any]:
    return {
        f"{kind}_{name}": np.average(values, 0, weights)
        for kind, weights in (("macro", macro_weights), ("weighted", support))
        for name, values in per_label.items()
    }


def score(predictions: Sequence[Prediction]) -> dict[str, float]:
    """Accuracy as Skreta et al. average it, and precision, recall and F1 as Cevik et al. do."""
    return Outcomes.of(predictions).score()


def score_unrestricted(predictions: Sequence[Prediction]) -> dict[str, float]:
    """The same for the choices among all labels, before the paper's postprocessing."""
    choices = [p.unrestricted if isinstance(p.unrestricted, tuple) else None for p in predictions]
    return Outcomes([(p.abbreviation, p.gold) for p in predictions], choices).score()


def score_parts(predictions: Sequence[Prediction]) -> dict[str, dict[str, float]]:
    parts: dict[str, list[Prediction]] = {}
    for prediction in predictions:
        if prediction.part:
            parts.setdefault(prediction.part, []).append(prediction)
    return {part: score(parts[part]) for part in sorted(parts)}
