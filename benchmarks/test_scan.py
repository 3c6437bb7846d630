"""Time and memory of the scan as the corpus grows tenfold, twice.

From a tenth of MultiClinSum to all of it, the vocabulary grows as real text's does. The last step repeats
the corpus ten times.
"""

import json
import sys

import pytest

from bench.data.sources import CorpusSource
from bench.settings import Settings
from benchmarks.processes import run_python
from benchmarks.runs import knowledge_for, load


def scan(corpus):
    """Read, remove test documents, and find every spelling and ontology term."""
    knowledge = knowledge_for(load("mtsamples"), Settings(), corpus)
    assert knowledge.term_scan.counts
    assert sum(len(knowledge.spelled_out(sense)) for sense in knowledge.senses)


@pytest.mark.benchmark(group="scan")
@pytest.mark.parametrize("size", [0.1, 1, 10])
def test_scan(benchmark, report, tmp_path, size):
    texts = [document.text for document in CorpusSource("multiclinsum").documents()]
    with (tmp_path / "corpus.jsonl").open("w") as file:
        for number in range(int(size * len(texts))):
            file.write(json.dumps({"text": f"Report {number}. {texts[number % len(texts)]}"}) + "\n")
    command = ["-m", "benchmarks.test_scan", tmp_path / "corpus.jsonl"]
    report(peak_megabytes=benchmark.pedantic(run_python, command, {"BENCH_CACHE": str(tmp_path / "cache")}))


if __name__ == "__main__":
    scan(sys.argv[1])
