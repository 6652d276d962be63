"""Dated points, and the bookkeeping that makes a result independent of row order."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from .types import NOISE, Bools, Floats, InputError, Ints


@dataclass(frozen=True)
class Points:
    """Places with times. `coords` holds x and y on a plane, or the three geocentric axes on the globe."""

    coords: Floats
    time: Floats
    group: Ints

    @classmethod
    def of(cls, coords: ArrayLike, time: ArrayLike, group: ArrayLike | None = None) -> "Points":
        """Check and convert arrays. Groups are any values that sort, and are clustered apart."""
        places, times = np.asarray(coords, float), np.asarray(time, float)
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

    def content_order(self) -> Ints:
        """The rows by group, then time, then coordinates: the order in which methods work and break ties."""
        return np.lexsort((*self.coords.T[::-1], self.time, self.group))


def runs(values: np.ndarray) -> list[slice]:
    """The stretches of equal values."""
    edges = np.append(np.flatnonzero(starts_run(values)), len(values))
    return [slice(start, end) for start, end in pairwise(edges.tolist())]


def starts_run(*columns: np.ndarray) -> Bools:
    """Whether each row differs from the one before it."""
    starts = np.arange(len(columns[0])) == 0
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def first_alike(rows: np.ndarray) -> Ints:
    """For each row, the index of the first row that equals it."""
    order = np.lexsort(rows.T)
    starts = starts_run(*rows[order].T)
    return unsort(order[starts][np.cumsum(starts) - 1], order)


def unsort(values: np.ndarray, order: Ints) -> np.ndarray:
    """Undo `values = original[order]`."""
    original = np.empty_like(values)
    original[order] = values
    return original


def number_by_start(labels: Ints, points: Points) -> Ints:
    """Renumber clusters from 0 by the time of their first point. The points are in content order."""
    found, first = np.unique(labels, return_index=True)
    first = first[found != NOISE]
    by_start = first[np.lexsort((first, *points.coords[first].T[::-1], points.time[first]))]
    numbers = np.full(labels.max(initial=0) + 2, NOISE)
    numbers[labels[by_start]] = np.arange(len(by_start))
    return numbers[labels]
