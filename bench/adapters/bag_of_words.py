"""Linear baselines on the words around a mention: a TF-IDF SVM, and Finley et al.'s two classifiers."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveFloat
from scipy.special import softmax
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from bench.adapters.base import PerAbbreviationModel
from bench.progress import tracked
from bench.settings import Settings
from bench.supervision.contexts import Contexts
from bench.supervision.resources import Resources
from bench.supervision.samplers import DEFAULT_TEMPERATURE, draw


class BagOfWordsSettings(Settings):
    classifier: Literal["svm", "naive_bayes", "logistic"] = "svm"
    regularisation: PositiveFloat = 1.0
    temperature: PositiveFloat = DEFAULT_TEMPERATURE


class BagOfWords(PerAbbreviationModel):
    settings_class = BagOfWordsSettings
    settings: BagOfWordsSettings

    def fit_each(self, abbreviations: Sequence[str], resources: Resources) -> None:
        settings = self.settings
        self.classifiers: dict[str, Any] = {}
        for abbreviation in tracked(abbreviations, "Fitting", len(abbreviations)):
            pool, seed = (
                resources.pool(abbreviation, settings.sampler, False),
                resources.seed_for(abbreviation),
            )
            rows = draw(pool.layout, settings.sampler, settings.temperature, settings.rows_per_sense, seed)
            if len(rows):
                words, senses = (
                    pool.contexts(settings.window).take(rows).word_lists(),
                    pool.layout.sense[rows],
                )
                learnable = len(set(senses)) > 1 and any(words)
                classifier = self._classifier(seed) if learnable else DummyClassifier()
                with threadpool_limits(1):  # So that the number of cores cannot change a prediction.
                    self.classifiers[abbreviation] = classifier.fit(words if learnable else senses, senses)

    def _classifier(self, seed: int) -> Any:
        strength = self.settings.regularisation
        if self.settings.classifier == "naive_bayes":
            return make_pipeline(CountVectorizer(analyzer=list), MultinomialNB(alpha=strength))
        if self.settings.classifier == "logistic":
            return make_pipeline(
                CountVectorizer(analyzer=list), LogisticRegression(C=1 / strength, max_iter=1000)
            )
        svm = LinearSVC(C=1 / strength, random_state=seed)
        return make_pipeline(TfidfVectorizer(analyzer=list, sublinear_tf=True), svm)

    def classify(self, abbreviation: str, contexts: Contexts) -> NDArray[Any] | None:
        if (classifier := self.classifiers.get(abbreviation)) is None:
            return None
        probabilities = np.zeros((len(contexts), len(self.inventory[abbreviation])))
        probabilities[:, classifier.classes_] = _probabilities(classifier, contexts.word_lists())
        return probabilities


def _probabilities(classifier: Any, words: list[list[str]]) -> Any:
    if hasattr(classifier, "predict_proba"):
        return classifier.predict_proba(words)
    # An SVM has margins only. Their softmax keeps the order, but is not calibrated.
    margins = classifier.decision_function(words)
    return softmax(np.column_stack([-margins, margins]) if margins.ndim == 1 else margins, axis=1)
