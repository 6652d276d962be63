"""Density peaks along a track, where delta is a time."""

from dataclasses import dataclass

import numpy as np

from ..numerics.runs import spans_of
from ..structure.peak_tree import ranks
from ..types import Floats, Ints


@dataclass(frozen=True)
class TimePeaks:
    """`parent` is the nearest row in time of higher rank in the same track. The top row is its own parent."""

    rho: Floats
    delta: Floats
    parent: Ints


def time_peaks(rho: Floats, time: Floats, track: Ints) -> TimePeaks:
    rank, rows = ranks(rho), np.arange(len(rho))
    before = _last_higher(rank, track)
    after = len(rows) - 1 - _last_higher(rank[::-1], track[::-1])[::-1]
    wait_before, wait_after = (np.where(end == rows, np.inf, np.abs(time[end] - time)) for end in (before, after))
    delta = np.minimum(wait_before, wait_after)
    tops = np.flatnonzero(np.isinf(delta))
    delta[tops] = 0
    delta[tops] = np.maximum.reduceat(delta, spans_of(track)[0])
    return TimePeaks(rho, delta, np.where(wait_before <= wait_after, before, after))


def _last_higher(rank: Ints, track: Ints) -> Ints:
    """The latest earlier row of the track with a higher rank, or the row itself. Rows skip by each other's finds."""
    found = np.arange(-1, len(rank) - 1)
    found[spans_of(track)[0]] = -1
    waiting = np.flatnonzero(found >= 0)
    while len(waiting := waiting[rank[found[waiting]] > rank[waiting]]):
        found[waiting] = found[found[waiting]]
        waiting = waiting[found[waiting] >= 0]
    return np.where(found < 0, np.arange(len(rank)), found)
