"""The default stages of ST-CFSFDP.

The paper shares out all fixes among the centres, travel included. Here a stay grows from its centre only as far as
the track keeps near it.
"""

import numpy as np

from ..numerics.neighbours import squares
from ..numerics.runs import best_of_each, last_marked, mean_places, next_marked, span_labels, span_rows
from ..settings.events import CentreRule
from ..types import NOISE, Bools, Floats, Ints, Progress, part_of
from .blanks import Limits
from .found import Found
from .jumps import QUICKEST_JOURNEY
from .moments import Moments
from .peaks import time_peaks
from .tracks import Tracks
from .trimming import trimmed

# A centre has at least this share of the shortest stay around it.
_LEAST_RHO = 0.5
# An exit is part of the stay if it takes under this share of the window, or keeps within this many radii.
_BRIEF_EXIT, _CLOSE_EXIT = 0.75, 2.0
_STRAIGHT, _GAP_STEPS = 0.9, 8


def find(tracks: Tracks, limits: Limits, rule: CentreRule, progress: Progress) -> Found:
    """O(n log n) time and O(n) memory."""
    moments = Moments.of(tracks.without_spikes(), limits)
    distance, window, min_duration = moments.distance, moments.window, limits.min_duration[tracks.track[moments.first]]
    rho = moments.time_spent_near(part_of(progress, 0.1, 0.5))
    peaks = time_peaks(rho, moments.start, moments.leg)
    is_peak = (peaks.delta >= window / 2) | (squares(moments.axes - moments.axes[:, peaks.parent]) > distance**2)
    is_peak |= peaks.parent == np.arange(len(moments))
    is_dense = rho >= _LEAST_RHO * np.minimum(window, min_duration)
    candidates = np.flatnonzero(is_peak & is_dense & rule.passes(rho, peaks.delta))
    progress(0.6)
    stillness = np.square(rho / window) + 1e-9
    first, last = _merged(moments, stillness, *_grown(moments, candidates))
    is_stay = ~_is_passing(moments, first, last)
    first, last = first[is_stay], last[is_stay]
    progress(0.8)
    places = mean_places(moments.axes, first, last, stillness)
    stay = span_labels(first, last, len(moments))[candidates]
    inside = candidates[stay != NOISE]
    centres = moments.first[inside[best_of_each(stay[stay != NOISE], rho[inside], 1)]]
    first, last = trimmed(tracks, moments, (first, last), places)
    delta = np.zeros(len(tracks))
    delta[moments.first] = peaks.delta
    scores = {"rho": np.repeat(rho, moments.last - moments.first + 1), "delta": delta}
    return Found(first, last, places, np.clip(centres, first, last), scores).lasting(tracks, limits.min_duration)


def _grown(moments: Moments, centres: Ints) -> tuple[Ints, Ints]:
    """Each centre's stretch of moments within the distance. One that two centres reach goes to the nearer."""
    if not len(centres):
        return centres, centres
    following = np.cumsum(np.bincount(centres, minlength=len(moments)))
    to_last, to_next = (
        np.where(moments.leg[ends] == moments.leg, squares(moments.axes - moments.axes.take(ends, axis=1)), np.inf)
        for ends in (centres.take(following - back, mode="clip") for back in (1, 0))
    )
    to_last[: centres[0]] = to_next[centres[-1] :] = np.inf
    earliest = np.append(last_marked(to_next > moments.distance**2), -1)[centres - 1] + 1
    # The next centre may be a return to this place, and then does not reach back past the trip.
    is_taken = (to_last > to_next) & (np.arange(len(moments)) >= earliest.take(following, mode="clip"))
    leaves = np.append(next_marked((to_last > moments.distance**2) | is_taken), len(moments))
    last = np.minimum(leaves[centres + 1], np.append(centres[1:], len(moments))) - 1
    return np.maximum(earliest, np.append(0, last[:-1] + 1)), last


def _merged(moments: Moments, stillness: Floats, first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """Join stays at one place, the closest first, across exits that are brief or stay close by."""
    if len(first) < 2:
        return first, last
    places = mean_places(moments.axes, first, last, stillness)
    brief = np.minimum(_BRIEF_EXIT * moments.window[first], QUICKEST_JOURNEY)
    weight = moments.end[last] - moments.start[first] + brief / 100
    rows, link = span_rows(last[:-1], first[1:] - 1)
    strays = (
        np.bincount(
            link, squares(moments.axes[:, rows] - places[:, link]) > (_CLOSE_EXIT * moments.distance[rows]) ** 2
        )
        > 0
    )
    away = moments.start[first[1:]] - moments.end[last[:-1]]
    joinable = (moments.leg[first[1:]] == moments.leg[last[:-1]]) & ((away <= brief[1:]) | ~strays)
    while True:
        gap = np.where(joinable, squares(np.diff(places)), np.inf)
        # In steps, so that the many like gaps of a long stay close in a few rounds.
        gap = np.ceil(_GAP_STEPS * gap / moments.distance[first[1:]] ** 2) + np.arange(len(gap)) % 2 / 2
        padded = np.concatenate([[np.inf], gap, [np.inf]])
        joins = (gap < _GAP_STEPS + 1) & (gap < padded[:-2]) & (gap < padded[2:])
        if not joins.any():
            return first, last
        starts = np.flatnonzero(np.append(True, ~joins))
        places, weight = np.add.reduceat(places * weight, starts, axis=1), np.add.reduceat(weight, starts)
        places /= weight
        first, last, joinable = first[starts], last[np.append(~joins, True)], joinable[~joins]


def _is_passing(moments: Moments, first: Ints, last: Ints) -> Bools:
    """Whether each span is slow travel: a straight line in time explains nearly all of its spread."""
    rows, span = span_rows(first, last)
    values = np.vstack([moments.axes, moments.start])
    offsets = values[:, rows] - mean_places(values, first, last)[:, span]
    spread, spread_in_time = np.bincount(span, squares(offsets[:-1])), np.bincount(span, offsets[-1] ** 2)
    along = squares(np.array([np.bincount(span, axis * offsets[-1]) for axis in offsets[:-1]], float))
    is_long = 12 * spread > moments.distance[first] ** 2 * (last - first + 1)
    return (along > _STRAIGHT * spread * spread_in_time) & is_long & (last - first > 1)
