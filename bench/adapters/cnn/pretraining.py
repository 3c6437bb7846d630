"""Hierarchical pre-training: one network learns which concept fits a context (Skreta et al., eq. 7)."""

import json
import math
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor
from torch.nn.functional import cross_entropy, embedding_bag, linear

from bench.adapters.cnn.features import NO_WORD, Features, featurise
from bench.adapters.cnn.network import Batch, Weights, initial_weights, sample_embedding, training_precision
from bench.adapters.cnn.optimiser import Adam
from bench.adapters.cnn.settings import CnnSettings
from bench.cache import cached
from bench.digests import code_digest
from bench.progress import stage, tracked
from bench.ragged import Floats, Hashes, Ints, bounds_of, owners
from bench.records import Sense
from bench.supervision.contexts import Contexts
from bench.supervision.hierarchy import Hierarchy, build_hierarchy
from bench.supervision.resources import Resources
from bench.supervision.rows import CorpusRows
from bench.supervision.scan import pooled

_ROWS_AT_ONCE = 20_000
_MIN_STEPS = 200
# What pre-training depends on, besides its own settings. Models that agree on these share it.
_SHARED_SETTINGS = {
    "window", "local_window", "global_context", "filters", "embedding_size",
    "rows_per_term", "validation_share", "vector_min_documents",
}  # fmt: skip


class Pretrained:
    """The pre-trained encoder and the embedding of each sense, from the cache or else trained now."""

    def __init__(self, resources: Resources, settings: CnnSettings, device: torch.device) -> None:
        knowledge = resources.knowledge
        inputs = [
            resources.corpus.key,
            resources.vectors.digest,
            knowledge.digest_of("ontology"),
            knowledge.senses,
            {
                name: value
                for name, value in settings
                if name in _SHARED_SETTINGS or name.startswith("pretrain")
            },
            [resources.seed, str(device), str(training_precision(settings, device)), code_digest()],
        ]
        with knowledge.stopwatch.timing("pretraining"):
            entry = cached(
                "pretraining", inputs, lambda folder: _pretrain(resources, settings, device, folder)
            )
        self._weights = load_file(entry / "weights.safetensors")
        self._rows = {sense: row for row, sense in enumerate(knowledge.senses)}
        self.details = json.loads((entry / "details.json").read_text())

    def transfer(self, senses: tuple[Sense, ...]) -> dict[str, Floats]:
        """The starting weights of one abbreviation's network."""
        return self._weights | {"senses": self._weights["senses"][[self._rows[sense] for sense in senses]]}


def concept_embeddings(raw: Tensor, ancestors: Tensor, bounds: Tensor) -> Tensor:
    """A concept's raw embedding plus those of its ancestors (eq. 7)."""
    return embedding_bag(ancestors, raw, bounds, mode="sum", include_last_offset=True)


def _pretrain(resources: Resources, settings: CnnSettings, device: torch.device, folder: Path) -> None:
    knowledge = resources.knowledge
    hierarchy = build_hierarchy(
        knowledge.senses,
        resources.ontology,
        knowledge.term_space,
        settings.pretrain_radius,
        settings.pretrain_neighbours,
    )
    rows = _concept_rows(hierarchy, resources, settings)
    labels = owners(bounds_of([len(concept_rows) for concept_rows in rows]))
    groups: Hashes = np.concatenate([concept_rows.groups() for concept_rows in rows])
    # No abbreviation's validation rows are trained on here. Half of that share validates this fit.
    position = resources.split.positions(groups)
    training = np.flatnonzero(position >= settings.validation_share)
    validation = np.flatnonzero(position < settings.validation_share / 2)

    features = _featurise(rows, resources, settings)
    trainer = _Trainer(hierarchy, features, labels, settings, device)
    weights, loss = trainer.fit(training, validation, resources.seed_for("pre-training"))
    senses = [hierarchy.concept_of_sense[sense] for sense in knowledge.senses]
    weights["senses"] = trainer.embeddings(weights)[senses]
    del weights["senses_bias"]  # It holds how common concepts are in the corpus, the prior to be rid of.
    save_file({name: value.cpu().numpy() for name, value in weights.items()}, folder / "weights.safetensors")
    details = {"concepts": len(rows), "training_rows": len(training), "validation_loss": loss}
    (folder / "details.json").write_text(json.dumps(details))


