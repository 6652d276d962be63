"""The rate at which an event triggers others, and its fit by maximum likelihood."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import exprel

from ..types import Floats, Ints

_DERIVATIVE_STEP = 1e-5


def omori_integral(delay: Floats | float, c: float, p: float) -> Floats:
    """Of (1 + t / c)^-p, from 0 to the delay."""
    log_span = np.log1p(delay / c)
    return c * log_span * exprel((1 - p) * log_span)


class Law(NamedTuple):
    """The parameters of ETAS. Those that are scales are held as logarithms, in which the fit is well behaved."""

    log_productivity: float
    alpha: float
    log_c: float
    p: float
    log_spread: float
    gamma: float
    q: float

    def omori_integral(self, delay: Floats | float) -> Floats:
        return omori_integral(delay, np.exp(self.log_c), self.p)


@dataclass(frozen=True)
class Pairs:
    """A row for each child and a column for each of its possible parents, in single precision for speed.

    Times are in lengths of the record, and magnitudes are above that of completeness. A pair stands for `weight` pairs.
    """

    delay: Floats
    squared_distance: Floats
    magnitude: Floats
    weight: Floats

    def __getitem__(self, children: Ints | slice) -> "Pairs":
        return Pairs(*(values[children] for values in vars(self).values()))


class Rates:
    """The rate of triggering for each pair, and the terms that its derivatives share."""

    def __init__(self, law: Law, pairs: Pairs) -> None:
        self._law, self._pairs = law, pairs
        # Python's floats leave the arrays in single precision.
        _, alpha, log_c, p, log_spread, gamma, q = map(float, law)
        self._late = pairs.delay * float(np.exp(-log_c))
        self._far = pairs.squared_distance * np.exp(-2 * log_spread - gamma * pairs.magnitude)
        self._log_late, self._log_far = np.log(1 + self._late), np.log(1 + self._far)
        scale = float(_log_scale(law))
        self.each = np.exp(scale + (alpha - gamma) * pairs.magnitude - p * self._log_late - q * self._log_far)
        self._weighted = self.each * pairs.weight
        self.total = self._weighted.sum(axis=1).astype(float)

    def slopes(self, rate: Floats) -> Floats:
        """The derivatives of the sum of the children's log `rate`, with `_log_scale` held still."""
        law, magnitude = self._law, self._pairs.magnitude
        share = self._weighted / rate[:, None].astype(np.float32)
        widening = law.q * (self._far / (1 + self._far))
        terms = [
            magnitude,
            law.p * (self._late / (1 + self._late)),
            -self._log_late,
            2 * widening,
            (widening - 1) * magnitude,
            -self._log_far,
        ]
        return np.array([0, *(np.einsum("ij,ij->i", share, term).sum(dtype=float) for term in terms)])


class Parents:
    """All events as parents. Those alike in magnitude and in the time that is left to them are counted together."""

    def __init__(self, magnitude: Floats, time_left: Floats) -> None:
        rounded = np.round(magnitude, 2) + 1j * np.round(np.log(np.maximum(time_left, 1e-12)), 1)
        kinds, self._count = np.unique(rounded, return_counts=True)
        self._magnitude, self._time_left = kinds.real, np.exp(kinds.imag)

    def children(self, law: Law) -> float:
        """The number that the law expects within the record."""
        in_record = law.omori_integral(self._time_left) / law.omori_integral(1)
        return float(np.sum(self._count * np.exp(law.log_productivity + law.alpha * self._magnitude) * in_record))


def fit_law(start: Law, bounds: Floats, pairs: Pairs, background: Floats, parents: Parents, share: float) -> Law:
    """The likeliest law, given the background's rate at each child. These are `share` of all triggered events."""

    def cost(values: Floats) -> tuple[float, Floats]:
        law = Law(*values.tolist())
        rates = Rates(law, pairs)
        rate = background + rates.total
        triggered = np.sum(rates.total / rate)
        steps = _DERIVATIVE_STEP * np.eye(len(law))
        smooth = [
            share * parents.children(each) - triggered * _log_scale(each) for each in map(Law._make, values + steps)
        ]
        expected = share * parents.children(law)
        slopes = (np.array(smooth) - expected + triggered * _log_scale(law)) / _DERIVATIVE_STEP - rates.slopes(rate)
        return (expected - np.log(rate / background).sum()) / len(rate), slopes / len(rate)

    options = {"maxfun": 40, "ftol": 1e-7, "gtol": 1e-4}
    return Law(*minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x.tolist())


def _log_scale(law: Law) -> float:
    """The log of the productivity over the integrals of the two power laws."""
    area = np.log(np.pi / (law.q - 1)) + 2 * law.log_spread
    return float(law.log_productivity - np.log(law.omori_integral(1)) - area)
