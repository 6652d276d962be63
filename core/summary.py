"""What can be said of each cluster, whichever method found it."""

from dataclasses import dataclass

import numpy as np

from .numerics.runs import starts_run
from .points import Points
from .types import NOISE, Bools, Floats, Ints


@dataclass(frozen=True)
class Summary:
    """A row for each cluster. `first` is its earliest point, and `radius` reaches its farthest from `middle`.

    `size` counts points, and `observed` the events that they stand for.
    """

    size: Ints
    observed: Ints
    first: Ints
    start: Floats
    end: Floats
    middle: Floats
    radius: Floats


@dataclass(frozen=True)
class Peaks:
    """Each cluster's strongest point, or -1 if it has no value. `phase` is -1, 0 or 1 for each point:
    before the peak, the peak, or after it, and NaN where there is no peak."""

    row: Ints
    before: Ints
    after: Ints
    phase: Floats


def summarise(points: Points, labels: Ints, middle: Floats | None = None, strays: Bools | None = None) -> Summary:
    """The middles are the means, unless the method has its own. The radius leaves out members that are `strays`."""
    order = points.content_order()
    rows = order[np.argsort(labels[order], kind="stable")][np.count_nonzero(labels == NOISE) :]
    starts = np.flatnonzero(starts_run(labels[rows]))
    size = np.bincount(labels[rows])
    coords, counts = points.coords[rows], points.counts[rows]
    observed = np.add.reduceat(counts, starts)
    middle = np.add.reduceat(coords * counts[:, None], starts) / observed[:, None] if middle is None else middle.copy()
    if coords.shape[1] == 3:
        # The mean of places on a globe lies under its surface.
        height = np.add.reduceat(np.linalg.norm(coords, axis=1), starts) / size
        middle *= (height / np.maximum(np.linalg.norm(middle, axis=1), 1))[:, None]
    away = np.linalg.norm(coords - middle[labels[rows]], axis=1)
    radius = np.maximum.reduceat(away if strays is None else away * ~strays[rows], starts)
    first, last = rows[starts], rows[starts + size - 1]
    return Summary(size, observed.astype(np.int64), first, points.time[first], points.time[last], middle, radius)


def find_peaks(points: Points, labels: Ints, values: Floats) -> Peaks:
    """The largest value in each cluster. The earliest of equal values is the peak."""
    count = labels.max(initial=NOISE) + 1
    order = points.content_order()
    order = order[(labels[order] != NOISE) & ~np.isnan(values[order])]
    order = order[np.lexsort((-values[order], labels[order]))]
    strongest = order[starts_run(labels[order])]
    # One place more, so that noise finds no peak at index -1.
    row = np.full(count + 1, -1)
    row[labels[strongest]] = strongest
    own = row[labels]
    phase = np.where(own < 0, np.nan, np.where(points.time < points.time[own], -1, 1))
    phase[strongest] = 0
    before, after = (np.bincount(labels[phase == side], minlength=count) for side in (-1, 1))
    return Peaks(row[:count], before, after, phase)
