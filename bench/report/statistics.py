"""The Bayesian bootstrap over groups of documents, Wilcoxon's test and Holm's correction."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from bench.harness.results import Prediction
from bench.ragged import Ints
from bench.report.metrics import NO_LABEL, Outcomes, Tally, Values

RESAMPLES = 999
LEVEL = 0.05
_WEIGHTS_AT_ONCE = 4_000_000


def group_numbers(predictions: Sequence[Prediction]) -> Ints:
    numbers = {group: number for number, group in enumerate(sorted({p.group for p in predictions}))}
    return np.array([numbers[prediction.group] for prediction in predictions])


def bootstrap(runs: Sequence[Outcomes], groups: Ints, seed: int = 0) -> list[dict[str, Values]]:
    """Each run's metrics under each resample. The runs are of the same mentions, and get the same weights.

    A resample gives every group an exponential weight. Unlike a draw with replacement, it loses no label.
    """
    n_groups, random = groups.max() + 1, np.random.default_rng(seed)
    counts = [_counts_by_group(run, groups) for run in runs]
    tallies: list[list[Values]] = [[] for _ in runs]
    step = max(_WEIGHTS_AT_ONCE // n_groups, 1)
    for start in range(0, RESAMPLES, step):
        shape = (n_groups, min(step, RESAMPLES - start))
        weights = random.standard_exponential(shape, dtype=np.float32) + np.finfo(np.float32).eps
        for blocks, matrix in zip(tallies, counts, strict=True):
            blocks.append(matrix @ weights)
    return [
        run.scores(Tally(*np.split(np.hstack(blocks).astype(float), 3)), run.tally())
        for run, blocks in zip(runs, tallies, strict=True)
    ]


def _counts_by_group(run: Outcomes, groups: Ints) -> csr_array:
    cells = run.cells()
    kind, mention = np.nonzero(cells != NO_LABEL)
    places = (kind * len(run.labels) + cells[kind, mention], groups[mention])
    return csr_array((np.ones(len(kind), dtype=np.float32), places), (3 * len(run.labels), groups.max() + 1))


def interval(value: float, resampled: Values) -> tuple[float, float]:
    """Percentiles about the observed score. Reweighting alone raises precision, so the mean is taken out."""
    low, high = np.clip(value + np.quantile(resampled - resampled.mean(), [LEVEL / 2, 1 - LEVEL / 2]), 0, 1)
    return float(low), float(high)


class PairedTest(NamedTuple):
    low: float
    high: float
    p_value: float


def paired_test(difference: float, resampled: Values) -> PairedTest:
    """Two-sided: how often a resample strays from the mean by as much as the models differ."""
    strays = np.abs(resampled - resampled.mean())
    reach = float(np.quantile(strays, 1 - LEVEL))
    p_value = (np.count_nonzero(strays >= abs(difference) - 1e-9) + 1) / (len(strays) + 1)
    return PairedTest(difference - reach, difference + reach, float(p_value))


def wilcoxon_p_value(first: Values, second: Values) -> float:
    """One-sided, that the first's accuracies by abbreviation are the higher (Skreta et al.)."""
    from scipy.stats import wilcoxon

    differences = (first - second).round(9)
    return (
        float(wilcoxon(differences[differences != 0], alternative="greater").pvalue)
        if differences.any()
        else 1.0
    )


def holm(p_values: Mapping[str, float]) -> dict[str, float]:
    adjusted, highest = {}, 0.0
    for rank, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        adjusted[name] = highest = max(highest, min((len(p_values) - rank) * p_values[name], 1))
    return adjusted
