"""A note mostly uses an abbreviation in one sense, so its other uses are evidence too."""

from collections.abc import Iterator

import numpy as np

from bench.ragged import Floats, Ints
from bench.records import Document

Use = tuple[int, int, str]
"""A span and its abbreviation."""

# How often a use has a sense of its own, and how much less a lone context is trusted when it disagrees.
_INDEPENDENT, _CAUTION = 0.1, 1.5


def with_further_uses(document: Document, marked: list[Use]) -> list[Use]:
    """Those, and the text's other uses of their abbreviations, in order and not overlapping."""
    starts = {use[0] for use in marked}
    further = (use for use in _whole_words(document, {use[2] for use in marked}) if use[0] not in starts)
    uses = [(0, 0, ""), *sorted([*marked, *further]), (len(document.text), 0, "")]
    return [
        use
        for before, use, after in zip(uses, uses[1:], uses[2:], strict=False)
        if use[0] in starts or (before[1] <= use[0] and use[1] <= after[0])
    ]


def _whole_words(document: Document, shorts: set[str]) -> Iterator[Use]:
    text = document.text
    for short in shorts:
        start = text.find(short)
        while start >= 0:
            end = start + len(short)
            if not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum():
                yield start, end, short
            start = text.find(short, end)


def agreed(logits: Floats, notes: Ints) -> Floats:
    """Probabilities for one abbreviation's uses. One whose context contradicts the others' keeps its own."""
    _, note, counts = np.unique(notes, return_inverse=True, return_counts=True)
    if len(counts) == len(notes):
        return probabilities(logits)
    totals = np.zeros((len(counts), logits.shape[1]), dtype=np.float32)
    np.add.at(totals, note, logits)
    # Contexts in one note overlap, so n of them count as the root of n.
    worth = np.sqrt(counts[note, None] - 1, dtype=np.float32)
    others = (totals[note] - logits) / np.maximum(worth, 1)
    together = probabilities((logits + others) / np.sqrt(1 + worth))
    overlap = (probabilities(logits / _CAUTION) * probabilities(others / _CAUTION)).sum(axis=1, keepdims=True)
    apart = _INDEPENDENT / (_INDEPENDENT + (1 - _INDEPENDENT) * logits.shape[1] * overlap)
    return (1 - apart) * together + apart * probabilities(logits)  # type: ignore[no-any-return]


def probabilities(logits: Floats) -> Floats:
    """Importing scipy's softmax would take longer than expanding a note."""
    chances = np.exp(logits - logits.max(axis=1, keepdims=True))
    return chances / chances.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]
