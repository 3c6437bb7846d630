"""999 resamples of 35,000 mentions, each in a document of its own, against scikit-learn in a loop."""

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from bench.report.metrics import Outcomes
from bench.report.statistics import RESAMPLES, bootstrap

pytestmark = pytest.mark.benchmark(group="bootstrap")
MENTIONS, LABELS = 35_000, 288

random = np.random.default_rng(0)
GOLD = (LABELS * random.random(MENTIONS) ** 2).astype(int)
SAID = np.where(random.random(MENTIONS) < 0.9, GOLD, GOLD ^ 1)


def test_bootstrap(benchmark):
    golds, choices = ([(str(n // 4), str(n)) for n in side] for side in (GOLD, SAID))
    benchmark.pedantic(lambda: bootstrap([Outcomes(golds, choices)], np.arange(MENTIONS)), rounds=3)


def test_scikit_learn(benchmark):
    """It gets whole numbers for labels, and leaves out the two means over abbreviations."""

    def loop():
        for _ in range(RESAMPLES):
            weights = random.standard_exponential(MENTIONS)
            accuracy_score(GOLD, SAID, sample_weight=weights)
            for average in ("macro", "weighted"):
                precision_recall_fscore_support(
                    GOLD, SAID, average=average, sample_weight=weights, zero_division=0
                )

    benchmark.pedantic(loop)
