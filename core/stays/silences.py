"""Silences that end about where they began, and so are part of a stay."""

import numpy as np

from ..numerics.neighbours import squares
from ..numerics.runs import best_of_each, last_marked, next_marked, span_labels, span_rows, spans_of
from ..types import NOISE, Bools, Floats, Ints
from .blanks import Limits
from .found import Found
from .tracks import Tracks

# A receiver that has been off needs minutes to find itself, and the longer it was off, the more. Meanwhile its
# carrier gets up to this many metres: a walk of five minutes, after a silence of two hours or more.
_FARTHEST_START, _COLD_AFTER = 400.0, 7200.0


def is_silence(tracks: Tracks, limits: Limits) -> Bools:
    """For each step."""
    return (tracks.waits > limits.silence[tracks.track[1:]]) & (tracks.track[1:] == tracks.track[:-1])


def with_silences(tracks: Tracks, limits: Limits, found: Found) -> Found:
    """Join each such silence with the stays at its ends, or else make it a stay of its own.

    A stay lies where its longest part does. A silence lies where it began, since the first fix after it comes late.
    """
    is_silent = is_silence(tracks, limits)
    steps = np.flatnonzero(is_silent & tracks.is_step)
    reach = _FARTHEST_START * np.minimum(tracks.waits[steps] / _COLD_AFTER, 1)
    reach = np.maximum(reach, limits.distance[tracks.track[steps]])
    stay = span_labels(found.first, found.last, len(tracks))
    is_inside = (stay[steps] != NOISE) & (stay[steps] == stay[steps + 1])
    is_long = tracks.waits[steps] >= limits.min_duration[tracks.track[steps]]
    is_held = (tracks.lengths[steps] <= reach) & ~is_inside & (is_long | (stay[steps] + stay[steps + 1] > 2 * NOISE))
    if is_held.any():
        found = _joined(tracks, limits, found, steps[is_held], reach[is_held])
    return _to_the_ends(tracks, limits, found, is_silent)


def _joined(tracks: Tracks, limits: Limits, found: Found, steps: Ints, reach: Floats) -> Found:
    order = np.lexsort((np.append(found.last, steps + 1), np.append(found.first, steps)))
    first, last = np.append(found.first, steps)[order], np.append(found.last, steps + 1)[order]
    places = np.hstack([found.places, tracks.axes[:, steps]])[:, order]
    reach = np.append(np.zeros(len(found.first)), reach)[order]
    seen = np.append(tracks.time[found.last] - tracks.time[found.first], np.zeros(len(steps)))[order]
    # A few fixes often come between a stay and its silence, as the carrier walks in or out.
    is_brief = tracks.time[first[1:]] - tracks.time[last[:-1]] < limits.min_duration[tracks.track[first[1:]]]
    is_near = tracks.apart(last[:-1], first[1:]) <= 2 * limits.distance[tracks.track[first[1:]]]
    is_near &= np.maximum(reach[1:], reach[:-1]) > 0
    joins = (first[1:] <= last[:-1]) | (is_brief & is_near & (tracks.leg[first[1:]] == tracks.leg[last[:-1]]))
    whole = np.cumsum(np.append(True, ~joins))
    longest, (begins, ends) = best_of_each(whole, seen, 1), spans_of(whole)
    centres = None if found.centres is None else np.append(found.centres, steps)[order][longest]
    return Found(first[begins], last[ends], places[:, longest], centres, found.scores)


def _to_the_ends(tracks: Tracks, limits: Limits, found: Found, is_silent: Bools) -> Found:
    """A stay takes in the fixes between it and a gap or its track's end, if none leaves it. They are no journey."""
    is_cut = is_silent | ~tracks.is_step
    start, end = last_marked(np.append(True, is_cut))[found.first], next_marked(np.append(is_cut, True))[found.last]
    start = np.where(start > np.append(-1, found.last[:-1]), start, found.first)
    end = np.where(end < np.append(found.first[1:], len(tracks)), end, found.last)
    distance = limits.distance[tracks.track[found.first]]

    def keeps_near(first: Ints, last: Ints) -> Bools:
        rows, stay = span_rows(first, last)
        leaves = squares(tracks.axes[:, rows] - found.places[:, stay]) > distance[stay] ** 2
        return np.bincount(stay, leaves, len(first)) == 0

    first = np.where(keeps_near(start, found.first - 1), start, found.first)
    last = np.where(keeps_near(found.last + 1, end), end, found.last)
    return Found(first, last, found.places, found.centres, found.scores)
