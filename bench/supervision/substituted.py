"""A test set made by reverse substitution over a corpus's held-out patients (Skreta et al.'s RS sets)."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from bench.data.inventories.senses import ambiguous
from bench.data.labelled.casi import listed_senses
from bench.data.sources import CorpusSource
from bench.digests import scramble
from bench.errors import UserError
from bench.progress import tracked
from bench.ragged import Flags
from bench.records import Dataset, Document, Inventory, Sense, Size
from bench.supervision.corpus import Corpus
from bench.supervision.rows import CorpusRows
from bench.supervision.scan import Occurrences, Scan, pooled
from bench.supervision.store import TokenStore, store_of

ROWS_PER_SENSE = 200
"""The paper's fifth of 1,000 rows."""
WORDS_A_SIDE = 60
_CALIBRATION_SHARE, _CALIBRATION_NOTES, _CALIBRATION_ROWS_PER_SENSE = 0.2, 1000, 20


def build(
    corpora: Sequence[CorpusSource], inventory: Inventory | None, share: float, whole_rows: int | None = None
) -> Dataset:
    """A passage for each mention, of the abbreviations that the held-out notes give two senses or more."""
    store, listed = store_of(corpora), inventory or listed_senses()
    held_out, inventory = Corpus(store, _held_out(store, share)), ambiguous(listed)
    documents, originals = _passages(held_out, inventory, ROWS_PER_SENSE)
    n_kept = len({document.mentions[0].abbreviation for document in documents})
    if not documents:
        raise UserError(
            f"The {len(held_out):,} held-out notes spell out two senses of none of the {len(listed):,} "
            "abbreviations. Give more notes, or an --inventory that suits them."
        )
    n_rows = len(store) + sum(store.skipped.values())
    counts = {
        "notes read": len(store),
        **store.skipped,
        "notes held out": len(held_out),
        "abbreviations with under two senses in them": len(listed) - n_kept,
    }
    partial = whole_rows not in (None, n_rows)
    return Dataset(documents, inventory, partial, counts, originals, {"substituted": Size.of(documents)})


def calibration_set(
    corpora: Sequence[CorpusSource], inventory: Inventory
) -> tuple[list[Document], list[Document]]:
    """Passages from a share of the corpus, and the notes to keep out of training."""
    store = store_of(corpora)
    held_out = Corpus(store, _held_out(store, min(_CALIBRATION_SHARE, _CALIBRATION_NOTES / len(store))))
    return _passages(held_out, inventory, _CALIBRATION_ROWS_PER_SENSE)[0], list(held_out)


def _passages(held_out: Corpus, inventory: Inventory, limit: int) -> tuple[list[Document], list[Document]]:
    """Up to `limit` for each sense, and each as it was before substitution."""
    scan = Scan(held_out, (s for sense in chain(*inventory.values()) for s in sense.spellings), False)
    found = scan.occurrences(scan.counts, limit)
    documents: list[Document] = []
    originals = []
    for abbreviation, senses in tracked(inventory.items(), "Substituting", len(inventory)):
        rows = {sense.name: _rows(held_out, found, abbreviation, sense, senses, limit) for sense in senses}
        if sum(map(bool, rows.values())) > 1:
            for name, its_rows in rows.items():
                for row in range(len(its_rows)):
                    passage, original = its_rows.passage(row, name, WORDS_A_SIDE)
                    # With no patient, the note keeps its passages in one fold.
                    patient = passage.patient or f"note {passage.id}"
                    documents.append(replace(passage, id=f"{passage.id}-{len(documents)}", patient=patient))
                    originals.append(Document("", original))
    return documents, originals


def _held_out(store: TokenStore, share: float) -> Flags:
    """That share of the patients, by a hash. A note with no patient counts as one."""
    owner = scramble(store.patients | store.text_hashes * (store.patients == 0))
    ranked = np.unique(owner)
    return owner <= ranked[math.ceil(share * len(ranked)) - 1]  # type: ignore[no-any-return]


def _rows(
    corpus: Corpus,
    found: dict[str, Occurrences],
    abbreviation: str,
    sense: Sense,
    senses: Sequence[Sense],
    limit: int,
) -> CorpusRows:
    """A spelling that two senses share could be either, so it makes no test row."""
    others = [spelling for other in senses if other is not sense for spelling in other.spellings]
    parts = [found[spelling] for spelling in sense.spellings if spelling in found and spelling not in others]
    rows = CorpusRows(corpus, pooled(parts, limit), sense.spellings, abbreviation)
    return rows.outside([*sense.spellings, *others])
