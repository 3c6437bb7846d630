"""The network (Skreta et al., eqs. 2 to 6), as functions of a dict of weights."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import elu, linear, pad

from bench.adapters.cnn.features import NO_WORD, Features
from bench.adapters.cnn.pooling import max_over_time
from bench.adapters.cnn.settings import CnnSettings
from bench.machine import has_native_bfloat16

Weights = dict[str, Tensor]

# The CPU's bfloat16 products are compiled for each new shape, so shapes are rounded up and recur.
_SHAPE_STEP = 64


class Batch(NamedTuple):
    """`Features` on a device. Rows past `n_rows` are padding."""

    words: Tensor
    local: Tensor
    global_context: Tensor
    n_rows: int

    @classmethod
    def of(cls, features: Features, device: torch.device, precision: torch.dtype) -> "Batch":
        def padded(array: object, fill: int) -> Tensor:
            tensor = torch.as_tensor(array)
            return pad(tensor, (0, 0, 0, _SHAPE_STEP - len(tensor) % _SHAPE_STEP), value=fill).to(device)

        words, local, global_context = features
        return cls(
            padded(words, 0).to(precision),
            padded(local, NO_WORD),
            padded(global_context, 0).to(precision),
            len(local),
        )


def training_precision(settings: CnnSettings, device: torch.device) -> torch.dtype:
    """The type of the two large matrix products. On a GPU they are too small to gain from less."""
    shortcut = not settings.exact and device.type == "cpu" and has_native_bfloat16()
    return torch.bfloat16 if shortcut else torch.float32


def initial_weights(vector_size: int, n_senses: int, settings: CnnSettings, seed: int) -> Weights:
    generator = torch.Generator().manual_seed(seed)
    shapes = {
        "filters": (settings.filters, vector_size),
        "dense": (settings.embedding_size, settings.filters + vector_size * settings.global_context),
        "senses": (n_senses, settings.embedding_size),
    }
    weights = {}
    for name, shape in shapes.items():
        weights[name] = torch.nn.init.xavier_uniform_(torch.empty(shape), generator=generator)
        weights[f"{name}_bias"] = torch.zeros(shape[0])
    return weights


def local_encoding(weights: Weights, batch: Batch) -> Tensor:
    """v = max ELU(W1 x + b) (eq. 2).

    The filters are one word wide, so each distinct word is convolved once. ELU and adding b both
    keep order, so they can follow the pooling.
    """
    filtered = linear(batch.words, weights["filters"].to(batch.words.dtype)).float()
    return elu(max_over_time(filtered, batch.local) + weights["filters_bias"])


def sample_embedding(weights: Weights, batch: Batch) -> Tensor:
    """e = ReLU(W2 [v; g]), at unit length (eq. 5, or eq. 3 where g has no columns)."""
    precision = batch.words.dtype
    joined = torch.cat([local_encoding(weights, batch).to(precision), batch.global_context], dim=1)
    hidden = (linear(joined, weights["dense"].to(precision)).float() + weights["dense_bias"]).relu()
    return hidden * (hidden.square().sum(dim=1, keepdim=True) + 1e-12).rsqrt()


def sense_scores(weights: Weights, batch: Batch) -> Tensor:
    """H e, whose softmax is p(c|e) (eq. 6)."""
    return linear(sample_embedding(weights, batch), weights["senses"], weights["senses_bias"])[: batch.n_rows]
