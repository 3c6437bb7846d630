"""One abbreviation's regression: first on substituted rows, then with its real uses too."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from bench.adapters.hybrid.evidence import UNLABELLED, Evidence, NaturalUses
from bench.adapters.hybrid.reading import N_CONTEXT_BLOCKS, Reader
from bench.adapters.hybrid.regression import fit_regression, logits_of
from bench.adapters.hybrid.settings import HybridSettings
from bench.ragged import Floats

_FIRST_STEPS, _LATER_STEPS = 20, 12
_SPELLED_OUT_BONUS, _SURE = 2, 0.9
# Real uses can take up to this share of a class's weight, and labelled rows this share of the result.
_NATURAL_SHARE, _LABELLED_SHARE = 0.5, 0.6
_USES_FOR_HALF, _LABELS_FOR_HALF = 20, 10
_LABEL_FREQUENCY_WEIGHT = 0.5
# The regularised fit is underconfident on validation mentions.
_SHARPNESS = 1.3


class Trainer:
    def __init__(self, reader: Reader, background: Floats, settings: HybridSettings) -> None:
        self._reader, self._settings = reader, settings
        self._centre = background.sum(axis=0) / max(len(background), 1)
        self._background = background - self._centre

    def fit(self, evidence: Evidence) -> Floats:
        """A row of weights for each sense and for "none", with the bias last."""
        rows, n_classes, settings = evidence.substituted, len(evidence.names) + 1, self._settings
        one_hot = np.eye(n_classes, dtype=np.float32)
        parts = [self._features(rows.windows), self._background]
        background = np.tile(one_hot[-1] / max(len(self._background), 1), (len(self._background), 1))
        masses = np.vstack([one_hot[rows.classes] * rows.weights[:, None], background])

        anchor = np.zeros((n_classes, self._reader.size), dtype=np.float32)
        names = np.tile(evidence.names, N_CONTEXT_BLOCKS)
        anchor[:-1, : names.shape[1]] = settings.name_weight * names
        parameters = np.column_stack([anchor, np.zeros(n_classes, dtype=np.float32)])
        strength = settings.regularisation
        parameters = fit_regression(np.vstack(parts), masses, anchor, strength, parameters, _FIRST_STEPS)

        natural = self._features(evidence.uses.windows)
        weights = self._natural_weights(evidence.uses, logits_of(parameters, natural))
        if weights.any() or len(evidence.labels):
            used, half = (
                weights.any(axis=1),
                _USES_FOR_HALF + 0.2 * np.append(evidence.support, 500).clip(max=500),
            )
            masses = _mixed(masses, weights[used], half, _NATURAL_SHARE)
            masses = _mixed(masses, one_hot[evidence.labels], np.array(_LABELS_FOR_HALF), _LABELLED_SHARE)
            features = np.vstack([*parts, natural[used], self._features(evidence.labelled)])
            parameters = fit_regression(features, masses, anchor, strength, parameters, _LATER_STEPS)

        parameters[:, -1] -= parameters[:, :-1] @ self._centre
        parameters[:-1, -1] += self._log_priors(evidence)
        return parameters * np.float32(_SHARPNESS)

    def _features(self, windows: NDArray[np.int32]) -> Floats:
        return self._reader.features(windows) - self._centre  # type: ignore[no-any-return]

    def _natural_weights(self, uses: NaturalUses, logits: Floats) -> Floats:
        """A document's uses have the sense that it defines or else one that they make near certain."""
        counts = np.sqrt(np.bincount(uses.document))[:, None]
        pooled = np.zeros((len(counts), logits.shape[1]))
        np.add.at(pooled, uses.document, logits)
        pooled /= np.maximum(counts, 1) ** 1.5
        pooled[:, :-1] += _SPELLED_OUT_BONUS * uses.spells_out
        chances = softmax(pooled, axis=1) if len(pooled) else pooled
        weights = chances**2 * (chances > _SURE) * self._settings.self_training
        is_defined = uses.defined != UNLABELLED
        weights[is_defined] = np.eye(logits.shape[1])[uses.defined[is_defined]]
        return (weights / counts)[uses.document].astype(np.float32)  # type: ignore[no-any-return]

    def _log_priors(self, evidence: Evidence) -> NDArray[np.float64]:
        """Classes were fitted with equal weights, but a sense that is often written is likelier."""
        priors = self._settings.frequency_weight * np.log(evidence.own_rows + 3)
        labels = np.log(np.bincount(evidence.labels, minlength=len(priors)) + 1)
        return priors + _LABEL_FREQUENCY_WEIGHT * labels


def _mixed(masses: Floats, further: Floats, half: NDArray[np.float64], most: float) -> Floats:
    """Further rows take a share of each class's weight that grows with their number, towards `most`."""
    counts = further.sum(axis=0)
    shares = most * counts / (counts + half)
    return np.vstack([masses * (1 - shares), further * shares / np.maximum(counts, 1e-9)]).astype(np.float32)
