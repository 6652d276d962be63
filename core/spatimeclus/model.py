"""The mixture of regressions with hidden regimes, and one step of its fit by EM."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from ..numerics.runs import starts_run
from ..types import Floats
from .steps import Steps

_LEAST_VARIANCE, _RIDGE, _HALVINGS = 1e-5, 1e-10, 8


@dataclass(frozen=True)
class Model:
    """After `shares`, each array starts with an axis for the cluster and one for the regime."""

    shares: Floats
    beta: Floats
    variance: Floats
    switch: Floats

    @property
    def parameters(self) -> int:
        clusters, regimes, curves = self.beta.shape
        return clusters - 1 + clusters * regimes * (curves + 1) + 2 * clusters * (regimes - 1)


@dataclass(frozen=True)
class Design:
    """Each column's time, from 0 to 1, and its value on each of the curves of which a regime's is a sum."""

    time: Floats
    curves: Floats

    @classmethod
    def of(cls, time: Floats, degree: int, shapes: Floats) -> "Design":
        return cls(time, np.hstack([np.vander(time, degree + 1, increasing=True), shapes]))


def expect(model: Model, steps: Steps, design: Design) -> tuple[float, Floats, Floats]:
    """The log-likelihood, each site's chance of each cluster, and each step's chance of each regime given that."""
    time, precision = design.time[steps.column], steps.size.dtype
    log_odds = log_softmax(model.switch @ np.array([time**0, time]), axis=1)
    level = log_odds - np.log(2 * np.pi * model.variance[:, :, None] * steps.widening**2) / 2
    chances = steps.size - (model.beta @ steps.along(design.curves).T).astype(precision).take(steps.kind, axis=2)
    chances *= chances
    chances *= (-0.5 / model.variance).astype(precision)[:, :, None]
    chances += level.astype(precision).take(steps.kind, axis=2)
    top = chances.max(axis=1, keepdims=True)
    total = np.exp(np.maximum(chances - top, -60), out=chances).sum(axis=1, keepdims=True)
    by_site = np.add.reduceat((top + np.log(total))[:, 0], np.flatnonzero(starts_run(steps.site)), axis=1, dtype=float)
    joint = np.log(model.shares + 1e-300)[:, None] + by_site
    return float(np.logaddexp.reduce(joint).sum()), np.maximum(softmax(joint, axis=0), 1e-10), chances / total


def maximise(model: Model, steps: Steps, design: Design, membership: Floats, regimes: Floats) -> Model:
    """Each change raises the expected likelihood, so the likelihood never falls."""
    weights = regimes * membership.astype(steps.size.dtype).take(steps.site, axis=1)[:, None]
    by_step, shape = np.ascontiguousarray(weights.reshape(-1, len(steps.size)).T), (*weights.shape[:2], -1)
    count, total, square = ((summing @ by_step).T.reshape(shape).astype(float) for summing in steps.summing)
    curves = steps.along(design.curves)
    # The ridge pulls towards the last estimate, not towards zero.
    ridge = _RIDGE * (1 + count.sum(axis=2, keepdims=True))
    normal = (count[:, :, None] * curves.T) @ curves + ridge[..., None] * np.eye(curves.shape[1])
    beta = np.linalg.solve(normal, (total @ curves + ridge * model.beta)[..., None])[..., 0]
    fitted = beta @ curves.T
    variance = np.sum(square - 2 * fitted * total + count * fitted**2, axis=2) / (count.sum(axis=2) + 1e-300)
    time = design.time[steps.column]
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
