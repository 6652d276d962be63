"""The stages of ST-CFSFDP as published."""

import numpy as np

from ..numerics.neighbours import squares
from ..numerics.runs import best_of_each, last_marked, next_marked, spans_of
from ..settings.events import CentreRule
from ..types import Floats, Ints, Progress
from .blanks import Limits
from .found import Found
from .peaks import time_peaks
from .tracks import Tracks

_FIXES_IN_A_BATCH = 20_000


def find(tracks: Tracks, limits: Limits, rule: CentreRule, counts: Ints, progress: Progress) -> Found:
    """`counts` is the number of candidates in each track. O(n w) time for w fixes in a window."""
    distance, window = limits.distance[tracks.track], limits.window[tracks.track]
    peaks = time_peaks(_neighbour_counts(tracks, distance, window, progress), tracks.time, tracks.track)
    passing = np.flatnonzero(rule.passes(peaks.rho, peaks.delta))
    candidates = passing[best_of_each(tracks.track[passing], (peaks.rho * peaks.delta)[passing], counts)]
    repeats = np.zeros(len(candidates), bool)
    is_near = squares(np.diff(tracks.axes[:, candidates])) < distance[candidates[1:]] ** 2
    repeats[1:] = is_near & (np.diff(tracks.leg[candidates]) == 0)
    centres = candidates[~repeats]
    return Found(*_walk(tracks, centres), tracks.axes[:, centres], centres, {"rho": peaks.rho, "delta": peaks.delta})


def _neighbour_counts(tracks: Tracks, distance: Floats, window: Floats, progress: Progress) -> Floats:
    count = np.ones(len(tracks))
    for start in range(0, len(tracks), _FIXES_IN_A_BATCH):
        for lag in range(1, len(tracks) - start):
            progress(start / len(tracks))
            stop = min(start + _FIXES_IN_A_BATCH, len(tracks) - lag)
            one, other = slice(start, stop), slice(start + lag, stop + lag)
            near = (tracks.time[other] - tracks.time[one] < window[one]) & (tracks.leg[other] == tracks.leg[one])
            if not near.any():
                break
            near &= squares(tracks.axes[:, other] - tracks.axes[:, one]) < distance[one] ** 2
            count[one] += near
            count[other] += near
    return count


def _walk(tracks: Tracks, centres: Ints) -> tuple[Ints, Ints]:
    """From each centre on, while a fix is no nearer to the next centre. Then back from that one likewise."""
    if not len(centres):
        return centres, centres
    rows = np.arange(len(tracks))
    following = np.searchsorted(centres, rows)
    to_last, to_next = (
        squares(tracks.axes - tracks.axes[:, centres.take(following - back, mode="clip")]) for back in (1, 0)
    )
    first, last = (ends[tracks.leg[centres]] for ends in spans_of(tracks.leg))
    pair = np.flatnonzero(np.diff(tracks.leg[centres]) == 0)
    one, other = centres[pair], centres[pair + 1]
    last[pair] = np.minimum(next_marked(to_last > to_next)[one + 1], other) - 1
    first[pair + 1] = np.maximum(last_marked(to_next > to_last)[other - 1], last[pair]) + 1
    return first, last
