"""Adam over a dict of weights.

`torch.optim.Adam` imports PyTorch's compiler, a second in every process, so this calls its step directly.
"""

import torch
from torch import Tensor
from torch.optim.adam import adam

from bench.adapters.cnn.network import Weights


class Adam:
    """Trains a copy of the initial weights."""

    def __init__(self, initial: Weights, learning_rate: float, device: torch.device) -> None:
        self.weights = {name: value.to(device, copy=True).requires_grad_() for name, value in initial.items()}
        self._learning_rate = learning_rate
        self._values = list(self.weights.values())
        self._means, self._squares = ([torch.zeros_like(value) for value in self._values] for _ in range(2))
        self._steps = [torch.zeros((), device=device) for _ in self._values]

    def step(self, loss: Tensor) -> None:
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss, self._values)]
        with torch.no_grad():
            adam(
                self._values, gradients, self._means, self._squares, [], self._steps,
                lr=self._learning_rate, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0,
                amsgrad=False, maximize=False, fused=True,
            )  # fmt: skip

    def snapshot(self) -> Weights:
        return {name: value.detach().clone() for name, value in self.weights.items()}
