"""The paper's procedure written the obvious way: the baseline for speed, and the reference for correctness.

Eager float32 PyTorch, every drawn row embedded and convolved as it stands, every trial run to its last
epoch, one abbreviation after another. Rows, draws and starting weights are the ones that the product uses.
"""

import math

import numpy as np
import optuna
import torch
from torch import nn
from torch.nn import functional

from bench.adapters.cnn.model import Cnn


class PlainNetwork(nn.Module):
    def __init__(self, initial):
        super().__init__()
        self.weights = nn.ParameterDict({name: value.clone() for name, value in initial.items()})

    def forward(self, local, padding, global_context):
        weights = self.weights
        filtered = functional.elu(functional.linear(local, weights["filters"], weights["filters_bias"]))
        pooled = filtered.masked_fill(padding, -math.inf).max(dim=1).values
        joined = torch.cat([pooled, global_context], dim=1)
        hidden = functional.relu(functional.linear(joined, weights["dense"], weights["dense_bias"]))
        return functional.linear(functional.normalize(hidden), weights["senses"], weights["senses_bias"])


def inputs(problem, rows):
    words, local, global_context = problem.features
    arrays = (words[local[rows]], local[rows, :, None] < 0, global_context[rows])
    return [torch.tensor(array) for array in arrays], torch.tensor(problem.layout.sense[rows])


def plain_fit(problem, temperature, seed):
    """The lowest validation loss, and the weights that had it."""
    training, labels = inputs(problem, problem.draw(temperature, seed))
    validation, validation_labels = inputs(problem, np.flatnonzero(problem.layout.validation))
    network = PlainNetwork(problem.initial_weights(seed))
    optimiser = torch.optim.Adam(network.parameters(), lr=problem.settings.learning_rate)
    lowest, best = math.inf, None
    for _ in range(problem.settings.epochs):
        optimiser.zero_grad()
        functional.cross_entropy(network(*training), labels).backward()
        optimiser.step()
        with torch.no_grad():
            loss = functional.cross_entropy(network(*validation), validation_labels).item()
            if loss < lowest:
                lowest, best = loss, {name: value.clone() for name, value in network.weights.items()}
    return lowest, best


def plain_search(problem):
    (seed,), settings = problem.seeds, problem.settings
    if not problem.layout.validation.any():
        raise ValueError("The plain procedure needs validation rows.")
    fits = []

    def objective(trial):
        temperature = trial.suggest_float(
            "temperature", settings.min_temperature, settings.max_temperature, log=True
        )
        fits.append(plain_fit(problem, temperature, seed))
        return fits[-1][0]

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed)).optimize(objective, settings.trials)
    return min(fits, key=lambda fit: fit[0])


class PlainCnn(Cnn):
    def fit_each(self, abbreviations, resources):
        self.prepare(resources)
        torch.set_num_threads(2)
        self.weights = {short: plain_search(self.problem(short, resources))[1] for short in abbreviations}

    def details(self):
        return {}
