"""The plots with which Cevik et al. describe a dataset: their figures 1 to 3, or 4 to 6."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bench.data.content_words import content_words, stop_words
from bench.data.words import DEIDENTIFIED, WORD_ID, Vocabulary
from bench.digests import scramble
from bench.harness.benchmark import Benchmark
from bench.ragged import bounds_of, owners, run_starts
from bench.report.plotting import save_figures, shortened, style

TOP = 20
MIN_GROUPS = 3
"""A phrase in fewer groups of documents could be a patient's name, and is not shown."""

Bars = list[tuple[str, int]]


def draw(benchmark: Benchmark, senses: dict[str, dict[str, int]], folder: Path) -> list[Path]:
    with style():
        figures = {
            "lengths": _lengths(benchmark),
            "ambiguity": _ambiguity(senses),
            "ngrams": _ngrams(benchmark),
        }
        return save_figures(figures, folder)


def _panels() -> tuple[Figure, Axes, Axes]:
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    left, right = figure.subplots(1, 2)
    return figure, left, right


def _lengths(benchmark: Benchmark) -> Figure:
    figure, left, right = _panels()
    texts = [document.text for document in benchmark.documents]
    lengths = {
        "all words": [len(text.split()) for text in texts],
        "without stop words": [len(content_words(text)) for text in texts],
    }
    longest = max(lengths["all words"])
    width = longest // 50 + 1
    for name, counts in lengths.items():
        left.hist(
            counts,
            range(0, longest + 2 * width, width),
            alpha=0.6,
            label=f"{name}: mean {np.mean(counts):.0f}",
        )
    left.set(title="Words in a document", xlabel="words", ylabel="documents")
    left.legend(frameon=False)
    mentions = [len(document.mentions) for document in benchmark.documents]
    right.bar(*np.unique(mentions, return_counts=True))
    right.set(title=f"Labelled mentions in a document: mean {np.mean(mentions):.1f}", xlabel="mentions")
    right.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure


def _ambiguity(senses: dict[str, dict[str, int]]) -> Figure:
    figure, left, right = _panels()
    n_labels = {short: sum(map(bool, counts.values())) for short, counts in senses.items()}
    top = sorted(n_labels, key=lambda short: -n_labels[short])[:TOP]
    _bars(left, "Most ambiguous abbreviations", "senses with a mention", [(s, n_labels[s]) for s in top])
    commonest = {short: max(senses[short], key=senses[short].__getitem__) for short in top}
    bars = [(f"{short}: {name}", senses[short][name]) for short, name in commonest.items()]
    _bars(right, "Their commonest senses", "mentions", bars)
    return figure


def _ngrams(benchmark: Benchmark) -> Figure:
    figure, left, right = _panels()
    bigrams, trigrams = commonest_ngrams(
        [document.text for document in benchmark.documents], benchmark.groups
    )
    _bars(left, "Commonest bigrams", "occurrences", bigrams)
    _bars(right, "Commonest trigrams", "occurrences", trigrams)
    return figure


def commonest_ngrams(texts: Sequence[str], groups: Sequence[int]) -> tuple[Bars, Bars]:
    """Bigrams and trigrams once stop words are gone, less those with a digit or a de-identification tag."""
    vocabulary = Vocabulary()
    encoded = [vocabulary.encode(text) & WORD_ID for text in texts]
    ids, document = np.concatenate(encoded), owners(bounds_of(list(map(len, encoded))))
    is_content = np.array([word not in stop_words() for word in vocabulary.words], dtype=bool)[ids]
    ids, document = ids[is_content], document[is_content]
    shown = np.array([word.isalpha() and word != DEIDENTIFIED for word in vocabulary.words], dtype=bool)[ids]

    def commonest(length: int) -> Bars:
        starts = np.flatnonzero(document[: 1 - length] == document[length - 1 :])
        starts = starts[np.logical_and.reduce([shown[starts + offset] for offset in range(length)])]
        hashes = np.zeros(len(starts), dtype=np.uint64)
        for offset in range(length):
            hashes = scramble(hashes + ids[starts + offset] + np.uint64(1))
        _, first, gram, counts = np.unique(hashes, return_index=True, return_inverse=True, return_counts=True)
        pairs = np.sort(gram * len(texts) + np.asarray(groups)[document[starts]])
        counts[np.bincount(pairs[run_starts(pairs)] // len(texts), minlength=len(counts)) < MIN_GROUPS] = 0
        return [
            (" ".join(vocabulary.words[id_] for id_ in ids[starts[first[top]] :][:length]), int(counts[top]))
            for top in np.argsort(-counts, kind="stable")[:TOP]
            if counts[top]
        ]

    return commonest(2), commonest(3)


def _bars(axes: Axes, title: str, unit: str, bars: Bars) -> None:
    names = [shortened(name) for name, _ in bars]
    axes.barh(range(len(bars)), [count for _, count in bars], tick_label=names)
    axes.set(title=title, xlabel=unit, ylim=(max(len(bars), TOP // 2) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