def _concept_rows(hierarchy: Hierarchy, resources: Resources, settings: CnnSettings) -> list[CorpusRows]:
    """Reverse substitution for each concept, under its terms and the spellings of its senses."""
    knowledge = resources.knowledge
    senses: list[list[Sense]] = [[] for _ in hierarchy.concepts]
    for sense, concept in hierarchy.concept_of_sense.items():
        senses[concept].append(sense)
    terms = [known.terms if known else [] for known in map(resources.ontology.concept, hierarchy.concepts)]
    found = knowledge.term_scan.occurrences(chain.from_iterable(terms), settings.rows_per_term)
    rows = []
    for its_terms, its_senses in zip(terms, senses, strict=True):
        parts = [found[term] for term in its_terms if term in found] + list(
            map(knowledge.spelled_out, its_senses)
        )
        hidden = {*its_terms, *chain.from_iterable(sense.spellings for sense in its_senses)}
        rows.append(
            CorpusRows(resources.corpus, pooled(parts, settings.rows_per_term), tuple(sorted(hidden)), "")
        )
    return rows


def _featurise(rows: list[CorpusRows], resources: Resources, settings: CnnSettings) -> Features:
    """A block of concepts at a time, since the contexts are far larger than their features."""
    vocabulary, idf = resources.corpus.store.vocabulary, resources.idf if settings.global_context else None
    block_of = np.cumsum([len(concept_rows) for concept_rows in rows]) // _ROWS_AT_ONCE
    blocks = []
    for block in tracked(np.unique(block_of), "Collecting pre-training rows", len(set(block_of))):
        members = (rows[concept] for concept in np.flatnonzero(block_of == block))
        parts = [member.contexts(settings.window, vocabulary) for member in members if len(member)]
        blocks.append(
            featurise(Contexts.concatenate(parts, vocabulary), settings.local_window, resources.vectors, idf)
        )
    words, local, global_context = zip(*blocks, strict=True)
    shifts = bounds_of([len(table) for table in words]).tolist()
    shifted = [
        np.where(places == NO_WORD, places, places + shift)
        for places, shift in zip(local, shifts, strict=False)
    ]
    return Features(np.concatenate(words), np.concatenate(shifted), np.concatenate(global_context))


class _Trainer:
    def __init__(
        self,
        hierarchy: Hierarchy,
        features: Features,
        labels: Ints,
        settings: CnnSettings,
        device: torch.device,
    ) -> None:
        self._features, self._settings, self._device = features, settings, device
        self._precision = training_precision(settings, device)
        self._ancestors = torch.tensor(list(chain.from_iterable(hierarchy.ancestors)), device=device)
        self._bounds = torch.as_tensor(bounds_of(list(map(len, hierarchy.ancestors))), device=device)
        # A concept with no rows is no class, and so keeps exactly what it inherits.
        classes, self._labels = np.unique(labels, return_inverse=True)
        self._classes = torch.as_tensor(classes, device=device)

    def embeddings(self, weights: Weights) -> Tensor:
        return concept_embeddings(weights["senses"], self._ancestors, self._bounds)

    def fit(self, training: Ints, validation: Ints, seed: int) -> tuple[Weights, float | None]:
        """The weights of the epoch with the lowest validation loss, and that loss."""
        settings, random = self._settings, np.random.default_rng(seed)
        initial = initial_weights(self._features.words.shape[1], len(self._bounds) - 1, settings, seed)
        initial["senses"].zero_()
        optimiser = Adam(initial, settings.pretrain_learning_rate, self._device)
        steps = len(self._batches(training))
        # A small corpus has few batches, and would otherwise hardly move the weights.
        epochs = max(settings.pretrain_epochs, math.ceil(_MIN_STEPS / steps)) if steps else 0
        best, lowest = optimiser.snapshot(), None
        with stage("Pre-training on the hierarchy", epochs * steps) as advance:
            for _ in range(epochs):
                for rows in self._batches(random.permutation(training)):
                    optimiser.step(self._loss(optimiser.weights, rows))
                    advance(1)
                loss = self._mean_loss(optimiser.weights, validation)
                if loss is None or lowest is None or loss < lowest:
                    best, lowest = optimiser.snapshot(), loss
        return best, lowest

    def _mean_loss(self, weights: Weights, rows: Ints) -> float | None:
        with torch.no_grad():
            total = sum(self._loss(weights, batch).item() * len(batch) for batch in self._batches(rows))
        return total / len(rows) if len(rows) else None

    def _batches(self, rows: Ints) -> list[Ints]:
        size = self._settings.pretrain_batch_size
        return [rows[start : start + size] for start in range(0, len(rows), size)]

    def _loss(self, weights: Weights, rows: Ints) -> Tensor:
        embedded = sample_embedding(
            weights, Batch.of(self._features.take(rows), self._device, self._precision)
        )
        concepts, bias = self.embeddings(weights)[self._classes], weights["senses_bias"][self._classes]
        scores = linear(*(tensor.to(self._precision) for tensor in (embedded[: len(rows)], concepts, bias)))
        return cross_entropy(scores.float(), torch.as_tensor(self._labels[rows], device=self._device))
