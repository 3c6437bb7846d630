"""ADAM's 5,886 abbreviations over MultiClinSum, and the 1,116 of the paper's largest experiment."""

import sys
from dataclasses import replace

import pytest

from bench.data.inventories.files import write_inventory
from bench.data.sources import load_inventory
from bench.harness.benchmark import Benchmark
from bench.harness.materials import Materials
from bench.settings import Settings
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


def test_training(benchmark, report, tmp_path):
    """The test set is built from a fifth of the corpus. The time includes that, and one epoch of fastText."""
    testable = Benchmark.load(Materials.of("corpus_rs", inventory="adam")).inventory
    write_inventory(dict(list(testable.items())[:1116]), tmp_path / "inventory.tsv")
    command = ["-m", "bench", "run", "--model", "cnn_relatives", "--dataset", "corpus_rs"]
    command += ["--inventory", tmp_path / "inventory.tsv", "--results", tmp_path]
    command += ["--set=min_temperature=1", "--set=max_temperature=1", "--set=vector_epochs=1"]
    report(peak_megabytes=benchmark.pedantic(run_python, command), testable_abbreviations=len(testable))


if __name__ == "__main__":
    sample_every_abbreviation()
