"""What the harness asks of a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from numpy.typing import NDArray

from bench.data.words import Vocabulary
from bench.records import Document, Inventory, Mention, mentions_of
from bench.settings import Settings
from bench.supervision.contexts import Contexts

if TYPE_CHECKING:
    from bench.supervision.resources import Resources

Probabilities = dict[str, float]
"""From the name of a candidate sense to its probability. Empty when the model has no answer."""


class Model(ABC):
    """The constructor only stores settings, and each fold gets a new instance."""

    settings_class: ClassVar[type[Settings]] = Settings

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    @abstractmethod
    def fit(self, labelled: Sequence[Document], resources: "Resources") -> None:
        """`labelled` is empty on the distant track."""

    @abstractmethod
    def predict(self, documents: Sequence[Document]) -> list[Probabilities]:
        """One answer for each mention, in order."""

    def details(self) -> dict[str, Any]:
        """Plain data about the fit, for the result. Never note text."""
        return {}


class PerAbbreviationModel(Model):
    """A model with a classifier for each abbreviation that has more than one sense."""

    inventory: Inventory

    def fit(self, labelled: Sequence[Document], resources: "Resources") -> None:
        self.inventory = resources.inventory
        self.fit_each([short for short, senses in self.inventory.items() if len(senses) > 1], resources)

    @abstractmethod
    def fit_each(self, abbreviations: Sequence[str], resources: "Resources") -> None: ...

    @abstractmethod
    def classify(self, abbreviation: str, contexts: Contexts) -> NDArray[Any] | None:
        """A row of probabilities for each context, or None if there was nothing to learn from."""

    def predict(self, documents: Sequence[Document]) -> list[Probabilities]:
        by_abbreviation: dict[str, dict[int, tuple[Document, Mention]]] = {}
        answers: list[Probabilities] = []
        for place, (document, mention) in enumerate(mentions_of(documents)):
            senses = self.inventory.get(mention.abbreviation, ())
            answers.append({senses[0].name: 1.0} if len(senses) == 1 else {})
            if len(senses) > 1:
                by_abbreviation.setdefault(mention.abbreviation, {})[place] = (document, mention)
        vocabulary = Vocabulary()
        for abbreviation, mentions in by_abbreviation.items():
            rows = self.classify(
                abbreviation, Contexts.around(mentions.values(), self.settings.window, vocabulary)
            )
            if rows is not None:
                names = [sense.name for sense in self.inventory[abbreviation]]
                for place, row in zip(mentions, rows.tolist(), strict=True):
                    answers[place] = dict(zip(names, row, strict=True))
        return answers
