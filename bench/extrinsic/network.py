"""Two fully connected layers with a ReLU between, from one-hot concepts to labels."""

import math

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import nn

from bench.ragged import Flags, Floats, Ints

_HIDDEN, _BATCH, _LEARNING_RATE = 128, 64, 0.002
_MAX_EPOCHS, _PATIENCE, _LEAST_STEPS_AN_EPOCH = 50, 3, 20


class _Network(nn.Module):
    def __init__(self, concepts: csr_array, n_labels: int) -> None:
        super().__init__()
        self._concepts = concepts
        # On one-hot input, a dense layer is a sum of rows.
        self.first = nn.EmbeddingBag(concepts.shape[1], _HIDDEN, mode="sum", include_last_offset=True)
        nn.init.normal_(self.first.weight, std=0.02)
        self.bias, self.second = nn.Parameter(torch.zeros(_HIDDEN)), nn.Linear(_HIDDEN, n_labels)

    def forward(self, rows: Ints) -> torch.Tensor:
        batch = self._concepts[rows]
        summed = self.first(torch.from_numpy(batch.indices).long(), torch.from_numpy(batch.indptr).long())
        return self.second(torch.relu(summed + self.bias))  # type: ignore[no-any-return]


def fit_and_predict(
    concepts: csr_array, labels: Flags, train: Ints, validation: Ints, test: Ints, seed: int
) -> Floats:
    """Each test note's probability of each label, from the epoch with the lowest validation loss."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = _Network(concepts, labels.shape[1])
    optimiser = torch.optim.Adam(network.parameters(), _LEARNING_RATE, fused=True)
    targets, random = torch.from_numpy(labels).float(), np.random.default_rng(seed)
    steps = min(max(len(train) // _BATCH, _LEAST_STEPS_AN_EPOCH), len(train))

    def loss(rows: Ints) -> torch.Tensor:
        return nn.functional.binary_cross_entropy_with_logits(network(rows), targets[rows])

    best_loss, best_epoch = math.inf, 0
    for epoch in range(_MAX_EPOCHS):
        for rows in np.array_split(random.permutation(train), steps):
            optimiser.zero_grad()
            loss(rows).backward()  # type: ignore[no-untyped-call]
            optimiser.step()
        with torch.no_grad():
            if (current := loss(validation).item()) < best_loss:
                best_loss, best_epoch, predicted = current, epoch, network(test).sigmoid().numpy()
        if epoch - best_epoch >= _PATIENCE:
            break
    return predicted  # type: ignore[no-any-return]
