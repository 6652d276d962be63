"""The mixture of regressions with hidden regimes, and one step of its fit by EM."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from ..types import Floats

_LEAST_VARIANCE, _RIDGE, _HALVINGS = 1e-4, 1e-8, 8


@dataclass(frozen=True)
class Model:
    """After `shares`, each array starts with an axis for the cluster and one for the regime."""

    shares: Floats
    beta: Floats
    variance: Floats
    switch: Floats

    @property
    def size(self) -> tuple[int, int, int]:
        """The numbers of clusters and of regimes, and the degree of the polynomials."""
        return len(self.shares), self.beta.shape[1], self.beta.shape[2] - 1

    @property
    def parameters(self) -> int:
        clusters, regimes, degree = self.size
        return clusters - 1 + clusters * regimes * (degree + 2) + 2 * clusters * (regimes - 1)


def design(time: Floats, degree: int) -> Floats:
    """The powers of time, differenced as the series are."""
    return np.diff(np.vander(time, degree + 1, increasing=True), axis=0, prepend=0)


def expect(model: Model, steps: Floats, time: Floats) -> tuple[float, Floats, Floats]:
    """The log-likelihood, each site's chance of each cluster, and each step's chance of each regime given that."""
    log_odds = log_softmax(model.switch @ np.array([time**0, time]), axis=1)
    level = log_odds - np.log(2 * np.pi * model.variance)[:, :, None] / 2
    chances = steps - (model.beta @ design(time, model.size[2]).T).astype(steps.dtype)[:, :, None]
    chances *= chances
    chances *= (-0.5 / model.variance).astype(steps.dtype)[:, :, None, None]
    chances += level.astype(steps.dtype)[:, :, None]
    top = chances.max(axis=1, keepdims=True)
    total = np.exp(np.maximum(chances - top, -60), out=chances).sum(axis=1, keepdims=True)
    joint = np.log(model.shares + 1e-300)[:, None] + (top + np.log(total)).sum(axis=(1, 3), dtype=float)
    return float(np.logaddexp.reduce(joint).sum()), np.maximum(softmax(joint, axis=0), 1e-10), chances / total


def maximise(model: Model, steps: Floats, time: Floats, membership: Floats, regimes: Floats) -> Model:
    """Each change raises the expected likelihood, so the likelihood never falls."""
    weights, powers = regimes * membership.astype(steps.dtype)[:, None, :, None], design(time, model.size[2])
    count, total, square = (np.einsum("gknt,nt->gkt", weights, steps**power).astype(float) for power in range(3))
    # The ridge pulls towards the last estimate, not towards zero.
    normal = np.einsum("gkt,tp,tq->gkpq", count, powers, powers) + _RIDGE * np.eye(powers.shape[1])
    beta = np.linalg.solve(normal, (total @ powers + _RIDGE * model.beta)[..., None])[..., 0]
    fitted = beta @ powers.T
    variance = np.sum(square - 2 * fitted * total + count * fitted**2, axis=2) / (count.sum(axis=2) + 1e-300)
    switch = np.array([_newton_step(*each, time) for each in zip(model.switch, count, strict=True)])
    return Model(membership.mean(axis=1), beta, np.maximum(variance, _LEAST_VARIANCE), switch)


def _newton_step(switch: Floats, count: Floats, time: Floats) -> Floats:
    """For one cluster's odds of its regimes, halved until it helps. The first regime's stay at zero."""
    basis, free = np.array([time**0, time]), len(switch) - 1
    if not free:
        return switch
    chance, total = softmax(switch @ basis, axis=0)[1:], count.sum(axis=0)
    slope = (count[1:] - chance * total) @ basis.T
    curvature = np.einsum("jt,jkt,pt,qt->jpkq", chance * total, np.eye(free)[:, :, None] - chance, basis, basis)
    step = np.linalg.solve(curvature.reshape(2 * free, -1) + 1e-6 * np.eye(2 * free), slope.ravel()).reshape(free, 2)
    tries = [switch + np.vstack([[0, 0], step]) / 2**halving for halving in range(_HALVINGS)]
    before = np.sum(count * log_softmax(switch @ basis, axis=0))
    return next((each for each in tries if np.sum(count * log_softmax(each @ basis, axis=0)) >= before), switch)
