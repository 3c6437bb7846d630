"""Cross-validation folds that keep a patient's documents and near-copies together."""

from collections import Counter
from collections.abc import Sequence

from bench.digests import stable_hash
from bench.errors import UserError
from bench.records import Document

N_FOLDS = 3


def assign_folds(documents: Sequence[Document], groups: Sequence[int], n_folds: int = N_FOLDS) -> list[int]:
    """The fold of each document. It depends on the data alone, so every model and seed has the same folds.

    Groups are dealt out largest first, each to the fold that is shortest of its senses.
    """
    labels: dict[int, Counter[tuple[str, str | None]]] = {}
    order: dict[int, int] = {}
    for document, group in zip(documents, groups, strict=True):
        labels.setdefault(group, Counter()).update((m.abbreviation, m.sense) for m in document.mentions)
        order[group] = order.get(group, 0) + stable_hash(document.id, document.text)
    if len(labels) < n_folds:
        raise UserError(
            f"The supervised track needs {n_folds} notes that are neither near-copies nor of one patient, "
            f"and this dataset has {len(labels)}. Add notes, or use --track distant."
        )
    totals: Counter[tuple[str, str | None]] = Counter()
    for counts in labels.values():
        totals.update(counts)

    filled: list[Counter[tuple[str, str | None]]] = [Counter() for _ in range(n_folds)]
    sizes = [0] * n_folds
    fold_of = {}
    for group in sorted(labels, key=lambda group: (-labels[group].total(), order[group])):
        crowding = [
            sum(count * fold[label] / totals[label] for label, count in labels[group].items())
            for fold in filled
        ]
        _, _, fold_of[group] = min(zip(crowding, sizes, range(n_folds), strict=True))
        filled[fold_of[group]].update(labels[group])
        sizes[fold_of[group]] += labels[group].total() or 1
    return [fold_of[group] for group in groups]
