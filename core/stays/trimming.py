"""The first and the last fix of each stay, without the approach and the departure."""

import numpy as np

from ..numerics.neighbours import squares
from ..numerics.runs import Spans, last_marked, next_marked, span_rows, spans_of
from ..types import Floats
from .moments import Moments
from .tracks import Tracks

# A fix has arrived within this many mean distances of its stay's fixes, or this share of the stay's radius.
_SCATTERS, _LEAST_REACH = 1.8, 0.25
# A fix that moves less than this share of the radius in this share of the window is lingering.
_LINGERING = 0.25


def trimmed(tracks: Tracks, moments: Moments, stays: Spans, places: Floats) -> Spans:
    """`stays` are spans of moments, and the result are spans of fixes."""
    first, last = stays
    distance, window = moments.distance[first], moments.window[first]
    # The moments at each end may be part stay and part travel.
    leg_first, leg_last = (ends[moments.leg[first]] for ends in spans_of(moments.leg))
    start, stop = moments.first[np.maximum(first - 1, leg_first)], moments.last[np.minimum(last + 1, leg_last)]
    rows, stay = span_rows(start, stop)
    axes = tracks.axes.take(rows, axis=1)
    away = np.sqrt(squares(axes - places.take(stay, axis=1)))
    inner = (rows >= moments.first[first][stay]) & (rows <= moments.last[last][stay])
    scatter = np.bincount(stay, np.minimum(away, distance[stay]) * inner) / np.bincount(stay, inner)
    near = away <= np.clip(_SCATTERS * scatter, _LEAST_REACH * distance, distance)[stay]
    rim = np.flatnonzero(inner & ~near)
    has_arrived, is_still_there = near.copy(), near
    lag = _LINGERING * window[stay[rim]]
    later = np.searchsorted(tracks.clock, tracks.clock[rows[rim]] + lag)
    earlier = np.searchsorted(tracks.clock, tracks.clock[rows[rim]] - lag, side="right") - 1
    for marks, other in ((has_arrived, later), (is_still_there, earlier)):
        other = np.clip(other, start[stay[rim]], stop[stay[rim]])
        marks[rim] = (other != rows[rim]) & (
            squares(tracks.axes[:, other] - axes[:, rim]) <= (_LINGERING * distance[stay[rim]]) ** 2
        )
    starts, ends = spans_of(stay)
    begin = rows[np.minimum(next_marked(has_arrived)[starts], ends)]
    end = np.maximum(rows[np.maximum(last_marked(is_still_there)[ends], starts)], begin)
    # Where two stays both claim a fix, each keeps to its own moments.
    clash = np.flatnonzero(begin[1:] <= end[:-1])
    begin[clash + 1] = np.maximum(begin[clash + 1], moments.first[first[clash + 1]])
    end[clash] = np.minimum(end[clash], begin[clash + 1] - 1)
    return begin, end
