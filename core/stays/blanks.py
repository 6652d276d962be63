"""The thresholds of each track: those that were given, and for the blank ones its own."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ..numerics.rounding import round_duration, round_each, round_number
from ..points import Points
from ..settings.stays import AgnesSettings, Settings, StayLimits, StayPointSettings
from ..types import Floats, Ints
from .jumps import impossible
from .radius import OUTDOOR_STAY, ROAMING, stay_radii
from .sampling import Sampling
from .tracks import Tracks

Given = TypeVar("Given", Settings, StayLimits, StayPointSettings, AgnesSettings)

# Seconds.
_INDOOR_STAY, _MAX_GAP = 120.0, 86_400.0
# Two fixes may be close by chance, so a stay needs a third.
_INTERVALS_IN_A_STAY = 1.5


@dataclass(frozen=True)
class Limits:
    """Each has a value for each track. A wait above `silence` was not seen."""

    distance: Floats
    window: Floats
    min_duration: Floats
    max_gap: Floats
    silence: Floats
    sampling: Sampling

    def medians(self, given: Given) -> Given:
        """The settings, with the middle track's value in each blank."""
        own = {name: values for name, values in vars(self).items() if hasattr(given, name)}
        return replace(given, **{name: np.quantile(values, 0.5, method="lower") for name, values in own.items()})


@dataclass(frozen=True)
class Prepared:
    """`tracks` holds the fixes that are `kept`, cut into legs."""

    tracks: Tracks
    kept: Ints
    limits: Limits


def prepare(fixes: Points, given: Settings | StayLimits, widths: float = 1) -> Prepared:
    """Set jumps aside, and choose the blanks. A blank distance is `widths` radii. The fixes are in content order."""
    tracks = Tracks.of(fixes)
    sampling = Sampling.of(tracks)
    is_published = getattr(given, "published", False)
    kept = np.arange(len(tracks)) if is_published else np.flatnonzero(~impossible(tracks, sampling))
    tracks = tracks.only(kept)

    def for_all(value: float | None) -> Floats | None:
        return None if value is None else np.full(tracks.count, value)

    if (distance := for_all(given.distance)) is None:
        distance = round_each(round_number, widths * stay_radii(tracks, sampling))
    if (min_duration := for_all(given.min_duration)) is None:
        min_duration = round_each(round_duration, _shortest_stays(tracks, sampling, distance / widths))
    if (max_gap := for_all(given.max_gap)) is None:
        max_gap = round_each(round_duration, np.maximum(sampling.silence, _MAX_GAP))
    if (window := for_all(getattr(given, "window", None))) is None:
        window = min_duration
    limits = Limits(distance, window, min_duration, max_gap, np.minimum(sampling.silence, max_gap), sampling)
    return Prepared(tracks.cut_at(max_gap), kept, limits)


def _shortest_stays(tracks: Tracks, sampling: Sampling, radius: Floats) -> Floats:
    usual = np.where(radius > ROAMING / 2, OUTDOOR_STAY, _INDOOR_STAY)
    # A layer of nothing but brief tracks is about brief stays.
    longest = tracks.spans.max() or np.inf
    return np.maximum(np.minimum(usual, longest / 4), _INTERVALS_IN_A_STAY * sampling.interval)
