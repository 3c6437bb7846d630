"""The CNN as a model: a network for each abbreviation, fitted side by side and resumable."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.torch import load_file, save, save_file

from bench.adapters.base import PerAbbreviationModel
from bench.adapters.cnn.features import Features, featurise
from bench.adapters.cnn.network import Batch, Weights, sense_scores
from bench.adapters.cnn.pretraining import Pretrained
from bench.adapters.cnn.search import Problem, solve
from bench.adapters.cnn.settings import CnnSettings
from bench.cache import write_atomically
from bench.machine import choose_device, describe_device, one_torch_thread, worker_count
from bench.parallel import run_all
from bench.progress import stage
from bench.supervision.contexts import Contexts
from bench.supervision.idf import Idf
from bench.supervision.resources import Resources
from bench.supervision.vectors import WordVectors


class Cnn(PerAbbreviationModel):
    settings_class = CnnSettings
    settings: CnnSettings
    keeps_checkpoints = True

    def fit_each(self, abbreviations: Sequence[str], resources: Resources) -> None:
        self.prepare(resources)
        checkpoints: dict[str, Path] = {}

        def unsolved() -> Iterator[tuple[Problem, torch.device, Path]]:
            for abbreviation in abbreviations:
                problem = self.problem(abbreviation, resources)
                if len(problem.layout.sense):
                    checkpoints[abbreviation] = resources.checkpoints / f"{problem.digest()}.safetensors"
                    if not checkpoints[abbreviation].exists():
                        yield problem, self.device, checkpoints[abbreviation]
                        continue
                advance(1)

        workers = worker_count(self.settings.workers) if self.device.type == "cpu" else 1
        with stage("Fitting", len(abbreviations)) as advance:
            for _ in run_all(_solve_and_save, unsolved(), len(abbreviations), workers):
                advance(1)
        self.weights: dict[str, Weights] = {short: load_file(path) for short, path in checkpoints.items()}
        self._fits = {short: _read_details(path) for short, path in checkpoints.items()}

    def prepare(self, resources: Resources) -> None:
        """Load what all the abbreviations share."""
        self.device = choose_device(self.settings.device)
        self.vectors = resources.vectors
        self.idf = resources.idf if self.settings.global_context else None
        self.pretrained = (
            Pretrained(resources, self.settings, self.device) if self.settings.pretrain else None
        )

    def problem(self, abbreviation: str, resources: Resources) -> Problem:
        pool = resources.pool(abbreviation, self.settings.sampler, validation=True)
        return Problem(
            self.featurise(pool.contexts(self.settings.window)),
            pool.layout,
            self.pretrained.transfer(resources.inventory[abbreviation]) if self.pretrained else {},
            [resources.seed_for(abbreviation, repeat) for repeat in range(self.settings.seeds)],
            self.settings,
        )

    def featurise(self, contexts: Contexts) -> Features:
        return featurise(contexts, self.settings.local_window, self.vectors, self.idf)

    def classify(self, abbreviation: str, contexts: Contexts) -> NDArray[Any] | None:
        if abbreviation not in self.weights:
            return None
        batch = Batch.of(self.featurise(contexts), torch.device("cpu"), torch.float32)
        with one_torch_thread():
            return sense_scores(self.weights[abbreviation], batch).softmax(dim=1).numpy()

    def details(self) -> dict[str, Any]:
        pretraining = {"pretraining": self.pretrained.details} if self.pretrained else {}
        return {"device": describe_device(self.device), **pretraining, "abbreviations": self._fits}

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.vectors.copy_to(folder)
        if self.idf:
            self.idf.copy_to(folder)
        tensors = {
            f"{name} {short}": value for short, its in self.weights.items() for name, value in its.items()
        }
        save_file(tensors, folder / "networks.safetensors")

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.vectors, self.idf = WordVectors(folder), Idf(folder) if self.settings.global_context else None
        self.weights = {}
        for key, value in load_file(folder / "networks.safetensors").items():
            name, _, short = key.partition(" ")
            self.weights.setdefault(short, {})[name] = value


def _solve_and_save(problem: Problem, device: torch.device, checkpoint: Path) -> None:
    with one_torch_thread():
        solution = solve(problem, device)
    weights, loss, epoch = solution.fit
    layout = problem.layout
    details = {
        "temperature": solution.temperature,
        "epoch": epoch,
        "validation_loss": loss if math.isfinite(loss) else None,
        "own_training_rows": [
            int((layout.own & ~layout.validation & (layout.sense == sense)).sum())
            for sense in range(layout.n_senses)
        ],
    }
    write_atomically(checkpoint, save(weights, {"details": json.dumps(details)}))


def _read_details(checkpoint: Path) -> Any:
    with safe_open(checkpoint, "pt") as file:
        return json.loads(file.metadata()["details"])
