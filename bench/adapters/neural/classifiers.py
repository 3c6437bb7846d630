"""What the classifiers on a pre-trained encoder share."""

import copy
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from bench.adapters.base import Model
from bench.adapters.labels import Labels
from bench.adapters.neural.encoders import Encoder
from bench.adapters.neural.network import Network, Row, new_head
from bench.adapters.neural.settings import EncoderSettings
from bench.adapters.neural.training import Predictor, seeded, train


class EncoderModel(Model):
    settings: EncoderSettings
    labels: Labels

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.settings.encoder)

    def external_digests(self) -> dict[str, str]:
        return {"encoder": self.encoder.digest}

    @property
    def max_pieces(self) -> int:
        return min(self.settings.max_pieces, self.encoder.max_pieces)

    def fine_tune(
        self, rows: Sequence[Row], targets: Sequence[list[int]], seed: int, weights: list[float] | None = None
    ) -> None:
        with seeded(seed):
            self._network = self._new_network()
            # An update of this table costs as much as one of all the layers, and few of its rows are read.
            self._network.body.get_input_embeddings().requires_grad_(self.settings.train_embeddings)
            self._details = train(self._network, rows, targets, self.settings, weights)
        self.run = Predictor(self._network, self.settings)

    def _new_network(self) -> Network:
        hidden_size = getattr(self.settings, "hidden_size", None)
        head = new_head(self.encoder.config.hidden_size, hidden_size, len(self.labels))
        return Network(copy.deepcopy(self.encoder.body), head, self.encoder.tokenizer.pad_token_id)

    def details(self) -> dict[str, Any]:
        return self._details

    def save_network(self, folder: Path) -> None:
        self.encoder.save(folder / "encoder")
        self._network.save(folder)

    def load_network(self, folder: Path) -> None:
        self.encoder = Encoder(folder / "encoder", with_weights=False)
        self._network = self._new_network()
        self._network.load(folder)
        self.run = Predictor(self._network, self.settings)
