"""ADAM's 5,886 abbreviations over MultiClinSum, and the 1,116 of the paper's largest experiment."""

import sys
from dataclasses import replace

import pytest

import bench
from bench.data.sources import CorpusSource, load_inventory
from bench.settings import Settings
from bench.supervision import substituted
from bench.supervision.resources import Resources
from bench.supervision.samplers import draw
from benchmarks.processes import run_python
from benchmarks.runs import knowledge_for, load

pytestmark = pytest.mark.benchmark(group="large inventory")


def sample_every_abbreviation():
    """Draw each abbreviation's Relatives rows, and substitute their contexts."""
    data = replace(load("mtsamples"), inventory=load_inventory("adam"))
    resources, n_rows = Resources(knowledge_for(data, Settings()), [], "distant", 0, None), 0
    for abbreviation in data.inventory:
        pool = resources.pool(abbreviation, "relatives", validation=True)
        n_rows += len(pool.contexts(40).take(draw(pool.layout, "relatives", 1, 600, 0)))
    print(f"{len(data.inventory):,} abbreviations, {n_rows:,} rows", file=sys.stderr)


def test_sampling(benchmark, report):
    assert knowledge_for(load("mtsamples"), Settings()).vectors
    report(peak_megabytes=benchmark.pedantic(run_python, ["-m", "benchmarks.test_large_inventory"]))


def train_on_1116(results):
    """A fifth of the corpus gives only 1,028 of them two senses, so a third is held out."""

    @bench.register_dataset("adam_1116")
    def read(_):
        dataset = substituted.build([CorpusSource("multiclinsum")], load_inventory("adam"), share=1 / 3)
        kept = set(sorted({note.mentions[0].abbreviation for note in dataset.documents})[:1116])
        pairs = zip(dataset.documents, dataset.originals, strict=True)
        documents, originals = zip(
            *(pair for pair in pairs if pair[0].mentions[0].abbreviation in kept), strict=True
        )
        return replace(dataset, documents=list(documents), originals=list(originals))

    settings = {"min_temperature": 1, "max_temperature": 1, "vector_epochs": 1}
    result = bench.run("cnn_relatives", "adam_1116", settings=settings, results=results)
    assert len(result.folds[0]["abbreviations"]) == 1116
    print(f"{result.n_mentions:,} mentions, {result.metrics['macro_accuracy']:.1%}", file=sys.stderr)


def test_training(benchmark, report, tmp_path):
    """It includes building the test set, and one epoch of fastText."""
    report(peak_megabytes=benchmark.pedantic(run_python, ["-m", "benchmarks.test_large_inventory", tmp_path]))


if __name__ == "__main__":
    train_on_1116(*sys.argv[1:]) if sys.argv[1:] else sample_every_abbreviation()
