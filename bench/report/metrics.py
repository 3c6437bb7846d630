"""Scores of saved predictions. A label is a pair of abbreviation and sense; no answer is a wrong answer."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from bench.harness.results import Prediction
from bench.records import Label

Confusions = Counter[tuple[Label | None, Label | None]]
"""How often each gold label got each predicted one. None is no label."""


def score(predictions: Sequence[Prediction]) -> dict[str, float]:
    """Accuracy as Skreta et al. average it, and precision, recall and F1 as Cevik et al. do."""
    return _scores(predictions, [(p.abbreviation, p.predicted) if p.predicted else None for p in predictions])


def score_unrestricted(predictions: Sequence[Prediction]) -> dict[str, float]:
    """The same for the choices among all labels, before the paper's postprocessing."""
    return _scores(
        predictions, [p.unrestricted if isinstance(p.unrestricted, tuple) else None for p in predictions]
    )


def _scores(predictions: Sequence[Prediction], chosen: Sequence[Label | None]) -> dict[str, float]:
    pairs = [((p.abbreviation, p.gold), label) for p, label in zip(predictions, chosen, strict=True)]
    mentions = Counter(gold[0] for gold, _ in pairs)
    hits = Counter(gold[0] for gold, label in pairs if gold == label)
    return {
        "micro_accuracy": hits.total() / mentions.total(),
        "macro_accuracy": fmean(hits[abbreviation] / count for abbreviation, count in mentions.items()),
        **label_scores(Counter(pairs)),
    }


def label_scores(confusions: Confusions) -> dict[str, float]:
    """Means over the labels that have a gold mention, so every model is averaged over the same labels."""
    support: Counter[Label | None] = Counter()
    claimed: Counter[Label | None] = Counter()
    for (gold, predicted), count in confusions.items():
        support[gold] += count
        claimed[predicted] += count
    per_label = {
        "precision": [confusions[label, label] / max(claimed[label], 1) for label in support],
        "recall": [confusions[label, label] / support[label] for label in support],
        "f1": [2 * confusions[label, label] / (claimed[label] + support[label]) for label in support],
    }
    weights = [count if label else 0 for label, count in support.items()]
    return {
        **{f"macro_{name}": fmean(values) for name, values in per_label.items()},
        **{f"weighted_{name}": fmean(values, weights) for name, values in per_label.items()},
    }


def score_parts(predictions: Sequence[Prediction]) -> dict[str, dict[str, float]]:
    parts: dict[str, list[Prediction]] = {}
    for prediction in predictions:
        if prediction.part:
            parts.setdefault(prediction.part, []).append(prediction)
    return {part: score(parts[part]) for part in sorted(parts)}
