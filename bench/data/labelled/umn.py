"""CASI's file with Cevik et al.'s filters, under their name for it."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from bench.data.inventories.senses import make_sense
from bench.data.labelled import casi
from bench.data.labelled.filters import keep_early_mentions, keep_most_frequent, label_counts, thin
from bench.data.words import whole_word
from bench.records import Dataset, Document, Label

MIN_ROWS = 5


def read(path: Path, abbreviations: int | None = None, labels: int | None = None) -> Dataset:
    funnel, partial = casi.labelled_rows(path)
    counts = label_counts(funnel.rows)
    funnel.keep_mentions(
        f"labels of {MIN_ROWS} rows or more",
        f"of labels with under {MIN_ROWS} rows",
        lambda mention: counts[mention.label] >= MIN_ROWS,
    )
    if abbreviations and labels:
        keep_most_frequent(funnel, _uses(funnel.rows), abbreviations, labels)
    keep_early_mentions(funnel)
    if abbreviations:
        thin(funnel)
    inventory = casi.senses_of(funnel.rows)
    for short, senses in inventory.items():
        # "atrioventricular:AV" is AV, misspelled.
        inventory[short] = tuple(
            replace(make_sense(short, sense.name.partition(":")[0]), name=sense.name)
            if ":" in sense.name
            else sense
            for sense in senses
        )
    return funnel.dataset(inventory, partial)


def _uses(rows: list[Document]) -> Counter[Label]:
    """Every abbreviation has 500 rows, so frequency counts its repeats within a row, as the paper does."""
    uses: Counter[Label] = Counter()
    for row in rows:
        (mention,) = row.mentions
        uses[mention.label] += len(whole_word(mention.abbreviation).findall(row.text)) or 1
    return uses
