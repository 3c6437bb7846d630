"""The temperature search: TPE over whole fits, for the lowest validation loss (Skreta et al.)."""

import math
from dataclasses import dataclass

import numpy as np
import optuna
import torch

from bench.adapters.cnn.features import Features
from bench.adapters.cnn.network import Weights, initial_weights, training_precision
from bench.adapters.cnn.settings import CnnSettings
from bench.adapters.cnn.training import Examples, Fit, fit_network
from bench.digests import digest
from bench.ragged import Floats, Ints
from bench.supervision.samplers import Layout, draw

# A trial goes on past each of these epochs only while it is ahead of every finished trial.
_PRUNING_EPOCHS = (10, 20, 40)


@dataclass(frozen=True)
class Problem:
    """All that fitting one abbreviation depends on."""

    features: Features
    layout: Layout
    pretrained: dict[str, Floats]
    seeds: list[int]
    settings: CnnSettings

    def digest(self) -> str:
        return digest(
            self.features, self.layout, self.pretrained, self.seeds, self.settings.affecting_results()
        )

    def initial_weights(self, seed: int) -> Weights:
        random = initial_weights(self.features.words.shape[1], self.layout.n_senses, self.settings, seed)
        return random | {name: torch.tensor(value) for name, value in self.pretrained.items()}

    def draw(self, temperature: float, seed: int) -> Ints:
        return draw(self.layout, self.settings.sampler, temperature, self.settings.rows_per_sense, seed)


@dataclass(frozen=True)
class Solution:
    fit: Fit
    temperature: float | None


def solve(problem: Problem, device: torch.device) -> Solution:
    """Search once with each seed, and keep the search with the median validation loss."""
    solutions = sorted((search(problem, seed, device) for seed in problem.seeds), key=_validation_loss)
    return solutions[(len(solutions) - 1) // 2]


def search(problem: Problem, seed: int, device: torch.device) -> Solution:
    settings, layout = problem.settings, problem.layout
    low, high = settings.min_temperature, settings.max_temperature
    initial = problem.initial_weights(seed)

    def examples(rows: Ints) -> Examples:
        return Examples.of(problem.features, layout, rows, device, training_precision(settings, device))

    validation = examples(np.flatnonzero(layout.validation)) if layout.validation.any() else None
    if validation is None or layout.own.all() or low == high:
        middle = math.sqrt(low * high)
        fit = fit_network(initial, examples(problem.draw(middle, seed)), validation, settings)
        return Solution(fit, None if layout.own.all() else middle)

    solutions = []

    def objective(trial: optuna.Trial) -> float:
        def prune(epoch: int, loss: float) -> None:
            if epoch in _PRUNING_EPOCHS and not settings.exact:
                trial.report(loss, epoch)
                if trial.should_prune():
                    raise optuna.TrialPruned

        temperature = trial.suggest_float("temperature", low, high, log=True)
        fit = fit_network(initial, examples(problem.draw(temperature, seed)), validation, settings, prune)
        solutions.append(Solution(fit, temperature))
        return fit.validation_loss

    new_study(seed).optimize(objective, n_trials=settings.trials)
    return min(solutions, key=_validation_loss)


def new_study(seed: int) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    pruner = optuna.pruners.PercentilePruner(0, n_startup_trials=1)
    return optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed), pruner=pruner)


def _validation_loss(solution: Solution) -> float:
    return solution.fit.validation_loss
