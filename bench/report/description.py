"""`bench describe`: what a dataset holds, in counts."""

from collections import Counter
from pathlib import Path

from pydantic import BaseModel

from bench.data.labelled.filters import label_counts
from bench.data.sources import Names
from bench.harness.benchmark import Benchmark
from bench.harness.materials import Materials
from bench.records import Size, mentions_of
from bench.supervision.corpus import Corpus
from bench.supervision.scan import Scan
from bench.supervision.store import store_of


class Description(BaseModel):
    dataset: str
    partial: bool
    steps: dict[str, Size]
    """What was left after each filter. The last is what is scored."""
    published_counts: dict[str, dict[str, int]]
    counts: dict[str, int]
    senses: dict[str, dict[str, int]]
    """For each abbreviation, the mentions of each candidate or labelled sense."""
    majority_micro: float
    majority_macro: float
    """Accuracy of each abbreviation's commonest sense here, which no model is told."""
    repeated_mentions: int
    conflicting_mentions: int
    groups: int
    largest_group: int
    single_group_senses: list[tuple[str, str]]
    """Those that the supervised track never trains on when it tests them."""
    unspelled_senses: list[tuple[str, str]] | None
    """Those with no rows of their own on the distant track, if the corpus was searched."""
    plots: list[Path]


def describe(
    dataset: str | Path,
    *,
    data: str | Path | None = None,
    inventory: str | Path | None = None,
    corpus: Names | None = None,
    search_corpus: bool = True,
    plots: str | Path | None = None,
) -> Description:
    """The arguments are the options of `bench describe`."""
    materials = Materials.of(dataset, data, inventory, corpus)
    benchmark, card = Benchmark.load(materials), materials.dataset.card
    senses = _sense_counts(benchmark)
    commonest = [(max(counts.values()), sum(counts.values())) for counts in senses.values()]
    copies: dict[tuple[str, int, int], list[str | None]] = {}
    for document, mention in mentions_of(benchmark.documents):
        copies.setdefault((document.text, mention.start, mention.end), []).append(mention.sense)
    group_sizes = Counter(benchmark.groups)
    drawn = []
    if plots:
        from bench.report.dataset_plots import draw

        drawn = draw(benchmark, senses, Path(plots).expanduser())
    return Description(
        dataset=card.name,
        partial=benchmark.partial,
        steps=benchmark.steps | {"scored": Size.of(benchmark.documents)},
        published_counts=card.published_counts,
        counts=benchmark.counts,
        senses=senses,
        majority_micro=sum(most for most, _ in commonest) / sum(total for _, total in commonest),
        majority_macro=sum(most / total for most, total in commonest) / len(commonest),
        repeated_mentions=sum(len(same) - 1 for same in copies.values()),
        conflicting_mentions=sum(len(same) for same in copies.values() if len(set(same)) > 1),
        groups=len(group_sizes),
        largest_group=max(group_sizes.values()),
        single_group_senses=_in_one_group(benchmark),
        unspelled_senses=_unspelled(benchmark, materials) if search_corpus else None,
        plots=drawn,
    )


def _sense_counts(benchmark: Benchmark) -> dict[str, dict[str, int]]:
    senses = {short: {sense.name: 0 for sense in listed} for short, listed in benchmark.inventory.items()}
    for (short, name), count in label_counts(benchmark.documents).items():
        senses.setdefault(short, {})[name] = count
    return dict(sorted(senses.items()))


def _in_one_group(benchmark: Benchmark) -> list[tuple[str, str]]:
    groups: dict[tuple[str, str], set[int]] = {}
    for document, group in zip(benchmark.documents, benchmark.groups, strict=True):
        for mention in document.mentions:
            groups.setdefault(mention.label, set()).add(group)
    return sorted(label for label, found in groups.items() if len(found) == 1)


def _unspelled(benchmark: Benchmark, materials: Materials) -> list[tuple[str, str]]:
    candidates = [(short, sense) for short, senses in benchmark.inventory.items() for sense in senses]
    corpus = Corpus.without(benchmark.withheld, store_of(materials.corpora))
    found = Scan(corpus, (s for _, sense in candidates for s in sense.spellings), longest_only=False).counts
    return [(short, sense.name) for short, sense in candidates if found.keys().isdisjoint(sense.spellings)]
