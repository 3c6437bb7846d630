"""Scores of saved predictions. A label is a pair of abbreviation and sense; no answer is a wrong answer."""

from collections.abc import Sequence

import numpy as np

from bench.harness.results import Prediction


def score(predictions: Sequence[Prediction]) -> dict[str, float]:
    """Accuracy as Skreta et al. average it, and precision, recall and F1 as Cevik et al. do.

    Macro accuracy is the mean over abbreviations. Macro precision, recall and F1 are means over the
    labels that have a gold mention, so every model on a dataset is averaged over the same labels.
    """
    labels: dict[tuple[str, str | None], int] = {}
    gold = np.array([labels.setdefault((p.abbreviation, p.gold), len(labels)) for p in predictions])
    predicted = np.array([labels.get((p.abbreviation, p.predicted), -1) for p in predictions])
    abbreviation = np.unique([p.abbreviation for p in predictions], return_inverse=True)[1]
    correct = gold == predicted

    hits, support = np.bincount(gold, correct), np.bincount(gold)
    claimed = np.bincount(predicted[predicted >= 0], minlength=len(labels))
    per_label = {
        "precision": hits / np.maximum(claimed, 1),
        "recall": hits / support,
        "f1": 2 * hits / (claimed + support),
    }
    return {
        "micro_accuracy": float(correct.mean()),
        "macro_accuracy": float((np.bincount(abbreviation, correct) / np.bincount(abbreviation)).mean()),
        **{f"macro_{name}": float(values.mean()) for name, values in per_label.items()},
        **{
            f"weighted_{name}": float(np.average(values, weights=support))
            for name, values in per_label.items()
        },
    }


def score_parts(predictions: Sequence[Prediction]) -> dict[str, dict[str, float]]:
    parts: dict[str, list[Prediction]] = {}
    for prediction in predictions:
        if prediction.part:
            parts.setdefault(prediction.part, []).append(prediction)
    return {part: score(parts[part]) for part in sorted(parts)}
