"""Scores of a tagger over every word, as Cevik et al. take them, and over spans."""

from collections import Counter
from collections.abc import Sequence

from bench.harness.results import TaggedDocument
from bench.records import Label
from bench.report.metrics import Confusions, label_scores


def score_tags(documents: Sequence[TaggedDocument]) -> dict[str, dict[str, float]]:
    """`NA_word` counts in the macro means and not in the weighted ones."""
    confusions: Confusions = Counter((gold, guess) for d in documents for _, gold, guess in d.tags)
    confusions[None, None] = sum(document.n_words - len(document.tags) for document in documents)
    return {"token": label_scores(+confusions), "span": _span_scores(documents)}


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
