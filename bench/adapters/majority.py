"""The sense with the most training rows, whatever the context."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.adapters.base import PerAbbreviationModel
from bench.supervision.contexts import Contexts
from bench.supervision.resources import Resources


class Majority(PerAbbreviationModel):
    def fit_each(self, abbreviations: Sequence[str], resources: Resources) -> None:
        self.counts = {abbreviation: resources.counts(abbreviation) for abbreviation in abbreviations}

    def classify(self, abbreviation: str, contexts: Contexts) -> NDArray[Any] | None:
        counts = np.array(self.counts[abbreviation])
        return np.tile(counts / counts.sum(), (len(contexts), 1)) if counts.any() else None

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / "counts.json").write_text(json.dumps(self.counts))

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.counts = json.loads((folder / "counts.json").read_text())
