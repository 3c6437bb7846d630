"""Max-over-time pooling from a table of filtered words.

PyTorch's gather and max take most of a CPU epoch, so the CPU gets a compiled kernel. It is compiled in
each process, because numba's cache is a pickle.
"""

from typing import Any

import numba
import torch
from torch import Tensor


def max_over_time(filtered: Tensor, local: Tensor) -> Tensor:
    """Each filter's maximum over a row's words. Padding is masked, and a row without words gives zeros."""
    if filtered.device.type == "cpu":
        return _CompiledPooling.apply(filtered, local)  # type: ignore[no-any-return, no-untyped-call]
    return gathered_max(filtered, local)


def gathered_max(filtered: Tensor, local: Tensor) -> Tensor:
    padding = (local < 0).unsqueeze(2)
    pooled = filtered[local].masked_fill(padding, -torch.inf).max(dim=1).values
    return pooled.masked_fill(padding.all(dim=1), 0)


class _CompiledPooling(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, filtered: Tensor, local: Tensor) -> Tensor:
        pooled = torch.empty(len(local), filtered.shape[1])
        winners = torch.empty_like(pooled, dtype=torch.int32)
        _pool(filtered.detach().numpy(), local.numpy(), pooled.numpy(), winners.numpy())
        ctx.winners, ctx.shape = winners, filtered.shape
        return pooled

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        spread = torch.zeros(ctx.shape)
        _spread(gradient.contiguous().numpy(), ctx.winners.numpy(), spread.numpy())
        return spread, None


@numba.njit
def _pool(filtered: Any, local: Any, pooled: Any, winners: Any) -> None:
    for row in range(len(local)):
        best, winner = pooled[row], winners[row]
        for unit in range(len(best)):
            best[unit], winner[unit] = 0, -1
        for word in local[row]:
            if word >= 0:
                values = filtered[word]
                for unit in range(len(values)):
                    wins = (values[unit] > best[unit]) | (winner[unit] < 0)
                    best[unit] = values[unit] if wins else best[unit]
                    winner[unit] = word if wins else winner[unit]


@numba.njit
def _spread(gradient: Any, winners: Any, spread: Any) -> None:
    for row in range(len(gradient)):
        for unit in range(gradient.shape[1]):
            if winners[row, unit] >= 0:
                spread[winners[row, unit], unit] += gradient[row, unit]
