"""Each region's median and quartiles at each time, and what sets it apart from the others."""

from dataclasses import dataclass

import numpy as np

from ..types import Floats, Ints
from .readings import Readings

_QUARTILES = np.array([0.25, 0.5, 0.75])


@dataclass(frozen=True)
class Profiles:
    """The other arrays have a row for each region and a column for each of the `times`. NaN is a gap."""

    times: Floats
    count: Ints
    lower: Floats
    median: Floats
    upper: Floats


@dataclass(frozen=True)
class Trait:
    """How a region differs most from the others, with a figure for it and the `usual` one for them.

    It is "higher" or "lower" on average, "wider" or "narrower" between its quartiles, "restless" or "steady" in its
    median, or else has its own "timing". `at` is the column at which the medians differ most. `strength` is the mean
    difference, in the others' ranges between quartiles.
    """

    kind: str
    own: float
    usual: float
    at: int
    strength: float


def profiles_of(readings: Readings, labels: Ints) -> Profiles:
    """O(readings log readings) time."""
    times, column = readings.on_one_clock()
    region = np.repeat(labels.astype(np.min_scalar_type(labels.max(initial=0))), np.diff(readings.starts))
    shape = labels.max(initial=-1) + 1, len(times)
    count, quartiles = np.zeros(shape, int), np.full((3, *shape), np.nan)
    by_region, ends = np.argsort(region, kind="stable"), np.cumsum(np.bincount(region))
    for at, rows in enumerate(np.split(by_region, ends)[:-1]):
        values, columns = readings.value[rows], column[rows]
        order = np.argsort(values)
        values = values[order[np.argsort(columns[order], kind="stable")]]
        count[at] = np.bincount(columns, minlength=len(times))
        known = np.flatnonzero(count[at])
        places = (np.cumsum(count[at]) - count[at])[known] + _QUARTILES[:, None] * (count[at, known] - 1)
        below, above = values[np.floor(places).astype(np.int64)], values[np.ceil(places).astype(np.int64)]
        quartiles[:, at, known] = below + (above - below) * (places % 1)
    return Profiles(times, count, *quartiles)


def trait_of(profiles: Profiles, region: int) -> Trait | None:
    """Against the other regions' mean, at the times when both have readings. None if there are no such times."""
    others = profiles.count * (np.arange(len(profiles.count)) != region)[:, None]
    known = np.flatnonzero(profiles.count[region] * others.any(axis=0))
    if not len(known):
        return None
    (median, their_median), (spread, their_spread) = (
        (each[region, known], np.average(np.nan_to_num(each[:, known]), axis=0, weights=others[:, known]))
        for each in (profiles.median, profiles.upper - profiles.lower)
    )
    shift, widening = median - their_median, spread - their_spread
    distance, swing = np.abs(shift).mean(), median.std() - their_median.std()
    farthest = int(known[np.abs(shift).argmax()])
    strength = float(max(distance, abs(widening.mean())) / (their_spread.mean() or 1))
    if abs(widening.mean()) > distance:
        kind, figures = "wider" if widening.mean() > 0 else "narrower", (spread.mean(), their_spread.mean())
    elif abs(shift.mean()) > max(distance / 2, abs(swing)):
        kind, figures = "higher" if shift.mean() > 0 else "lower", (median.mean(), their_median.mean())
        farthest = int(known[np.argmax(shift * shift.mean())])
    elif abs(swing) > distance / 2:
        kind, figures = "restless" if swing > 0 else "steady", (median.std(), their_median.std())
    else:
        kind, figures = "timing", (profiles.median[region, farthest], their_median[known == farthest][0])
    return Trait(kind, float(figures[0]), float(figures[1]), farthest, strength)
