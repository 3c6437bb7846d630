"""Fitting a model on one fold and recording its answers."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from bench.adapters.base import Answer, Model, Probabilities, among_candidates, sense_names
from bench.adapters.tagging.base import Tagger
from bench.adapters.tagging.words import Abbreviations, Tags, Words
from bench.errors import UserError
from bench.harness.benchmark import Benchmark, Fold
from bench.harness.results import Prediction, TaggedDocument
from bench.records import mentions_of
from bench.supervision.resources import Resources


class FoldOutcome(BaseModel):
    """All that a finished fold adds to a result, so that a resumed run need not repeat it."""

    predictions: list[Prediction]
    tags: list[TaggedDocument]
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
    return FoldOutcome(
        predictions=predictions_of(answers, model, benchmark, fold),
        tags=_tag_fold(model, benchmark, fold) if isinstance(model, Tagger) else [],
        details=model.details(),
        seconds=knowledge.stopwatch.take(),
        inputs=knowledge.used,
        counts=knowledge.counts,
        digests=knowledge.derived,
    )


def predictions_of(
    answers: list[Probabilities], model: Model, benchmark: Benchmark, fold: Fold
) -> list[Prediction]:
    mentions = list(mentions_of(fold.test))
    if len(answers) != len(mentions) or not all(isinstance(answer, Mapping) for answer in answers):
        raise UserError(
            f"{type(model).__name__}.predict gave {len(answers)} answers for {len(mentions)} mentions. "
            "It must give a dict of probabilities for each, in order."
        )
    documents = benchmark.documents
    group_of = {doc.id: documents[first].id for doc, first in zip(documents, benchmark.groups, strict=True)}
    candidates, predictions = sense_names(benchmark.inventory), []
    for (document, mention), answer in zip(mentions, answers, strict=True):
        probabilities = among_candidates(answer, candidates.get(mention.abbreviation, []))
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
                unrestricted=answer.unrestricted or "NA_word" if isinstance(answer, Answer) else None,
            )
        )
    return predictions


def _tag_fold(tagger: Tagger, benchmark: Benchmark, fold: Fold) -> list[TaggedDocument]:
    known, tagged = Abbreviations(benchmark.inventory), []
    guesses = tagger.tag([document.text for document in fold.shown])
    for test, shown, guessed in zip(fold.test, fold.shown, guesses, strict=True):
        mentions = (
            replace(m, sense=gold.sense) for m, gold in zip(shown.mentions, test.mentions, strict=True)
        )
        gold = Tags.of(replace(shown, mentions=tuple(mentions)), Words(shown.text), known)
        tags = [
            (place, gold.labels.get(place), guess)
            for place, guess in enumerate(guessed)
            if place not in gold.masked and (guess or place in gold.labels)
        ]
        tagged.append(TaggedDocument(document=test.id, n_words=len(guessed) - len(gold.masked), tags=tags))
    return tagged
