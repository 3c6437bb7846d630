"""Our metrics for Hugging Face's `evaluate`, which is an extra.

AbbreviationMetric().compute(abbreviations=["RA"], references=["room air"], predictions=["room air"])
"""

from typing import Any

import datasets
import evaluate

from bench.report.metrics import Outcomes


class AbbreviationMetric(evaluate.Metric):  # type: ignore[misc]
    def _info(self) -> Any:
        columns = dict.fromkeys(("predictions", "references", "abbreviations"), datasets.Value("string"))
        return evaluate.MetricInfo(
            description="abbrbench's accuracy, precision, recall and F1 of abbreviations' senses.",
            citation="",
            inputs_description="For each mention: its predicted sense, gold sense and abbreviation.",
            features=datasets.Features(columns),
        )

    def _compute(self, predictions: list[str], references: list[str], abbreviations: list[str]) -> Any:
        golds, choices = (
            list(zip(abbreviations, senses, strict=True)) for senses in (references, predictions)
        )
        return Outcomes(golds, choices).score()
