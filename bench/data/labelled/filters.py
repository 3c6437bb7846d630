"""Filters that choose a dataset's rows (Cevik et al., section 3.2), and the record of what each dropped."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from bench.data.content_words import content_words
from bench.digests import stable_hash
from bench.records import Dataset, Document, Inventory, Label, Mention, Size, mentions_of

LAST_WORD = 110
ROWS_TO_SPARE = 500


class Funnel:
    """Rows on their way through filters."""

    def __init__(self, step: str, rows: list[Document], counts: Mapping[str, int]) -> None:
        self.rows = rows
        self.counts = Counter(counts)
        self.steps = {step: Size.of(rows)}

    def keep(self, step: str, dropped: str, rows: Iterable[Document]) -> None:
        """`step` names what is left, and `dropped` what is not, after the word "rows" or "mentions"."""
        before, self.rows = Size.of(self.rows), list(rows)
        self.steps[step] = after = Size.of(self.rows)
        self.counts[f"rows {dropped}"] += before.rows - after.rows
        if before.mentions > before.rows:
            self.counts[f"mentions {dropped}"] += before.mentions - after.mentions

    def keep_mentions(self, step: str, dropped: str, wanted: Callable[[Mention], bool]) -> None:
        rows = (replace(row, mentions=tuple(filter(wanted, row.mentions))) for row in self.rows)
        self.keep(step, dropped, (row for row in rows if row.mentions))

    def dataset(self, inventory: Inventory | None, partial: bool) -> Dataset:
        return Dataset(self.rows, inventory, partial, dict(+self.counts), steps=self.steps)


def label_counts(rows: Iterable[Document]) -> Counter[Label]:
    return Counter(mention.label for _, mention in mentions_of(rows))


def keep_most_frequent(funnel: Funnel, uses: Counter[Label], abbreviations: int, labels: int) -> None:
    """A tie goes to the abbreviation with more labels, and then by name."""
    totals: Counter[str] = Counter()
    for (abbreviation, _), count in uses.items():
        totals[abbreviation] += count
    n_labels = Counter(abbreviation for abbreviation, _ in uses)
    top = set(sorted(totals, key=lambda short: (-totals[short], -n_labels[short], short))[:abbreviations])
    ranked = sorted((label for label in uses if label[0] in top), key=lambda label: (-uses[label], label))
    kept = set(ranked[:labels])
    funnel.keep_mentions(
        f"top {abbreviations} abbreviations, {labels:,} labels",
        "outside the most frequent labels",
        lambda mention: mention.label in kept,
    )


def keep_early_mentions(funnel: Funnel) -> None:
    """Words are counted from 0, without stop words and punctuation."""
    funnel.keep(
        f"no mention past word {LAST_WORD}",
        f"in texts with a mention past word {LAST_WORD}",
        (row for row in funnel.rows if len(content_words(row.text[: row.mentions[-1].start])) <= LAST_WORD),
    )


def thin(funnel: Funnel) -> None:
    """Drop a row while each of its labels has 500 other rows left, in an order set by a hash."""
    labels = {row.id: {mention.label for mention in row.mentions} for row in funnel.rows}
    left = Counter(label for its_labels in labels.values() for label in its_labels)
    dropped = set()
    for id_ in sorted(labels, key=stable_hash):
        if all(left[label] > ROWS_TO_SPARE for label in labels[id_]):
            left.subtract(labels[id_])
            dropped.add(id_)
    funnel.keep(
        "thinned",
        f"whose labels have {ROWS_TO_SPARE} other rows",
        (row for row in funnel.rows if row.id not in dropped),
    )
