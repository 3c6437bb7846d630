"""`bench train`: fit any model on a whole inventory, and save it with all that expanding needs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.adapters.base import Model, among_candidates, sense_names
from bench.adapters.hybrid.model import Hybrid
from bench.adapters.hybrid.settings import HybridSettings
from bench.adapters.storage import check_replaceable, save_model
from bench.cache import cache_folder
from bench.data.inventories.selection import DEFAULT, load_inventories
from bench.data.inventories.senses import ambiguous, joined, own_senses, with_inventory_names
from bench.data.inventories.synonyms import merged
from bench.data.sources import Names, listed, load_ontology, read_dataset
from bench.errors import UserError
from bench.expansion.calibration import best_temperature
from bench.expansion.expander import FILE, GATE, Expander, Lexicon
from bench.harness.benchmark import Benchmark
from bench.harness.request import Request
from bench.progress import note
from bench.records import Document, Inventory, mentions_of
from bench.stopwatch import Stopwatch
from bench.supervision import substituted
from bench.supervision.knowledge import Knowledge
from bench.supervision.resources import Resources


def train(
    model: str,
    out: str | Path,
    *,
    inventory: Names | None = None,
    corpus: Names | None = None,
    ontology: Names | None = None,
    dataset: str | Path | None = None,
    data: str | Path | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
) -> Expander:
    """The arguments are the options of `bench train`. Returns the saved model, as `load` opens it."""
    check_replaceable(out)
    request = _request(model, dataset, data, corpus, ontology, seed, settings or {})
    materials = request.materials
    senses = load_inventories(inventory or DEFAULT, materials.corpora, request.ontologies)
    labelled: list[Document] = []
    if dataset:
        labelled = [
            d for d in read_dataset(materials.dataset, senses, materials.built_from).documents if d.mentions
        ]
        own = own_senses(labelled)
        senses = (
            joined([senses, own]) if inventory else merged(own, [senses], load_ontology(request.ontologies))
        )
        labelled = with_inventory_names(labelled, senses)

    with TemporaryDirectory(dir=cache_folder("training")) as checkpoints:
        fitted, resources, temperature = _Trainer(request, senses, Path(checkpoints)).calibrated(labelled)
        stop, ordinary, never_words = map(sorted, resources.knowledge.casing)
        lexicon = Lexicon(
            inventory=senses, stop=stop, ordinary=ordinary, never_words=never_words, temperature=temperature
        )
        gate = None if fitted.calibrated else _gate(labelled, resources)

        def beside(folder: Path) -> None:
            (folder / FILE).write_text(lexicon.model_dump_json(), encoding="utf-8")
            if gate:
                save_model("hybrid", gate, folder / GATE)

        save_model(model, fitted, out, beside)
    note(f"{len(senses):,} abbreviations, with {sum(map(len, senses.values())):,} senses.")
    return Expander(out)


def _request(
    model: str,
    dataset: str | Path | None,
    data: str | Path | None,
    corpus: Names | None,
    ontology: Names | None,
    seed: int,
    settings: Mapping[str, object],
) -> Request:
    """With no labels, a stand-in dataset gives the default corpus and ontology, and is never read."""
    if data and not dataset:
        raise UserError("--data points a named dataset at a local copy. Give --dataset too.")
    is_sample = corpus is not None and listed(corpus) == ["sample"]
    request = Request.of(
        model,
        dataset or ("sample" if is_sample else "mtsamples"),
        data=data,
        corpus=None if is_sample and dataset in (None, "sample") else corpus,
        ontology=ontology or ("sample" if is_sample else None),
        track="supervised" if dataset else "distant",
        seed=seed,
        overrides=settings,
    )
    if request.settings.content_words:
        raise UserError("content_words rewrites the text, so a model that expands notes cannot have it.")
    request.adapter.build(request.settings).external_digests()
    return request


class _Trainer:
    def __init__(self, request: Request, inventory: Inventory, checkpoints: Path) -> None:
        self._request, self._inventory, self._checkpoints = request, inventory, checkpoints

    def calibrated(self, labelled: list[Document]) -> tuple[Model, Resources, float | None]:
        """A temperature comes from text that the model has not seen: a fold, or a share of the corpus."""
        if self._request.adapter.calibrated:
            return *self._fit(labelled, []), None
        if labelled:
            fold = Benchmark(labelled, self._inventory, False, {}, [], {}).folds("supervised")[0]
            temperature = self._temperature(self._fit(fold.labelled, [])[0], fold.test)
            return *self._fit(labelled, []), temperature
        rows, withheld = substituted.calibration_set(
            self._request.materials.corpora, ambiguous(self._inventory)
        )
        model, resources = self._fit([], withheld)
        return model, resources, self._temperature(model, rows)

    def _fit(self, labelled: list[Document], withheld: Sequence[Document]) -> tuple[Model, Resources]:
        request = self._request
        sources = request.materials.corpora, request.ontologies
        knowledge = Knowledge(self._inventory, *sources, request.settings, withheld, Stopwatch())
        resources = Resources(knowledge, labelled, request.track, request.seed, self._checkpoints)
        model = request.adapter.build(request.settings)
        model.fit(labelled, resources)
        return model, resources

    def _temperature(self, model: Model, documents: list[Document]) -> float:
        names = sense_names(self._inventory)
        mentions = [mention for _, mention in mentions_of(documents)]
        answers = model.predict([document.without_senses() for document in documents])
        answers = [among_candidates(a, names[m.abbreviation]) for a, m in zip(answers, mentions, strict=True)]
        return best_temperature(answers, [mention.sense or "" for mention in mentions])


def _gate(labelled: list[Document], resources: Resources) -> Model:
    """Other models only choose among the candidates, so `hybrid` says whether any of them fits."""
    shared = {
        name: value
        for name, value in resources.knowledge.settings
        if name.startswith(("vector", "all_", "workers"))
    }
    gate = Hybrid(HybridSettings.parse(shared))
    gate.fit(labelled, resources.under(gate.settings, "gate"))
    return gate
