"""Multinomial logistic regression with soft labels, whose weights shrink towards given ones."""

from typing import Any

import numpy as np

from bench.ragged import Floats

# Biases have larger gradients than weights. In these units, L-BFGS needs fewer steps.
_BIAS_UNIT = np.float32(0.3)


def fit_regression(
    features: Floats, masses: Floats, anchor: Floats, strength: float, start: Floats, steps: int
) -> Floats:
    """A row of weights for each class, with its bias last. `masses` gives each row's weight in each class."""
    from scipy.optimize import minimize  # Slow to import, and expanding notes has no use for it.

    totals, columns = masses.sum(axis=1), np.ascontiguousarray(masses.T)
    units = np.append(np.ones(features.shape[1], dtype=np.float32), _BIAS_UNIT)

    def loss_and_gradient(flat: Any) -> tuple[float, Any]:
        parameters = flat.reshape(start.shape).astype(np.float32) * units
        drift = parameters[:, :-1] - anchor
        logits = parameters[:, :-1] @ features.T + parameters[:, -1:]
        logits -= logits.max(axis=0)
        chances = np.exp(logits)
        sums = chances.sum(axis=0)
        errors = chances * (totals / sums) - columns
        loss = strength / 2 * (drift**2).sum(dtype=float) - (columns * (logits - np.log(sums))).sum(
            dtype=float
        )
        gradient = np.column_stack([errors @ features + strength * drift, errors.sum(axis=1)]) * units
        return loss, gradient.ravel().astype(float)

    found = minimize(
        loss_and_gradient, (start / units).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": steps}
    )
    return found.x.reshape(start.shape).astype(np.float32) * units  # type: ignore[no-any-return]


def logits_of(parameters: Floats, features: Floats) -> Floats:
    return features @ parameters[:, :-1].T + parameters[:, -1]
