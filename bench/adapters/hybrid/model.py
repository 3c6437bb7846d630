"""`hybrid`: shared word vectors, and for each abbreviation a regression with a class for "none"."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load_file, save_file

from bench.adapters.base import Model, Probabilities, load_senses, save_senses, sense_names
from bench.adapters.hybrid.agreement import Use, agreed, probabilities, with_further_uses
from bench.adapters.hybrid.reading import Reader, Windows, familiarity
from bench.adapters.hybrid.regression import logits_of
from bench.adapters.hybrid.settings import HybridSettings
from bench.ragged import Floats, Ints
from bench.records import Document

if TYPE_CHECKING:
    from bench.supervision.resources import Resources

_CERTAINTY_OF_A_LONE_SENSE = 0.99
_ROWS_TO_DOUBT = 10
_LEAST_CHANCE = 1e-12
_USES_AT_ONCE = 20_000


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
        batch: list[tuple[Document, list[Use]]] = []
        size = 0
        for document in documents:
            batch.append((document, self._uses(document)))
            if (size := size + len(batch[-1][1])) > _USES_AT_ONCE:
                answers += self._answers(batch)
                batch, size = [], 0
        return answers + self._answers(batch)

    def _uses(self, document: Document) -> list[Use]:
        """Those that need their context read."""
        marked = [
            (m.start, m.end, m.abbreviation) for m in document.mentions if m.abbreviation in self.weights
        ]
        return with_further_uses(document, marked) if self.settings.agreement else marked

    def _answers(self, batch: Sequence[tuple[Document, list[Use]]]) -> list[Probabilities]:
        windows = self.reader.windows((d.text, [use[:2] for use in uses]) for d, uses in batch if uses)
        places = [(note, use[0]) for note, (_, uses) in enumerate(batch) for use in uses]
        rows_of: dict[str, list[int]] = {}
        for row, use in enumerate(use for _, uses in batch for use in uses):
            rows_of.setdefault(use[2], []).append(row)
        notes, found = np.array([note for note, _ in places]), dict[tuple[int, int], list[float]]()
        for short, rows in rows_of.items():
            chances = self._chances(self.weights[short], windows[rows], notes[rows])
            found.update(zip(map(places.__getitem__, rows), chances.tolist(), strict=True))
        lone = [_CERTAINTY_OF_A_LONE_SENSE]
        # The last chance, that none fits, has no name and falls away.
        return [
            dict(zip(self.senses.get(m.abbreviation, ()), found.get((note, m.start), lone), strict=False))
            for note, (document, _) in enumerate(batch)
            for m in document.mentions
        ]

    def _chances(self, weights: Floats, windows: Windows, notes: Ints) -> Floats:
        blocks = (windows[row : row + _USES_AT_ONCE] for row in range(0, len(windows), _USES_AT_ONCE))
        logits = np.concatenate([logits_of(weights, self.reader.features(block)) for block in blocks])
        chances = agreed(logits, notes) if self.settings.agreement else probabilities(logits)
        # Features have unit length, so a few known words would look as sure as many.
        chances = np.maximum(chances, _LEAST_CHANCE) ** familiarity(windows)[:, None]
        return chances / chances.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]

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
