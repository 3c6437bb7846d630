"""`hybrid`: shared word vectors, and for each abbreviation a regression with a class for "none"."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load_file, save_file

from bench.adapters.base import Model, Probabilities, load_senses, save_senses, sense_names
from bench.adapters.hybrid.agreement import agreed, further_uses, probabilities
from bench.adapters.hybrid.reading import Reader
from bench.adapters.hybrid.settings import HybridSettings
from bench.ragged import Floats, run_starts
from bench.records import Document

if TYPE_CHECKING:
    from bench.supervision.resources import Resources

_CERTAINTY_OF_A_LONE_SENSE = 0.99
_ROWS_TO_DOUBT = 10
_USES_AT_ONCE = 20_000

_Use = tuple[int, int, str]


class Hybrid(Model):
    settings_class = HybridSettings
    settings: HybridSettings
    calibrated = True

    def fit(self, labelled: Sequence[Document], resources: "Resources") -> None:
        from threadpoolctl import threadpool_limits

        from bench.adapters.hybrid.evidence import Collector
        from bench.adapters.hybrid.training import Trainer
        from bench.adapters.hybrid.unlisted import UNLIKELY, log_odds_of_none
        from bench.progress import tracked

        self.senses = sense_names(resources.inventory)
        odds = log_odds_of_none(resources.inventory, resources.knowledge.casing.ordinary)
        self.weights: dict[str, Floats] = {}
        # So that the number of cores cannot change a prediction.
        with threadpool_limits(1):
            collector = Collector(list(odds), labelled, resources, self.settings)
            self.reader = collector.reader
            trainer = Trainer(self.reader, self.reader.features(collector.background), self.settings)
            for short in tracked(odds, "Fitting", len(odds)):
                evidence = collector.evidence(short)
                # Knowing nothing of the one usual sense is no reason to doubt it.
                if self.senses[short][1:] or odds[short] > UNLIKELY or evidence.own_rows[0] >= _ROWS_TO_DOUBT:
                    self.weights[short] = trainer.fit(evidence)
                    self.weights[short][-1, -1] += odds[short]

    def predict(self, documents: Sequence[Document]) -> list[Probabilities]:
        answers: list[Probabilities] = []
        batch: list[tuple[Document, list[_Use]]] = []
        size = 0
        for document in documents:
            batch.append((document, self._uses(document)))
            if (size := size + len(batch[-1][1])) > _USES_AT_ONCE:
                answers += self._answers(batch)
                batch, size = [], 0
        return answers + self._answers(batch)

    def _uses(self, document: Document) -> list[_Use]:
        """The mentions that need a context, and the unmarked uses of their abbreviations."""
        marked = {
            m.start: (m.start, m.end, m.abbreviation)
            for m in document.mentions
            if m.abbreviation in self.weights
        }
        if not self.settings.agreement:
            return list(marked.values())
        further = [
            use for use in further_uses(document, {use[2] for use in marked.values()}) if use[0] not in marked
        ]
        uses = sorted([*marked.values(), *further])
        return [
            use
            for before, use, after in zip(
                [(0, 0, ""), *uses], uses, [*uses[1:], (len(document.text), 0, "")], strict=False
            )
            if use[0] in marked or (before[1] <= use[0] and use[1] <= after[0])
        ]

    def _answers(self, batch: Sequence[tuple[Document, list[_Use]]]) -> list[Probabilities]:
        windows = self.reader.windows((d.text, [use[:2] for use in uses]) for d, uses in batch if uses)
        places = [(short, note, start) for note, (_, uses) in enumerate(batch) for start, _, short in uses]
        order = sorted(range(len(places)), key=places.__getitem__)
        places, windows = [places[row] for row in order], windows[order]
        notes, shorts = np.array([place[1] for place in places]), np.array([place[0] for place in places])
        chances: list[list[float]] = []
        for first, last in pairwise([*np.flatnonzero(run_starts(shorts)), len(places)]):
            weights = self.weights[places[first][0]]
            logits = (
                np.vstack(
                    [
                        self.reader.features(windows[row : min(row + _USES_AT_ONCE, last)])
                        @ weights[:, :-1].T
                        for row in range(first, last, _USES_AT_ONCE)
                    ]
                )
                + weights[:, -1]
            )
            chances += (
                agreed(logits, notes[first:last]) if self.settings.agreement else probabilities(logits)
            ).tolist()
        found, lone = dict(zip(places, chances, strict=True)), [_CERTAINTY_OF_A_LONE_SENSE]
        return [
            dict(
                zip(
                    self.senses.get(m.abbreviation, ()),
                    found.get((m.abbreviation, note, m.start), lone),
                    strict=False,
                )
            )
            for note, (document, _) in enumerate(batch)
            for m in document.mentions
        ]

    def save(self, folder: Path) -> None:
        save_senses(self.senses, folder)
        self.reader.save(folder)
        save_file(
            {f"weights {short}": its for short, its in self.weights.items()}, folder / "weights.safetensors"
        )

    def load(self, folder: Path) -> None:
        self.senses, self.reader = load_senses(folder), Reader.load(folder, self.settings.window)
        self.weights = {
            key.partition(" ")[2]: its for key, its in load_file(folder / "weights.safetensors").items()
        }
