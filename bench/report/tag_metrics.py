"""Scores of a tagger over every word, as Cevik et al. take them, and over spans."""

from collections.abc import Sequence

import numpy as np

from bench.harness.results import TaggedDocument
from bench.records import Label
from bench.report.metrics import Outcomes, Tally, label_scores, means


def score_tags(documents: Sequence[TaggedDocument]) -> dict[str, dict[str, float]]:
    """`NA_word` counts in the macro means and not in the weighted ones."""
    golds, guesses = ([*(tag[side] for d in documents for tag in d.tags), None] for side in (1, 2))
    agreed = sum(document.n_words - len(document.tags) for document in documents)
    outcomes = Outcomes(golds, guesses)  # type: ignore[arg-type]
    tally = outcomes.tally([*[1] * (len(golds) - 1), agreed])
    seen, is_sense = tally.support > 0, np.array([label is not None for label in outcomes.labels])
    per_label = label_scores(Tally(*(counts[seen] for counts in tally)))
    token = means(per_label, np.ones(seen.sum()), (tally.support * is_sense)[seen])
    return {"token": {name: float(value) for name, value in token.items()}, "span": _span_scores(documents)}


def _span_scores(documents: Sequence[TaggedDocument]) -> dict[str, float]:
    """A span is a run of words with one label. seqeval gets each run of agreed `NA_word`s as a single O."""
    from seqeval.metrics.sequence_labeling import precision_recall_fscore_support

    numbers: dict[Label, int] = {}

    def tag(label: Label | None) -> str:
        return f"I-{numbers.setdefault(label, len(numbers))}" if label else "O"

    pairs = []
    for document in documents:
        following = None
        for place, gold, guess in document.tags:
            pairs += [("O", "O")] * (place != following) + [(tag(gold), tag(guess))]
            following = place + 1
    golds, guesses = map(list, zip(*pairs, strict=True))
    scores = precision_recall_fscore_support([golds], [guesses], average="micro", zero_division=0)
    return dict(zip(("precision", "recall", "f1"), map(float, scores[:3]), strict=True))
