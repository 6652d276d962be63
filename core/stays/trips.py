"""Trips: the way from each stay to the next."""

from dataclasses import dataclass

import numpy as np

from ..numerics.neighbours import squares
from ..numerics.runs import span_rows, spans_of
from ..points import Points
from ..types import NOISE, Floats, Ints
from .tracks import Tracks


@dataclass(frozen=True)
class Trips:
    """`first` is the last fix of the stay that a trip leaves, and `last` the first fix of the stay that it reaches.

    `rows` are the fixes of all trips in order, and `trip` is the trip of each.
    """

    first: Ints
    last: Ints
    length: Floats
    rows: Ints
    trip: Ints


def trips_between(fixes: Points, labels: Ints, max_gap: float) -> Trips:
    """By track and time. No trip spans a gap above `max_gap`."""
    order = fixes.content_order()
    tracks, labels = Tracks.of(fixes[order], max_gap), labels[order]
    arrival, departure = (ends[labels[ends] != NOISE] for ends in spans_of(labels))
    joined = tracks.leg[departure[:-1]] == tracks.leg[arrival[1:]]
    first, last = departure[:-1][joined], arrival[1:][joined]
    rows, trip = span_rows(first, last)
    steps = np.sqrt(squares(np.diff(tracks.axes[:, rows]))) * (np.diff(trip) == 0)
    return Trips(order[first], order[last], np.bincount(trip[1:], steps).astype(float), order[rows], trip)
