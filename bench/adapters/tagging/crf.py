"""A linear-chain CRF on each word's affixes, capitals and neighbours (Cevik et al., section 3.1.1)."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pycrfsuite
from numpy.typing import NDArray
from pydantic import NonNegativeFloat, PositiveInt
from sklearn_crfsuite import CRF

from bench.adapters.tagging.base import Stretch, Tagger, TaggerSettings
from bench.adapters.tagging.words import Window, plain, windows
from bench.errors import UserError
from bench.progress import stage
from bench.records import Document
from bench.supervision.resources import Resources

_FILE = "model.crfsuite"


class CrfSettings(TaggerSettings):
    c1: NonNegativeFloat = 0.1
    c2: NonNegativeFloat = 0.1
    iterations: PositiveInt = 100
    window_words: PositiveInt = 16
    max_labels: PositiveInt = 160


class Crf(Tagger):
    settings_class = CrfSettings
    settings: CrfSettings

    def fit(self, labelled: Sequence[Document], resources: Resources) -> None:
        if (n_labels := sum(map(len, resources.inventory.values()))) > self.settings.max_labels:
            raise UserError(
                f"A CRF's time grows with the square of its labels, and this dataset has {n_labels:,}. "
                f"The limit is {self.settings.max_labels}. Use umn40 or medal40, or raise max_labels."
            )
        super().fit(labelled, resources)

    def windows(self, words: list[str]) -> list[Window]:
        """The features look past a window's edge, so it needs no margin."""
        return windows([1] * len(words), self.settings.window_words, 0)

    def train(self, stretches: list[Stretch], targets: list[list[int]], resources: Resources) -> None:
        settings, path = self.settings, resources.checkpoints / _FILE
        common = resources.common_words
        describe = self._describer(lambda word: word in common)
        crf = CRF(
            "lbfgs",
            c1=settings.c1,
            c2=settings.c2,
            max_iterations=settings.iterations,
            model_filename=str(path),
        )
        # A masked word is left out of the chain, and is still its neighbours' neighbour.
        rows = [_features(s.words, s.places, describe) for s in stretches] or [[[]]]
        with stage("Fitting the CRF"):
            crf.fit(rows, [list(map(str, numbers)) for numbers in targets] or [["0"]])
        self._open(path.read_bytes())

    def logits(self, stretches: list[Stretch]) -> list[NDArray[Any]]:
        names, found = self._tagger.labels(), []
        for words, window, places in stretches:
            self._tagger.set(_features(words, window.core, self._describe))
            marginals = np.full((len(places), len(self.labels)), np.finfo(float).tiny)
            marginals[:, list(map(int, names))] += [
                [self._tagger.marginal(name, place - window.core.start) for name in names] for place in places
            ]
            found.append(np.log(marginals))
        return found

    def best_labels(self, stretches: list[Stretch]) -> list[list[int]]:
        return [
            list(map(int, self._tagger.tag(_features(s.words, s.places, self._describe)))) for s in stretches
        ]

    def _describer(self, may_store: Callable[[str], bool]) -> Callable[[str, str], list[str]]:
        """The features of a word, each marked with the word's place: before, at or after the one to tag."""
        short_forms = self.abbreviations.words

        @lru_cache(maxsize=1 << 17)
        def describe(word: str, place: str) -> list[str]:
            flags = {"upper": word.isupper(), "title": word.istitle(), "abbreviation": word in short_forms}
            features = [name for name, holds in flags.items() if holds]
            form = word if word in short_forms else plain(word) or word[0]
            if word in short_forms or not plain(word) or may_store(form):
                features += [f"word={form}", f"prefix={form[:3]}", f"suffix={form[-3:]}"]
            return [f"{place}{feature}" for feature in features]

        return describe

    def _open(self, model: bytes) -> None:
        # The tagger reads these very bytes, so they must live as long as it does.
        self._model, self._tagger = model, pycrfsuite.Tagger()
        self._tagger.open_inmemory(model)
        self._describe = self._describer(lambda _: True)

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / _FILE).write_bytes(self._model)

    def load(self, folder: Path) -> None:
        super().load(folder)
        self._open((folder / _FILE).read_bytes())


def _features(
    words: list[str], places: Sequence[int], describe: Callable[[str, str], list[str]]
) -> list[list[str]]:
    return [
        [
            "bias",
            *describe(words[place], ""),
            *(describe(words[place - 1], "-1:") if place else ["first"]),
            *(describe(words[place + 1], "+1:") if place + 1 < len(words) else ["last"]),
        ]
        for place in places
    ]
