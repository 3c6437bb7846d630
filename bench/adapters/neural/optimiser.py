"""Fused AdamW on float32 weights, with the gradients from a 16-bit copy of the network.

Unlike autocast, this keeps every activation in 16 bits and allocates its buffers once.
"""

import torch
from torch import Tensor, nn

from bench.adapters.neural.network import Network
from bench.adapters.neural.settings import TrainingSettings


class MixedPrecision:
    def __init__(
        self, network: Network, device: torch.device, dtype: torch.dtype, settings: TrainingSettings
    ) -> None:
        self.working = network if dtype == torch.float32 else network.cast(device, dtype)
        self._network, self._max_norm = network, settings.max_gradient_norm
        self._pairs = [
            (weight, half)
            for weight, half in zip(network.parameters(), self.working.parameters(), strict=True)
            if weight.requires_grad and half is not weight
        ]
        rates = [settings.learning_rate, settings.head_learning_rate or settings.learning_rate]
        groups = [
            {
                # Biases and normalisation weights do not decay.
                "params": [p for p in part.parameters() if p.requires_grad and (p.ndim > 1) == decays],
                "lr": rate,
                "weight_decay": settings.weight_decay * decays,
            }
            for part, rate in zip((network.body, network.head), rates, strict=True)
            for decays in (True, False)
        ]
        self.adam = torch.optim.AdamW(groups, fused=True)
        self._scaler = torch.amp.GradScaler("cuda", enabled=dtype == torch.float16)

    def step(self, loss: Tensor) -> None:
        self._scaler.scale(loss).backward()  # type: ignore[no-untyped-call]
        for weight, half in self._pairs:
            if half.grad is not None:
                weight.grad = half.grad.float() if weight.grad is None else weight.grad.copy_(half.grad)
        if self._max_norm:
            self._scaler.unscale_(self.adam)
            nn.utils.clip_grad_norm_(self._network.parameters(), self._max_norm, foreach=True)
        self._scaler.step(self.adam)
        self._scaler.update()
        self.working.zero_grad(set_to_none=False)
        with torch.no_grad():
            for weight, half in self._pairs:
                half.copy_(weight)
