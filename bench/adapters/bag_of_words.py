"""Linear baselines on the words around a mention: a TF-IDF SVM, and Finley et al.'s two classifiers."""

import json
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveFloat
from safetensors.numpy import load_file, save_file
from scipy.special import softmax
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from bench.adapters.base import PerAbbreviationModel
from bench.progress import tracked
from bench.settings import Settings
from bench.supervision.contexts import Contexts
from bench.supervision.resources import Resources
from bench.supervision.samplers import draw


class BagOfWordsSettings(Settings):
    classifier: Literal["svm", "naive_bayes", "logistic"] = "svm"
    regularisation: PositiveFloat = 1.0


class _Linear(NamedTuple):
    """What each of the classifiers comes down to, so that it is saved as arrays."""

    words: list[str]
    idf: NDArray[Any]
    """Empty for plain counts."""
    weights: NDArray[Any]
    biases: NDArray[Any]
    senses: NDArray[Any]

    def features(self, rows: list[list[str]]) -> Any:
        if not self.words:
            return np.zeros((len(rows), 0))
        counts = CountVectorizer(analyzer=list, vocabulary=self.words).transform(rows)
        if not len(self.idf):
            return counts
        weighting = TfidfTransformer(sublinear_tf=True)
        weighting.idf_ = self.idf
        return weighting.transform(counts)


class BagOfWords(PerAbbreviationModel):
    settings_class = BagOfWordsSettings
    settings: BagOfWordsSettings

    def fit_each(self, abbreviations: Sequence[str], resources: Resources) -> None:
        settings = self.settings
        self.classifiers: dict[str, _Linear] = {}
        # So that the number of cores cannot change a prediction.
        with threadpool_limits(1):
            for abbreviation in tracked(abbreviations, "Fitting", len(abbreviations)):
                pool = resources.pool(abbreviation, settings.sampler, validation=False)
                seed = resources.seed_for(abbreviation)
                rows = draw(
                    pool.layout, settings.sampler, settings.temperature, settings.rows_per_sense, seed
                )
                if len(rows):
                    words = pool.contexts(settings.window).take(rows).word_lists()
                    vocabulary = sorted(set(chain.from_iterable(words)) & resources.common_words)
                    self.classifiers[abbreviation] = self._fit(
                        vocabulary, words, pool.layout.sense[rows], seed
                    )

    def _fit(self, vocabulary: list[str], rows: list[list[str]], labels: NDArray[Any], seed: int) -> _Linear:
        kind, strength = self.settings.classifier, self.settings.regularisation
        senses, counts = np.unique(labels, return_counts=True)
        prior = _Linear([], np.empty(0), np.empty((len(senses), 0)), np.log(counts), senses)
        if len(senses) == 1 or not vocabulary:
            return prior
        linear = prior._replace(words=vocabulary)
        features = linear.features(rows)
        if kind == "naive_bayes":
            return linear._replace(
                weights=MultinomialNB(alpha=strength).fit(features, labels).feature_log_prob_
            )
        if kind == "logistic":
            fitted = LogisticRegression(C=1 / strength, max_iter=1000).fit(features, labels)
        else:
            weighting = TfidfTransformer(sublinear_tf=True).fit(features)
            linear = linear._replace(idf=weighting.idf_)
            fitted = LinearSVC(C=1 / strength, random_state=seed).fit(weighting.transform(features), labels)
        weights, biases = fitted.coef_, fitted.intercept_
        if len(senses) == 2:  # One score stands for both.
            weights, biases = np.vstack([np.zeros_like(weights), weights]), np.append(0, biases)
        return linear._replace(weights=weights, biases=biases)

    def classify(self, abbreviation: str, contexts: Contexts) -> NDArray[Any] | None:
        """An SVM has margins only. Their softmax keeps the order, but is not calibrated."""
        if (linear := self.classifiers.get(abbreviation)) is None:
            return None
        scores = linear.features(contexts.word_lists()) @ linear.weights.T + linear.biases
        probabilities = np.zeros((len(contexts), len(self.senses[abbreviation])))
        probabilities[:, linear.senses] = softmax(scores, axis=1)
        return probabilities

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / "words.json").write_text(
            json.dumps({short: c.words for short, c in self.classifiers.items()})
        )
        arrays = {
            f"{name} {short}": np.ascontiguousarray(getattr(linear, name))
            for short, linear in self.classifiers.items()
            for name in _Linear._fields[1:]
        }
        save_file(arrays, folder / "classifiers.safetensors")

    def load(self, folder: Path) -> None:
        super().load(folder)
        arrays = load_file(folder / "classifiers.safetensors")
        self.classifiers = {
            short: _Linear(words, *(arrays[f"{name} {short}"] for name in _Linear._fields[1:]))
            for short, words in json.loads((folder / "words.json").read_text()).items()
        }
