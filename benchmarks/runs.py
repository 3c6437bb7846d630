from dataclasses import replace

from bench.data.sources import CorpusSource, OntologySource
from bench.harness.benchmark import Benchmark
from bench.harness.materials import Materials
from bench.stopwatch import Stopwatch
from bench.supervision.knowledge import Knowledge


def load(dataset):
    return Benchmark.load(Materials.of(dataset))


def knowledge_for(data, settings, corpus="multiclinsum"):
    sources = [CorpusSource(corpus)], [OntologySource("mesh", all_terms=False)]
    return Knowledge(data.inventory, *sources, settings, data.withheld, Stopwatch())


def with_every(nth, data):
    """Only every nth abbreviation, in alphabetical order."""
    inventory = dict(list(data.inventory.items())[::nth])
    documents = [
        replace(document, mentions=mentions)
        for document in data.documents
        if (mentions := tuple(m for m in document.mentions if m.abbreviation in inventory))
    ]
    return replace(data, inventory=inventory, documents=documents)
