"""A saved model that finds abbreviations in notes, and expands those that it is sure of."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from bench.adapters.base import Model, Probabilities, among_candidates, sense_names
from bench.adapters.storage import load_model
from bench.data.detection import Casing, Detector
from bench.data.files import MAX_NOTE_CHARACTERS
from bench.data.words import without_tags
from bench.errors import UserError
from bench.expansion.calibration import tempered
from bench.expansion.defined import Defined, defined_in, singular
from bench.expansion.records import Expansion, FoundMention
from bench.expansion.wording import rewritten, wording
from bench.records import Document, Inventory, Mention, mentions_of

FILE, GATE = "expander.json", "gate"
THRESHOLD = 0.9
_CHARACTERS_AT_ONCE = 500_000
_LEAST_ALTERNATIVE = 0.001


class Lexicon(BaseModel):
    """What `bench train` saves beside the model."""

    inventory: Inventory
    stop: list[str]
    ordinary: list[str]
    never_words: list[str]
    temperature: float | None
    """None for a model whose own probabilities are calibrated."""


class _Place(NamedTuple):
    start: int
    end: int
    abbreviation: str
    plural: bool
    definition: Defined | None


class Expander:
    def __init__(self, folder: str | Path, threshold: float = THRESHOLD, device: str = "auto") -> None:
        if not 0 <= threshold <= 1:
            raise UserError(f"The threshold is a probability from 0 to 1, not {threshold}.")
        folder = Path(folder).expanduser()
        self._folder, self._device, self.threshold = folder.resolve(), device, threshold
        if not (folder / FILE).is_file():
            raise UserError(f"{folder} is not a folder that `bench train` wrote. Run it, and give its --out.")
        self.model: Model = load_model(folder, device)
        try:
            lexicon = Lexicon.model_validate_json((folder / FILE).read_bytes())
        except (OSError, ValueError) as error:
            raise UserError(f"{folder / FILE} is damaged. Run `bench train` again.") from error
        self._gate = None if lexicon.temperature is None else load_model(folder / GATE)
        self.inventory, self._temperature = lexicon.inventory, lexicon.temperature or 1
        self._candidates = sense_names(self.inventory)
        casing = Casing(*map(frozenset, (lexicon.stop, lexicon.ordinary, lexicon.never_words)))
        self._detector = Detector(self.inventory, casing)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process opens the folder for itself."""
        written = (self._folder / FILE).stat().st_mtime_ns
        return _reopened, (self._folder, self.threshold, self._device, written)

    def expand(self, text: str) -> Expansion:
        return next(self.expand_all([text]))

    def expand_all(self, texts: Iterable[str]) -> Iterator[Expansion]:
        """In order, holding only a batch at a time."""
        if isinstance(texts, str):
            raise UserError("expand_all takes several notes. For one, use expand.")
        batch, size = [], 0
        for text in texts:
            if not isinstance(text, str):
                raise UserError(f"A note must be a str, not {type(text).__name__}.")
            if len(text) > MAX_NOTE_CHARACTERS:
                raise UserError(
                    f"The limit is {MAX_NOTE_CHARACTERS:,} characters a note. Give each note apart."
                )
            batch.append(text)
            if (size := size + len(text) + 100) > _CHARACTERS_AT_ONCE:
                yield from self._expand(batch)
                batch, size = [], 0
        yield from self._expand(batch)

    def _expand(self, texts: Sequence[str]) -> Iterator[Expansion]:
        places = list(map(self._places, texts))
        documents = [
            Document("", text, tuple(Mention(*place[:3]) for place in its if self._needs_model(place)))
            for text, its in zip(texts, places, strict=True)
        ]
        answers = iter(self._answers([document for document in documents if document.mentions]))
        for text, its in zip(texts, places, strict=True):
            mentions = [
                self._mention(text, place, next(answers) if self._needs_model(place) else {}) for place in its
            ]
            yield {"text": rewritten(text, mentions), "mentions": mentions}

    def _answers(self, documents: Sequence[Document]) -> list[Probabilities]:
        """Calibrated, and short of 1 by the chance that no candidate fits."""
        answers = self.model.predict(documents)
        if self._gate is None:
            return answers
        calibrated = []
        for (_, mention), answer, fits in zip(
            mentions_of(documents), answers, self._gate.predict(documents), strict=True
        ):
            names = self._candidates[mention.abbreviation]
            shares = (
                tempered(among_candidates(answer, names), self._temperature) if names[1:] else {names[0]: 1.0}
            )
            calibrated.append({name: share * sum(fits.values()) for name, share in shares.items()})
        return calibrated

    def _needs_model(self, place: _Place) -> bool:
        return not place.definition and place.abbreviation in self.inventory

    def _places(self, text: str) -> list[_Place]:
        """A use takes the last definition before it, or else the first."""
        text = without_tags(text)
        definitions: dict[str, list[Defined]] = {}
        for defined in defined_in(text, self.inventory):
            definitions.setdefault(singular(text[defined.start : defined.end]), []).append(defined)
        places = []
        for start, end, short, plural in self._detector.find(text, definitions):
            short = short or text[start:end]
            its = definitions.get(short)
            definition = its[max(bisect_right(its, start, key=lambda d: d.start) - 1, 0)] if its else None
            places.append(_Place(start, end, short, plural, definition))
        return places

    def _mention(self, text: str, place: _Place, answer: Probabilities) -> FoundMention:
        start, end, short, plural, definition = place
        sense: str | None
        chances = (
            [(definition.sense, 1.0)]
            if definition
            else sorted(answer.items(), key=itemgetter(1), reverse=True)
        )
        sense, probability = chances[0] if chances else (None, None)
        if probability is None or probability < self.threshold:
            sense = None
        is_defining = definition and definition.start == start
        expansion = wording(text, start, end, short, sense, plural) if sense and not is_defining else None
        unanswered = "unsure" if short in self.inventory else "unknown"
        return {
            "start": start,
            "end": end,
            "abbreviation": short,
            "sense": sense,
            "probability": None if probability is None else round(probability, 4),
            "source": "definition" if definition else "model",
            "alternatives": [
                {"sense": name, "probability": round(chance, 4)}
                for name, chance in chances[bool(sense) :]
                if chance >= _LEAST_ALTERNATIVE
            ],
            "status": "expanded" if expansion else "kept" if sense else unanswered,  # type: ignore[typeddict-item]
            "expansion": expansion,
        }


@lru_cache(maxsize=1)
def _reopened(folder: Path, threshold: float, device: str, written: int) -> Expander:
    """A pool sends the expander with every task."""
    return Expander(folder, threshold, device)


def load(folder: str | Path, *, threshold: float = THRESHOLD, device: str = "auto") -> Expander:
    """Open what `bench train` saved. A sense that is less likely than `threshold` is not given."""
    return Expander(folder, threshold, device)
