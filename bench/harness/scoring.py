"""Fitting a model on one fold and recording its answers."""

import math
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from bench.adapters.base import Model, Probabilities
from bench.errors import UserError
from bench.harness.benchmark import Benchmark, Fold
from bench.harness.results import Prediction
from bench.records import Sense, mentions_of
from bench.supervision.resources import Resources


class FoldOutcome(BaseModel):
    """All that a finished fold adds to a result, so that a resumed run need not repeat it."""

    predictions: list[Prediction]
    details: dict[str, Any]
    seconds: dict[str, float]
    inputs: dict[str, str]
    counts: dict[str, int]
    digests: dict[str, str]


def run_fold(model: Model, benchmark: Benchmark, fold: Fold, resources: Resources) -> FoldOutcome:
    knowledge = resources.knowledge
    with knowledge.stopwatch.timing("fit"):
        model.fit(fold.labelled, resources)
    with knowledge.stopwatch.timing("predict"):
        answers = list(model.predict(fold.shown))

    mentions = list(mentions_of(fold.test))
    if len(answers) != len(mentions) or not all(isinstance(answer, Mapping) for answer in answers):
        raise UserError(
            f"{type(model).__name__}.predict gave {len(answers)} answers for {len(mentions)} mentions. "
            "It must give a dict of probabilities for each, in order."
        )
    documents = benchmark.documents
    group_of = {doc.id: documents[first].id for doc, first in zip(documents, benchmark.groups, strict=True)}
    predictions = []
    for (document, mention), answer in zip(mentions, answers, strict=True):
        probabilities = among_candidates(answer, benchmark.inventory.get(mention.abbreviation, ()))
        predictions.append(
            Prediction(
                document=document.id,
                start=mention.start,
                end=mention.end,
                abbreviation=mention.abbreviation,
                gold=mention.sense or "",
                predicted=max(probabilities, key=probabilities.__getitem__, default=None),
                probabilities=probabilities,
                fold=fold.number,
                group=group_of[document.id],
                part=mention.part,
            )
        )
    return FoldOutcome(
        predictions=predictions,
        details=model.details(),
        seconds=knowledge.stopwatch.take(),
        inputs=knowledge.used,
        counts=knowledge.counts,
        digests=knowledge.derived,
    )


def among_candidates(answer: Probabilities, candidates: tuple[Sense, ...]) -> Probabilities:
    """The answer rescaled over the candidates, or no answer if it gives them no valid probability."""
    chances = {sense.name: float(answer.get(sense.name, 0)) for sense in candidates}
    total = sum(chances.values())
    if not 0 < total < math.inf or min(chances.values()) < 0:
        return {}
    return {name: round(chance / total, 8) for name, chance in chances.items()}
