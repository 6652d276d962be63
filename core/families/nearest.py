"""Nearest-neighbour links (Zaliapin and Ben-Zion 2013)."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from ..points import Points
from ..settings.families import FamilySettings
from ..types import Floats, Ints, Progress
from .links import Links
from .search import nearest_earlier

# The fractal dimension of epicentres, and eta's units of a year and a kilometre.
_DIMENSION = 1.6
_UNIT = 365.25 * 86_400 * 1000**_DIMENSION
_MIXTURE_ROUNDS = 300
# Two Gaussians make two clear hills when their means are this many deviations apart (Ashman's D).
_APART = 2
_ONE_HILL = (
    "The nearest-neighbour distances do not fall into two clear groups, so many links may be chance. "
    "METHOD 'etas' tests for triggering."
)


def nearest_neighbours(events: Points, magnitude: Floats, progress: Progress) -> tuple[Ints, Floats]:
    """Each event's nearest earlier one, and log10 of eta. That is infinite for the first of a group."""
    found = nearest_earlier(events, 10**magnitude, power=_DIMENSION, count=1, progress=progress)
    return found.rows[:, 0], np.log10(np.maximum(found.eta[:, 0] / _UNIT, 1e-99))


def nearest_links(events: Points, magnitude: Floats, given: FamilySettings, progress: Progress) -> Links:
    parent, log_eta = nearest_neighbours(events, magnitude, progress)
    longest, is_clear = given.log_eta, True
    if longest is None:
        longest, is_clear = _valley(log_eta[np.isfinite(log_eta)])
    is_linked = log_eta < longest
    parent = np.where(is_linked, parent, np.arange(len(events)))
    return Links(parent, 1.0 - is_linked, replace(given, log_eta=longest), () if is_clear else (_ONE_HILL,))


def _valley(log_eta: Floats) -> tuple[float, bool]:
    """Where the upper of two Gaussians takes over from the lower, to a hundredth, and whether they are well apart."""
    values, counts = np.unique(np.round(log_eta, 2), return_counts=True)
    if len(values) < 2:
        return float(np.min(values, initial=0)) - 1, False
    is_upper = values > np.average(values, weights=counts)
    shares = np.array([~is_upper, is_upper], float)
    for _ in range(_MIXTURE_ROUNDS):
        weight = shares * counts + 1e-12
        size = weight.sum(axis=1, keepdims=True)
        mean = weight @ values[:, None] / size
        # The rounding adds a variance, which keeps a Gaussian from closing on one value.
        variance = np.sum(weight * (values - mean) ** 2, axis=1, keepdims=True) / size + 1e-4
        shares = softmax(np.log(size) - np.log(variance) / 2 - (values - mean) ** 2 / (2 * variance), axis=0)
    is_past = (values > mean.min()) & (shares[mean.argmax()] >= 0.5)
    return float(values[is_past.argmax()]), bool(np.ptp(mean) > _APART * np.sqrt(variance.mean()))
