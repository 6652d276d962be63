"""Choosing the stay finders' blank thresholds, which hold for all tracks of a layer."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..numerics.neighbours import squares
from ..numerics.rounding import round_duration, round_number
from ..numerics.runs import spans_of, starts_run
from ..points import Points
from ..settings.stays import AgnesSettings, Settings, StayPointSettings
from ..types import Floats
from .tracks import Tracks

Limits = TypeVar("Limits", Settings, StayPointSettings, AgnesSettings)

# Out of doors, a stay must outlast a wait at the lights.
_INDOOR_STAY, _OUTDOOR_STAY, _MAX_GAP = 120.0, 180.0, 86_400.0
# People roam about this far within one place out of doors, and less in a small area such as a mall.
_ROAMING, _SHARE_OF_EXTENT = 40.0, 1 / 16
_SCATTERS_IN_A_STAY, _FIXES_IN_A_BLOCK, _LEAST_HOVERING = 3.5, 8, 0.15


def choose_blanks(given: Limits, fixes: Points, widths: float = 1) -> Limits:
    """All but the window. The distance is `widths` times a stay's radius. The fixes are in content order."""
    if given.distance and given.min_duration and given.max_gap:
        return given
    intervals = np.diff(fixes.time)[~starts_run(fixes.group)[1:]]
    interval = float(np.median(intervals[intervals > 0])) if intervals.any() else 1.0
    first, last = spans_of(fixes.group)
    longest = float((fixes.time[last] - fixes.time[first]).max())

    def feasible(duration: float) -> float:
        return round_duration(max(min(duration, longest / 4), 1.5 * interval))

    max_gap = given.max_gap or round_duration(max(_MAX_GAP, 10 * interval))
    distance = given.distance or round_number(
        widths * _stay_radius(Tracks.of(fixes, max_gap), feasible(_INDOOR_STAY) / 4)
    )
    min_duration = given.min_duration or feasible(_OUTDOOR_STAY if distance / widths > _ROAMING / 2 else _INDOOR_STAY)
    return replace(given, distance=distance, min_duration=min_duration, max_gap=max_gap)


def _stay_radius(tracks: Tracks, step: float) -> float:
    rows = np.flatnonzero(starts_run(tracks.leg, tracks.time // step))
    places = tracks.without_spikes(np.inf)[:, rows]
    first, last = spans_of(tracks.track[rows])
    extents = np.sqrt(squares(np.maximum.reduceat(places, first, axis=1) - np.minimum.reduceat(places, first, axis=1)))
    extent = np.quantile(np.repeat(extents, last - first + 1), 0.75)
    scatter = max(_scatter(tracks.axes[:, rows[::stride]], tracks.leg[rows[::stride]]) for stride in (1, 2))
    return float(max(_SCATTERS_IN_A_STAY * scatter, min(_ROAMING, _SHARE_OF_EXTENT * extent))) or 1.0


def _scatter(places: Floats, leg: np.ndarray) -> float:
    """How far fixes typically lie from where a track hovers: from the middle of a block that goes nowhere."""
    size = min(_FIXES_IN_A_BLOCK, len(leg))
    starts = np.arange(0, len(leg) - size + 1, max(1, len(leg) // 20_000))
    blocks = places[:, starts[leg[starts] == leg[starts + size - 1], None] + np.arange(size)]
    if size < 4 or not blocks.size:
        return 0.0
    radius = np.median(np.sqrt(squares(blocks - np.median(blocks, axis=2, keepdims=True))), axis=1)
    early, late = (np.median(half, axis=2) for half in np.array_split(blocks, 2, axis=2))
    hovers = squares(late - early) <= radius**2
    # Rare fixes may hop between two places within a block, and most of their steps are still short.
    radius = np.minimum(radius, 2 * np.median(np.sqrt(squares(np.diff(blocks))), axis=1))
    return float(np.median(radius[hovers])) if hovers.mean() >= _LEAST_HOVERING else 0.0
