"""A body that reads a sequence of ids, under a head that labels chosen positions of it."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.torch import load_model, save_model
from torch import Tensor, nn

from bench.adapters.neural.shortcuts import last_layer_at, use_plain_attention
from bench.ragged import bounds_of, owners, ranges


class Row(NamedTuple):
    ids: list[int]
    positions: list[int]
    """Those that the head reads."""


class Batch(NamedTuple):
    ids: Tensor
    mask: Tensor
    positions: Tensor
    """In the flattened batch."""

    @classmethod
    def of(cls, rows: Sequence[Row], padding: int, device: torch.device) -> "Batch":
        lengths = np.array([len(row.ids) for row in rows])
        width = lengths.max()
        starts = np.arange(len(rows)) * width
        ids = np.full(len(rows) * width, padding)
        ids[ranges(starts, starts + lengths)] = np.concatenate([row.ids for row in rows])
        owner = owners(bounds_of([len(row.positions) for row in rows]))
        positions = starts[owner] + np.concatenate([row.positions for row in rows])
        arrays = ids.reshape(-1, width), np.arange(width) < lengths[:, None], positions
        return cls(*(torch.as_tensor(array, device=device) for array in arrays))


class Network(nn.Module):
    """`body` is called as a Hugging Face encoder is, and gives the states first."""

    def __init__(self, body: Any, head: nn.Module, padding: int) -> None:
        super().__init__()
        self.body, self.head, self.padding = body, head, padding

    def forward(self, batch: Batch) -> Tensor:
        with last_layer_at(torch.unique(batch.positions), self.body, batch.ids.shape):
            states = self.body(input_ids=batch.ids, attention_mask=batch.mask)[0]
        return self.head(states.flatten(0, 1)[batch.positions])  # type: ignore[no-any-return]

    def cast(self, device: torch.device, dtype: torch.dtype) -> "Network":
        """A copy, made without first copying the float32 weights."""
        weights = {
            id(p): nn.Parameter(p.detach().to(device, dtype), p.requires_grad) for p in self.parameters()
        }
        network = copy.deepcopy(self, weights).to(device, dtype)
        if (device.type, dtype) == ("cpu", torch.bfloat16):
            use_plain_attention(network.body)
        return network

    def save(self, folder: Path) -> None:
        save_model(self, str(folder / "network.safetensors"))

    def load(self, folder: Path) -> None:
        load_model(self, folder / "network.safetensors")


def new_head(n_inputs: int, hidden_size: int | None, n_labels: int) -> nn.Module:
    hidden = [nn.Linear(n_inputs, hidden_size), nn.ReLU()] if hidden_size else []
    return nn.Sequential(*hidden, nn.Dropout(0.1), nn.Linear(hidden_size or n_inputs, max(n_labels, 1)))
