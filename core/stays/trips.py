"""The time outside the stays: trips, which were seen, and gaps, which were not."""

from dataclasses import dataclass

import numpy as np

from ..clustering import Clustering
from ..numerics.runs import span_rows, spans_of, starts_run
from ..points import Points
from ..types import NOISE, Bools, Floats, Ints
from .jumps import leaps
from .silences import is_silence
from .tracks import Tracks


@dataclass(frozen=True)
class Ways:
    """Trips or gaps, by track and time. Each leads from the fix `first` to the fix `last`, which may be in stays.

    `rows` are the fixes of all of them in order, and `way` is the way of each.
    """

    first: Ints
    last: Ints
    length: Floats
    duration: Floats
    rows: Ints
    way: Ints


def trips_and_gaps(fixes: Points, stays: Clustering) -> tuple[Ways, Ways]:
    """From a stay finder's result. With the stays they fill each track's time. They pass no fix that was set aside."""
    order = fixes.content_order()
    order = order[stays.scores["set_aside"][order] == 0]
    if not len(order):
        return (Ways(order, order, np.zeros(0), np.zeros(0), order, order),) * 2
    # Fixes of one instant have no order, and a line through them all would zigzag.
    order = order[starts_run(fixes.group[order], fixes.time[order], stays.labels[order])]
    tracks, labels = Tracks.of(fixes[order]), stays.labels[order]
    is_outside = tracks.is_step & ((labels[1:] == NOISE) | (labels[1:] != labels[:-1]))
    is_silent = is_silence(tracks, stays.workings)
    is_silent[leaps(tracks, stays.workings.sampling)] = True

    def ways(is_on: Bools, *apart: np.ndarray) -> Ways:
        first, last = spans_of(is_on, *apart)
        first, last = first[is_on[first]], last[is_on[first]]
        steps, way = span_rows(first, last)
        length = np.bincount(way, tracks.lengths[steps]).astype(float)
        rows, way = span_rows(first, last + 1)
        duration = tracks.time[last + 1] - tracks.time[first]
        return Ways(order[first], order[last + 1], length, duration, order[rows], way)

    # A stay of one fix, as the published methods have, holds no step, and still ends a trip.
    stays_left = np.cumsum(labels[:-1] != NOISE)
    return ways(is_outside & ~is_silent, stays_left), ways(is_outside & is_silent, np.arange(len(is_silent)))
