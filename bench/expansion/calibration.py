"""Temperature scaling (Guo et al. 2017), and the expected calibration error."""

import math
from collections.abc import Sequence

import numpy as np

from bench.adapters.base import Probabilities

_FLOOR = 1e-8
_TEMPERATURES = np.geomspace(0.05, 20, 61)
_BINS = 10


def tempered(answer: Probabilities, temperature: float) -> Probabilities:
    best = max(answer.values(), default=1)
    weights = {name: (max(chance, _FLOOR) / best) ** (1 / temperature) for name, chance in answer.items()}
    total = sum(weights.values())
    return {name: weight / total for name, weight in weights.items()}


def best_temperature(answers: Sequence[Probabilities], senses: Sequence[str]) -> float:
    """By log loss. As in Platt scaling, soft targets keep a finite sample from giving certainty."""
    rows = [(a, sense) for a, sense in zip(answers, senses, strict=True) if sense in a and len(a) > 1]
    doubt = 1 / (len(rows) + 2)

    def loss(temperature: float) -> float:
        return -sum(
            math.log(chance) * (1 - doubt if name == sense else doubt / (len(answer) - 1))
            for answer, sense in rows
            for name, chance in tempered(answer, temperature).items()
        )

    return float(min(_TEMPERATURES, key=loss)) if rows else 1.0


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The gap between confidence and accuracy in ten equal bins, each weighted by its share."""
    bins = np.minimum(np.multiply(confidences, _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, np.subtract(confidences, right))).sum() / len(bins))
