from bench.data.sources import CorpusSource, OntologySource, resolve
from bench.harness.benchmark import Benchmark
from bench.stopwatch import Stopwatch
from bench.supervision.knowledge import Knowledge


def load(dataset):
    return Benchmark.load(resolve(dataset, "dataset"), None)


def knowledge_for(data, settings, corpus="multiclinsum"):
    sources = [CorpusSource(corpus)], [OntologySource("mesh", all_terms=False)]
    return Knowledge(data.inventory, *sources, settings, data.withheld, Stopwatch())
