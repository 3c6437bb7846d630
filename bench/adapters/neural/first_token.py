"""Skreta et al.'s ClinicalBERT: two layers on the first token, for each abbreviation, on any sampler's rows.

The encoder is frozen, as in their code. With `fine_tune` it is a text classifier with the same two layers.
"""

import copy
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from bench.adapters.base import Model, Probabilities, load_senses, save_senses
from bench.adapters.neural.network import Network, new_head
from bench.adapters.neural.settings import FirstTokenSettings
from bench.adapters.neural.text import TextClassifier
from bench.adapters.neural.training import Predictor, precision, seeded
from bench.cache import cached
from bench.progress import tracked
from bench.ragged import Ints
from bench.records import Document, mentions_of
from bench.supervision.pools import Pool
from bench.supervision.resources import Resources
from bench.supervision.samplers import draw


class FrozenEncoder(TextClassifier):
    settings_class = FirstTokenSettings
    settings: FirstTokenSettings

    @classmethod
    def build(cls, settings: FirstTokenSettings) -> Model:
        return TextClassifier(settings) if settings.fine_tune else cls(settings)

    def fit(self, labelled: Sequence[Document], resources: Resources) -> None:
        self._network = self._new_network()
        self.run = Predictor(self._network, self.settings)
        self._senses: dict[str, list[str]] = {}
        self._heads, fits = nn.ModuleList(), {}
        for abbreviation, senses in tracked(resources.inventory.items(), "Fitting", len(resources.inventory)):
            pool = resources.pool(abbreviation, self.settings.sampler, validation=True)
            if len(pool.layout.sense) or len(senses) == 1:
                self._senses[abbreviation] = [sense.name for sense in senses]
                with seeded(seed := resources.seed_for(abbreviation)):
                    self._heads.append(self._new_head(len(senses)))
                    if len(senses) > 1:
                        fits[abbreviation] = self._fit_head(self._heads[-1], pool, seed)
        self._heads.eval()
        self._details = {"abbreviations": fits}

    def _new_network(self) -> Network:
        return Network(self.encoder.body, nn.Identity(), self.encoder.tokenizer.pad_token_id)

    def _new_head(self, n_senses: int) -> nn.Module:
        return new_head(self.encoder.config.hidden_size, self.settings.hidden_size, n_senses)

    def _fit_head(self, head: nn.Module, pool: Pool, seed: int) -> dict[str, Any]:
        """Full-batch Adam, keeping the epoch with the lowest validation loss, as for the CNN."""
        settings, layout = self.settings, pool.layout
        training = draw(layout, settings.sampler, settings.temperature, settings.rows_per_sense, seed)
        held = np.random.default_rng(seed).permutation(np.flatnonzero(layout.validation))
        validation = held[: math.ceil(layout.n_senses * settings.rows_per_sense / 3)]
        (inputs, labels), (held_inputs, held_labels) = (
            (self._cached_features(pool, rows), torch.as_tensor(layout.sense[rows]))
            for rows in (training, validation)
        )
        optimiser = torch.optim.Adam(
            head.parameters(), settings.head_learning_rate or settings.learning_rate, fused=True
        )
        lowest, best, best_epoch = math.inf, head.state_dict(), settings.head_epochs
        for epoch in range(1, settings.head_epochs + 1):
            optimiser.zero_grad()
            cross_entropy(head.train()(inputs), labels).backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            with torch.no_grad():
                if (
                    len(validation)
                    and (loss := cross_entropy(head.eval()(held_inputs), held_labels).item()) < lowest
                ):
                    lowest, best, best_epoch = loss, copy.deepcopy(head.state_dict()), epoch
        head.load_state_dict(best)
        return {"epoch": best_epoch, "validation_loss": lowest if len(validation) else None}

    def _cached_features(self, pool: Pool, rows: Ints) -> Tensor:
        """A row that was drawn several times is encoded once."""
        distinct, place = np.unique(rows, return_inverse=True)
        inputs = self.rows(pool.documents(distinct, self.settings.window))
        key = [self.encoder.digest, self.settings.device, str(precision(self.settings)), inputs]
        empty = np.empty((0, self.encoder.config.hidden_size), dtype=np.float32)
        entry = cached(
            "features", key, lambda new: np.save(new / "array.npy", np.vstack([empty, *self.run(inputs)]))
        )
        return torch.as_tensor(np.load(entry / "array.npy")[place])

    def predict(self, documents: Sequence[Document]) -> list[Probabilities]:
        heads = dict(zip(self._senses, self._heads, strict=True))
        answers: list[Probabilities] = []
        for (_, mention), features in zip(
            mentions_of(documents), self.run(self.rows(documents)), strict=True
        ):
            head = heads.get(mention.abbreviation)
            chances = head(torch.tensor(features))[0].softmax(0).tolist() if head else []
            answers.append(dict(zip(self._senses.get(mention.abbreviation, []), chances, strict=True)))
        return answers

    def save(self, folder: Path) -> None:
        self.save_network(folder)
        save_senses(self._senses, folder)
        save_model(self._heads, str(folder / "heads.safetensors"))

    def load(self, folder: Path) -> None:
        self.load_network(folder)
        self._senses = load_senses(folder)
        self._heads = nn.ModuleList(self._new_head(len(senses)) for senses in self._senses.values()).eval()
        load_model(self._heads, folder / "heads.safetensors")
