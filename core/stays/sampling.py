"""How often and how exactly each track reports its place."""

from dataclasses import dataclass

import numpy as np

from ..numerics.runs import quantile_of_each, spans_of, starts_run
from ..types import Floats, Ints
from .tracks import Tracks

# Seconds. Fixes that come faster share their errors, so they say little that is new.
_TICK = 30.0
# If fixes come at random, one wait in a thousand is ten times the median.
_INTERVALS_IN_A_SILENCE = 10
# Position errors turn a track back at two fixes in three. Travel seldom does.
_LEAST_SHARE_OF_TURNS, _FEWEST_TURNS = 0.15, 4
# With normal errors, the lower quartile of the shorter step at a turn is this many standard deviations.
_QUARTILE_IN_ERRORS = 0.87


@dataclass(frozen=True)
class Sampling:
    """For each track: its usual wait, the longest that is no silence, and the standard error of a coordinate."""

    interval: Floats
    silence: Floats
    error: Floats

    @classmethod
    def of(cls, tracks: Tracks) -> "Sampling":
        rows = ticks(tracks)
        # Only waits from one tick to another count, or a logger that reports in bursts would be silent between them.
        steps = rows[1:][tracks.is_step[rows[1:] - 1]] - 1
        interval = quantile_of_each(tracks.track[steps], tracks.waits[steps], 0.5, tracks.count)
        return cls(interval, _INTERVALS_IN_A_SILENCE * np.maximum(interval, _TICK), _error(tracks.only(rows)))


def ticks(tracks: Tracks, length: float = _TICK) -> Ints:
    """The first fix in each period of that length, in each leg."""
    start = tracks.time[spans_of(tracks.leg)[0]][tracks.leg]
    return np.flatnonzero(starts_run(tracks.leg, np.floor((tracks.time - start) / length)))


def _error(tracks: Tracks) -> Floats:
    """From the shorter steps at which a track turns back. The longer ones may be real, as a bird's from its nest."""
    steps = np.diff(tracks.axes)
    turns_back = np.einsum("ai,ai->i", steps[:, 1:], steps[:, :-1]) <= 0
    turns = np.flatnonzero(turns_back & tracks.is_step[1:] & tracks.is_step[:-1])
    shorter, track = np.minimum(tracks.lengths[turns], tracks.lengths[turns + 1]), tracks.track[turns]
    needed = np.maximum(_LEAST_SHARE_OF_TURNS * np.bincount(tracks.track), _FEWEST_TURNS)
    is_shown = np.bincount(track, minlength=tracks.count) >= needed
    return is_shown * quantile_of_each(track, shorter, 0.25, tracks.count) / _QUARTILE_IN_ERRORS
