"""One fit: full-batch Adam, keeping the epoch with the lowest validation loss."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from bench.adapters.cnn.features import Features
from bench.adapters.cnn.network import Batch, Weights, sense_scores
from bench.adapters.cnn.optimiser import Adam
from bench.adapters.cnn.settings import CnnSettings
from bench.ragged import Ints
from bench.supervision.samplers import Layout


class Examples(NamedTuple):
    batch: Batch
    targets: Tensor
    """Each row's share of the loss, in the column of its sense. A row drawn twice has a double share."""

    @classmethod
    def of(
        cls, features: Features, layout: Layout, rows: Ints, device: torch.device, precision: torch.dtype
    ) -> "Examples":
        distinct, repeats = np.unique(rows, return_counts=True)
        targets = np.zeros((len(distinct), layout.n_senses), dtype=np.float32)
        targets[np.arange(len(distinct)), layout.sense[distinct]] = repeats / len(rows)
        batch = Batch.of(features.take(distinct), device, precision)
        return cls(batch, torch.as_tensor(targets, device=device))

    def loss(self, weights: Weights) -> Tensor:
        """Mean cross-entropy over the draws."""
        return -(sense_scores(weights, self.batch).log_softmax(dim=1) * self.targets).sum()


class Fit(NamedTuple):
    weights: Weights
    validation_loss: float
    """Infinite where there are no validation rows."""
    epoch: int


def fit_network(
    initial: Weights,
    training: Examples,
    validation: Examples | None,
    settings: CnnSettings,
    after_epoch: Callable[[int, float], None] = lambda epoch, loss: None,
) -> Fit:
    """`after_epoch` is told the lowest loss so far. Without validation rows, the last epoch is kept."""
    optimiser = Adam(initial, settings.learning_rate, training.targets.device)
    best = Fit(initial, math.inf, 0)
    for epoch in range(1, settings.epochs + 1):
        optimiser.step(training.loss(optimiser.weights))
        with torch.no_grad():
            loss = math.inf if validation is None else validation.loss(optimiser.weights).item()
        if validation is None or loss < best.validation_loss:
            best = Fit(optimiser.snapshot(), loss, epoch)
        after_epoch(epoch, best.validation_loss)
    return best
