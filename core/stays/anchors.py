"""Stay points (Li, Zheng and others 2008): runs of fixes that keep near their first one."""

import numpy as np

from ..numerics.neighbours import squares
from ..numerics.runs import mean_places, spans_of
from ..types import Ints, Progress
from .blanks import Limits
from .found import Found
from .tracks import Tracks

_PROBES = (1, 0.5, 0.25, 0.75, 0.125, 0.375, 0.625, 0.875)


def find(tracks: Tracks, limits: Limits, progress: Progress) -> Found:
    """Try each fix in turn as the first of a stay. Bulk probes rule out nearly all that would fail."""
    distance, min_duration = limits.distance[tracks.track], limits.min_duration[tracks.track]
    leg_last = spans_of(tracks.leg)[1][tracks.leg]
    # The clock's sums round, so it can only show the earliest row at which a stay may be long enough.
    needed = np.searchsorted(tracks.clock, tracks.clock + min_duration - 1e-9 * tracks.clock[-1])
    anchors = np.flatnonzero(needed <= leg_last)
    for share in _PROBES:
        progress(0)
        probes = anchors + ((np.maximum(needed[anchors] - anchors, 0)) * share).astype(int)
        anchors = anchors[
            squares(tracks.axes.take(probes, axis=1) - tracks.axes.take(anchors, axis=1)) <= distance[anchors] ** 2
        ]
    found, at, ruled_out = [], 0, np.zeros(len(anchors), bool)
    while at < len(anchors):
        if ruled_out[at]:
            at += 1
            continue
        progress(at / len(anchors))
        first = anchors[at]
        beyond = _first_beyond(tracks, first, leg_last[first] + 1, distance[first])
        after = int(anchors.searchsorted(beyond))
        if tracks.time[beyond - 1] - tracks.time[first] >= min_duration[first]:
            found.append((first, beyond - 1))
            at = after
            continue
        if beyond <= leg_last[first]:
            # A spike that ends this run too soon ends the later ones too.
            ruled_out[at:after] |= (
                squares(tracks.axes[:, anchors[at:after]] - tracks.axes[:, beyond, None]) > distance[first] ** 2
            )
        at += 1
    firsts, lasts = np.array(found, int).reshape(-1, 2).T
    return Found(firsts, lasts, mean_places(tracks.axes, firsts, lasts))


def _first_beyond(tracks: Tracks, anchor: Ints, stop: Ints, distance: float) -> int:
    start, step, place = int(anchor), 256, tracks.axes[:, anchor, None]
    while start < stop:
        beyond = squares(tracks.axes[:, start : min(start + step, int(stop))] - place) > distance**2
        if beyond[found := beyond.argmax()]:
            return start + int(found)
        start, step = start + step, 4 * step
    return int(stop)
