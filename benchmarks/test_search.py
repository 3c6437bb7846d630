"""The search and fit of `cnn_relatives_hp` against the plain procedure, in time and in accuracy."""

import numpy as np
import pytest

from bench.adapters.cnn.model import Cnn
from bench.adapters.cnn.settings import CnnSettings
from bench.harness.scoring import run_fold
from bench.registry import model_cards
from bench.report.metrics import score
from bench.supervision.resources import Resources
from benchmarks.plain import PlainCnn
from benchmarks.runs import knowledge_for, load, with_every

SEEDS = (0, 1, 2)
EVERY = 7


@pytest.fixture(scope="module")
def subset():
    return with_every(EVERY, load("casereports"))


@pytest.mark.benchmark(group="search and fit")
@pytest.mark.parametrize("procedure", ["default", "exact", "plain"])
def test_search(benchmark, report, subset, procedure, tmp_path_factory):
    settings = CnnSettings(
        **model_cards()["cnn_relatives_hp"].settings, exact=procedure != "default", device="cpu"
    )
    adapter = PlainCnn if procedure == "plain" else Cnn
    knowledge, (fold,) = knowledge_for(subset, settings), subset.folds("distant")
    seeds, accuracies = iter(SEEDS), []

    def prepare():
        """Vectors, scans and pre-training are built before the clock starts, for every procedure."""
        resources = Resources(knowledge, [], "distant", next(seeds), tmp_path_factory.mktemp("checkpoints"))
        model = adapter(settings)
        model.prepare(resources)
        model.problem(next(iter(subset.inventory)), resources)
        return (model, resources), {}

    def fit(model, resources):
        accuracies.append(100 * score(run_fold(model, subset, fold, resources).predictions)["macro_accuracy"])

    benchmark.pedantic(fit, setup=prepare, rounds=len(SEEDS))
    report(macro_accuracy=f"{np.mean(accuracies):.2f}", by_seed=np.round(accuracies, 2).tolist())
