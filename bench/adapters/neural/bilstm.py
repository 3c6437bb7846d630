"""Cevik et al.'s BiLSTM (figure 8): an embedding, two dropouts, a BiLSTM, an LSTM and a dense layer."""

import json
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from bench.adapters.neural.network import Network, Row
from bench.adapters.neural.settings import BiLstmSettings
from bench.adapters.neural.training import Predictor, seeded, train
from bench.adapters.tagging.base import Stretch, Tagger
from bench.adapters.tagging.words import Window, plain, windows
from bench.supervision.resources import Resources

_PADDING, _UNKNOWN = 0, 1


class _Body(nn.Module):
    def __init__(self, n_words: int, settings: BiLstmSettings) -> None:
        super().__init__()
        size = settings.hidden_size
        self.embedding = nn.Embedding(n_words, settings.embedding_size, padding_idx=_PADDING)
        nn.init.uniform_(self.embedding.weight, -0.05, 0.05)  # As Keras does.
        self.dropout = nn.Dropout(settings.dropout)
        self.forwards, self.backwards = (
            nn.LSTM(settings.embedding_size, size, batch_first=True) for _ in range(2)
        )
        self.second = nn.LSTM(2 * size, size, batch_first=True)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor]:
        embedded = self.dropout(self.embedding(input_ids))
        # Each row is reversed within its own length, so that padding reaches no word. Packing is far slower.
        position = attention_mask.cumsum(1)
        mirror = (position[:, -1:] - position)[..., None]
        reverse = self.backwards(embedded.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        both = torch.cat([self.forwards(embedded)[0], reverse], dim=2)
        return (self.second(self.dropout(both))[0],)


class BiLstm(Tagger):
    settings_class = BiLstmSettings
    settings: BiLstmSettings

    def windows(self, words: list[str]) -> list[Window]:
        return windows([1] * len(words), self.settings.window_words, self.settings.window_words // 5)

    def train(self, stretches: list[Stretch], targets: list[list[int]], resources: Resources) -> None:
        seen = {s.words[place] for s in stretches for place in s.window.words}
        common = {plain(word) for word in seen} & resources.common_words
        marks = {word for word in seen if not plain(word)}
        weights = [self.settings.mention_weight if label else 1 for label in self.labels]
        with seeded(resources.seed):
            self._build(sorted(common | marks | self.abbreviations.words))
            self._details = train(
                self._network, list(map(self._row, stretches)), targets, self.settings, weights
            )
        self._run = Predictor(self._network, self.settings)

    def _build(self, vocabulary: list[str]) -> None:
        self._ids = {word: number for number, word in enumerate(vocabulary, _UNKNOWN + 1)}
        body = _Body(len(vocabulary) + _UNKNOWN + 1, self.settings)
        self._network = Network(body, nn.Linear(self.settings.hidden_size, len(self.labels)), _PADDING)

    def _row(self, stretch: Stretch) -> Row:
        shown, ids = stretch.window.words, self._ids
        return Row(
            [
                ids.get(word) or ids.get(plain(word), _UNKNOWN)
                for word in stretch.words[shown.start : shown.stop]
            ],
            [place - shown.start for place in stretch.places],
        )

    def logits(self, stretches: list[Stretch]) -> list[NDArray[Any]]:
        return self._run(list(map(self._row, stretches)))

    def details(self) -> dict[str, Any]:
        return self._details

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / "words.json").write_text(json.dumps(list(self._ids)))
        self._network.save(folder)

    def load(self, folder: Path) -> None:
        super().load(folder)
        self._build(json.loads((folder / "words.json").read_text()))
        self._network.load(folder)
        self._run = Predictor(self._network, self.settings)
