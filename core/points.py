"""Dated points, and the bookkeeping that makes a result independent of row order."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from .numerics.runs import starts_run
from .types import NOISE, Bools, Floats, InputError, Ints


@dataclass(frozen=True)
class Points:
    """Places with times. `coords` holds x and y on a plane, or the three geocentric axes on the globe."""

    coords: Floats
    time: Floats
    group: Ints

    @classmethod
    def of(cls, coords: ArrayLike, time: ArrayLike | None = None, group: ArrayLike | None = None) -> "Points":
        """Check and convert arrays. Groups are any values that sort, and are clustered apart. No time is time 0."""
        places = np.asarray(coords, float)
        times = np.zeros(len(places)) if time is None else np.asarray(time, float)
        codes = np.zeros(times.shape, int) if group is None else np.unique(group, return_inverse=True)[1]
        if times.ndim != 1 or codes.shape != times.shape or places.shape not in ((len(times), 2), (len(times), 3)):
            raise InputError("Give a row of two or three coordinates for each time, and one group for each.")
        if not (np.isfinite(places).all() and np.isfinite(times).all()):
            raise InputError("Coordinates and times must be finite. Leave out the rows that are not.")
        return cls(places, times, codes)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Points":
        return Points(self.coords[rows], self.time[rows], self.group[rows])

    def timeless(self) -> "Points":
        return replace(self, time=np.zeros(len(self)))

    def content_order(self, *more: np.ndarray | None) -> Ints:
        """The rows by group, time, coordinates and any `more`: the order in which methods work and break ties."""
        order = np.argsort(self.time)
        if self.group.any():
            order = order[np.argsort(self.group[order].astype(np.min_scalar_type(self.group.max())), kind="stable")]
        # Sorting by every key is slow, and only rows of one instant need it.
        is_new = starts_run(self.group[order], self.time[order])
        tied = np.flatnonzero(~(is_new & np.append(is_new[1:], True)))
        rows = order[tied]
        keys = [np.cumsum(is_new)[tied], *self.coords[rows].T, *(each[rows] for each in more if each is not None), rows]
        order[tied] = rows[np.lexsort(keys[::-1])]
        return order


def number_by_start(labels: Ints, points: Points) -> Ints:
    """Renumber clusters from 0 by the time of their first point. The points are in content order."""
    first = np.full(labels.max(initial=0) + 2, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    first = first[:-1][first[:-1] < len(labels)]
    by_start = first[np.lexsort((first, *points.coords[first].T[::-1], points.time[first]))]
    numbers = np.full(labels.max(initial=0) + 2, NOISE)
    numbers[labels[by_start]] = np.arange(len(by_start))
    return numbers[labels]


def number_by_size(labels: Ints, weights: Floats | None = None) -> Ints:
    """Renumber clusters from 0, the largest first. Of equals, the one with the earlier row comes first."""
    found, first, cluster = np.unique(labels, return_index=True, return_inverse=True)
    size = np.where(found == NOISE, -np.inf, np.bincount(cluster, weights))
    return np.where(labels == NOISE, NOISE, np.argsort(np.lexsort((first, -size)))[cluster])
