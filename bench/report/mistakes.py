"""`bench errors`: a run's mistakes in context. Results hold no text, so it is read from the dataset."""

from pathlib import Path

from pydantic import BaseModel

from bench.data.rewriting import excerpt
from bench.errors import UserError
from bench.harness.benchmark import Benchmark
from bench.harness.materials import Materials
from bench.harness.results import Prediction
from bench.records import Track
from bench.report.comparison import find_entries, only

_WORDS_A_SIDE = 12


class Mistake(BaseModel):
    prediction: Prediction
    before: str
    after: str

    @property
    def confidence(self) -> float:
        return max(self.prediction.probabilities.values(), default=0)


def mistakes(
    model: str | Path, materials: Materials, *, track: Track | None = None, results: str | Path = "results"
) -> list[Mistake]:
    """Those of the lowest seed, the most confident first."""
    name = materials.dataset.card.name
    benchmark = Benchmark.load(materials)
    entries = find_entries(model, name, track, results)
    if not (matching := [e for e in entries if e.result.digests["dataset"] == benchmark.digests["dataset"]]):
        raise UserError(
            f"{name} is not as it was for that run. Give the --data and --inventory that the run had."
        )
    (entry,) = only([(entry,) for entry in matching])
    texts = {document.id: document.text for document in benchmark.documents}
    found = []
    for prediction in entry.runs[0].predictions:
        if prediction.predicted != prediction.gold:
            text = texts[prediction.document]
            first, last = excerpt(text, prediction.start, prediction.end, _WORDS_A_SIDE)
            found.append(
                Mistake(
                    prediction=prediction,
                    before=text[first : prediction.start],
                    after=text[prediction.end : last],
                )
            )
    return sorted(found, key=lambda mistake: -mistake.confidence)
