"""The radius of each track's stays, from how far it strays while it is at rest.

A track rests while it keeps within its position errors, or drifts far more slowly than it travels.
"""

import numpy as np

from ..numerics.neighbours import squares
from ..numerics.runs import quantile_of_each
from ..types import Bools, Floats, Ints
from .sampling import Sampling, ticks
from .tracks import Tracks

# Seconds. Out of doors, a stay must outlast a wait at the lights. Speeds are measured over this long too.
OUTDOOR_STAY = 180.0
# People roam about this many metres within one place out of doors, and less in a small area such as a mall.
ROAMING, _SHARE_OF_EXTENT = 40.0, 1 / 16
# Nearly every fix of a thing that stands still is within this many standard errors of it.
_ERRORS_IN_A_RADIUS = 4.0
# Metres a second. Drift is under half a knot, and under this share of the track's own speed of travel.
_KNOT, _SHARE_OF_TRAVEL_SPEED = 0.5, 0.05
# Metres a second. A rest that widens by more than 100 m an hour is a stroll.
_FASTEST_WIDENING = 100 / 3600
# The radius holds the rests in which the track spends this share of its time at rest.
_SHARE_HELD = 0.75
# The largest ships swing over a circle of this many metres. A spell at anchor lasts from hours to a week.
_WIDEST_SWING, _SHORTEST_SPELL, _LONGEST_SPELL = 1000.0, 2 * 3600.0, 7 * 86_400.0


def stay_radii(tracks: Tracks, sampling: Sampling) -> Floats:
    """The whole width of a track's wider rests, since a stay's centre may lie at one side. O(n log n) time."""
    smooth = tracks.without_spikes()
    extent = _widths(smooth, smooth.ends[0])
    coarse = smooth.only(ticks(smooth, OUTDOOR_STAY))
    drift = np.minimum(_SHARE_OF_TRAVEL_SPEED * _travel_speeds(coarse, sampling), _KNOT / 2)
    drift[_lies_at_anchor(smooth, extent)] = _KNOT / 2
    noise = _ERRORS_IN_A_RADIUS * sampling.error
    least = np.maximum(noise, np.minimum(ROAMING, _SHARE_OF_EXTENT * extent))
    radius = np.maximum(_rest_widths(coarse, sampling, drift, noise), least)
    return np.where(radius > 0, radius, 1.0)


def _travel_speeds(tracks: Tracks, sampling: Sampling) -> Floats:
    """The median over the steps that were seen. They weigh as their squares, in which random steps add up."""
    track = tracks.track[1:]
    steps = np.flatnonzero(tracks.is_step & (tracks.waits <= sampling.silence[track]))
    lengths = tracks.lengths[steps]
    return quantile_of_each(track[steps], lengths / tracks.waits[steps], 0.5, tracks.count, lengths**2)


def _lies_at_anchor(tracks: Tracks, extent: Floats) -> Bools:
    """Whether each track may be one spell at anchor, which has no travel to compare its drift with."""
    coarse = tracks.only(ticks(tracks))
    is_fast = coarse.is_step & (coarse.lengths > _KNOT * coarse.waits)
    travels = np.bincount(coarse.track[1:], is_fast, tracks.count) > 0
    return ~travels & (extent < _WIDEST_SWING) & (tracks.spans > _SHORTEST_SPELL) & (tracks.spans < _LONGEST_SPELL)


def _rest_widths(tracks: Tracks, sampling: Sampling, drift: Floats, noise: Floats) -> Floats:
    track = tracks.track[1:]
    # Anything may happen in a silence, so a long wait allows no more drift than a missed fix does.
    wait = np.minimum(tracks.waits, 2 * np.maximum(sampling.interval, OUTDOOR_STAY)[track])
    is_resting = tracks.is_step & (tracks.lengths <= np.maximum(drift[track] * wait, noise[track]))
    first = np.flatnonzero(np.append(True, ~is_resting))
    seen = np.add.reduceat(np.append(np.minimum(tracks.waits, sampling.silence[track]) * is_resting, 0), first)
    widths = np.minimum(_widths(tracks, first), _FASTEST_WIDENING * seen)
    return quantile_of_each(tracks.track[first], widths, _SHARE_HELD, tracks.count, seen)


def _widths(tracks: Tracks, first: Ints) -> Floats:
    """The diagonal of the box around the fixes from each of these to the next."""
    high, low = (extreme.reduceat(tracks.axes, first, axis=1) for extreme in (np.maximum, np.minimum))
    return np.sqrt(squares(high - low))
