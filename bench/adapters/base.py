"""What the harness asks of a model."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from numpy.typing import NDArray

from bench.data.words import Vocabulary
from bench.errors import UserError
from bench.records import Document, Inventory, Label, Mention, mentions_of
from bench.settings import Settings
from bench.supervision.contexts import Contexts

if TYPE_CHECKING:
    from bench.supervision.resources import Resources

Probabilities = dict[str, float]
"""From the name of a candidate sense to its probability. Empty when the model has no answer."""


class Answer(dict[str, float]):
    """Probabilities, with the label that the model would choose from all of them, or None for no label."""

    def __init__(self, probabilities: Iterable[tuple[str, float]], unrestricted: Label | None) -> None:
        super().__init__(probabilities)
        self.unrestricted = unrestricted


def among_candidates(answer: Mapping[str, float], candidates: Sequence[str]) -> Probabilities:
    """The answer rescaled over the candidates, or no answer if it gives them no valid probability."""
    chances = {name: float(answer.get(name, 0)) for name in candidates}
    total = sum(chances.values())
    if not 0 < total < math.inf or min(chances.values()) < 0:
        return {}
    return {name: round(chance / total, 8) for name, chance in chances.items()}


def sense_names(inventory: Inventory) -> dict[str, list[str]]:
    return {abbreviation: [sense.name for sense in senses] for abbreviation, senses in inventory.items()}


def save_senses(senses: Mapping[str, list[str]], folder: Path) -> None:
    (folder / "senses.json").write_text(json.dumps(senses))


def load_senses(folder: Path) -> dict[str, list[str]]:
    return json.loads((folder / "senses.json").read_text())  # type: ignore[no-any-return]


class Model(ABC):
    """The constructor only stores settings, and each fold gets a new instance."""

    settings_class: ClassVar[type[Settings]] = Settings
    calibrated: ClassVar[bool] = False
    """Whether its probabilities are to be taken as they are, any remainder being that no candidate fits."""

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    @classmethod
    def build(cls, settings: Any) -> "Model":
        """The model for these settings, which may be of another class."""
        return cls(settings)

    def external_digests(self) -> dict[str, str]:
        """Of what the model reads beside its resources, such as an encoder. Asked for before any work."""
        return {}

    @abstractmethod
    def fit(self, labelled: Sequence[Document], resources: "Resources") -> None:
        """`labelled` is empty on the distant track."""

    @abstractmethod
    def predict(self, documents: Sequence[Document]) -> list[Probabilities]:
        """One answer for each mention, in order."""

    def details(self) -> dict[str, Any]:
        """Plain data about the fit, for the result. Never note text."""
        return {}

    def save(self, folder: Path) -> None:
        """Write all that `predict` needs into an empty folder, with no pickle and no note text."""
        raise UserError(f"{type(self).__name__} cannot be saved. Give it the methods save and load.")

    def load(self, folder: Path) -> None:
        """Take the place of `fit`, from what `save` wrote."""
        raise UserError(f"{type(self).__name__} cannot be loaded. Give it the methods save and load.")


class PerAbbreviationModel(Model):
    """A model with a classifier for each abbreviation that has more than one sense."""

    senses: dict[str, list[str]]
    keeps_checkpoints: ClassVar[bool] = False
    """Whether `fit_each` finds the abbreviations that an earlier call has fitted."""

    def fit(self, labelled: Sequence[Document], resources: "Resources") -> None:
        self.senses = sense_names(resources.inventory)
        self.fit_each([short for short, senses in self.senses.items() if len(senses) > 1], resources)

    @abstractmethod
    def fit_each(self, abbreviations: Sequence[str], resources: "Resources") -> None: ...

    @abstractmethod
    def classify(self, abbreviation: str, contexts: Contexts) -> NDArray[Any] | None:
        """A row of probabilities for each context, or None if there was nothing to learn from."""

    def predict(self, documents: Sequence[Document]) -> list[Probabilities]:
        by_abbreviation: dict[str, dict[int, tuple[Document, Mention]]] = {}
        answers: list[Probabilities] = []
        for place, (document, mention) in enumerate(mentions_of(documents)):
            senses = self.senses.get(mention.abbreviation, ())
            answers.append({senses[0]: 1.0} if len(senses) == 1 else {})
            if len(senses) > 1:
                by_abbreviation.setdefault(mention.abbreviation, {})[place] = (document, mention)
        vocabulary = Vocabulary()
        for abbreviation, mentions in by_abbreviation.items():
            rows = self.classify(
                abbreviation, Contexts.around(mentions.values(), self.settings.window, vocabulary)
            )
            if rows is not None:
                for place, row in zip(mentions, rows.tolist(), strict=True):
                    answers[place] = dict(zip(self.senses[abbreviation], row, strict=True))
        return answers

    def save(self, folder: Path) -> None:
        save_senses(self.senses, folder)

    def load(self, folder: Path) -> None:
        self.senses = load_senses(folder)
