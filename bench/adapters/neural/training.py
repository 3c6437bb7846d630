"""The one training loop, and prediction."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from bench.adapters.neural.network import Batch, Network, Row
from bench.adapters.neural.optimiser import MixedPrecision
from bench.adapters.neural.settings import TrainingSettings
from bench.adapters.neural.shortcuts import pack_weights
from bench.machine import choose_device, describe_device, half_precision
from bench.progress import stage
from bench.ragged import Ints

# Rows are sorted by length only within this many batches, so that a batch is still a random mix of labels.
_BATCHES_SORTED_TOGETHER = 16
_IDS_AT_ONCE = {"cpu": 1024, "mps": 8192, "cuda": 32768}


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield


def precision(settings: TrainingSettings) -> torch.dtype:
    return torch.float32 if settings.exact else half_precision(choose_device(settings.device))


def train(
    network: Network,
    rows: Sequence[Row],
    targets: Sequence[list[int]],
    settings: TrainingSettings,
    label_weights: Sequence[float] | None = None,
) -> dict[str, Any]:
    """Call it within `seeded`. Returns details for the result."""
    device, dtype = choose_device(settings.device), precision(settings)
    weights = torch.tensor(label_weights, dtype=torch.float32, device=device) if label_weights else None
    optimiser = MixedPrecision(network.to(device).train(), device, dtype, settings)
    lengths = np.array([len(row.ids) for row in rows], dtype=np.int64)
    epochs = [_shuffled_batches(lengths, settings.batch_size) for _ in range(settings.epochs if rows else 0)]
    n_steps = sum(map(len, epochs))
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser.adam, lambda step: _rate(step, n_steps, settings))
    losses = []
    with stage("Training", n_steps) as advance:
        for batches in epochs:
            total = torch.zeros((), device=device)
            for chosen in batches:
                logits = optimiser.working(Batch.of([rows[row] for row in chosen], network.padding, device))
                labels = torch.tensor([label for row in chosen for label in targets[row]], device=device)
                optimiser.step(loss := cross_entropy(logits.float(), labels, weights))
                schedule.step()
                total += loss.detach()
                advance(1)
            losses.append(round(total.item() / len(batches), 4))
    network.zero_grad()
    network.cpu().eval()
    return {
        "device": describe_device(device),
        "precision": str(dtype).removeprefix("torch."),
        "training_rows": len(rows),
        "training_losses": losses,
    }


def _rate(step: int, n_steps: int, settings: TrainingSettings) -> float:
    rising = int(settings.warmup * n_steps)
    if step < rising:
        return (step + 1) / rising
    return (n_steps - step) / max(n_steps - rising, 1) if settings.decay else 1


def _shuffled_batches(lengths: Ints, size: int) -> list[Ints]:
    order = torch.randperm(len(lengths)).numpy()
    order = order[np.lexsort((lengths[order], np.arange(len(order)) // (size * _BATCHES_SORTED_TOGETHER)))]
    batches = np.split(order, range(size, len(order), size))
    return [batches[index] for index in torch.randperm(len(batches)).tolist()]


class Predictor:
    """Runs a copy of the network in the device's fastest precision, on batches of like length."""

    def __init__(self, network: Network, settings: TrainingSettings) -> None:
        self._device, dtype = choose_device(settings.device), precision(settings)
        self._network = network.cast(self._device, dtype).eval()
        if (self._device.type, dtype) == ("cpu", torch.bfloat16):
            pack_weights(self._network.body, _IDS_AT_ONCE["cpu"])

    def __call__(self, rows: Sequence[Row]) -> list[NDArray[np.float32]]:
        """For each row, the head's output at each of its positions."""
        outputs: dict[int, NDArray[np.float32]] = {}
        waiting = sorted(range(len(rows)), key=lambda row: len(rows[row].ids))
        while waiting:
            size = max(_IDS_AT_ONCE[self._device.type] // len(rows[waiting[-1]].ids), 1)
            chosen = waiting[-size:]
            del waiting[-size:]
            with torch.inference_mode():
                output = self._network(
                    Batch.of([rows[row] for row in chosen], self._network.padding, self._device)
                )
            parts = output.float().cpu().split([len(rows[row].positions) for row in chosen])
            outputs.update(zip(chosen, (part.numpy() for part in parts), strict=True))
        return [outputs[row] for row in range(len(rows))]
