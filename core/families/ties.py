"""Rounded times and snapped places, spread over their step, since triggering needs an order and a distance."""

import numpy as np

from ..numerics.extent import main_range
from ..numerics.neighbours import nearest, tree_of
from ..numerics.rounding import SECONDS_IN
from ..numerics.runs import first_alike, starts_run
from ..points import Points
from ..types import Floats, Ints

# This share of the gaps between instants may be finer than the clock's step.
_ODD_GAPS = 0.1
_DAY = SECONDS_IN["d"]


def within_record(time: Floats) -> Floats:
    """With a mistyped year moved to the record's end. A quiet time that is no longer than the rest is kept."""
    first, last = main_range(time)
    kept = time[(time >= first - (last - first)) & (time <= last + (last - first))]
    return np.clip(time, kept.min(), kept.max())


def record_of(time: Floats) -> float:
    return float(np.ptp(within_record(time))) or 1.0


def date_step(time: Floats) -> float:
    """The least gap between times that are dates alone, and 0 for other times."""
    gaps = np.diff(np.unique(time))
    whole = gaps[gaps % _DAY == 0]
    return float(whole.min()) if len(whole) > (1 - _ODD_GAPS) * len(gaps) else 0.0


def distinct_places(coords: Floats) -> tuple[Floats, Ints]:
    """The places, and which of them each row is at."""
    first, place = np.unique(first_alike(coords), return_inverse=True)
    return coords[first], place


def usual_gap(coords: Floats) -> float:
    """The median distance from a place to the nearest other."""
    places = distinct_places(coords)[0]
    return float(np.median(nearest(tree_of(places), places, 2)[0][:, 1])) if len(places) > 1 else 1.0


def untie(events: Points, magnitude: Floats, gap: float) -> tuple[Points, Ints]:
    """The events in order of group and time with no ties, and the row that each came from.

    Of one instant, the strongest comes first. Places that repeat are scattered by about half the `gap`.
    """
    rng = np.random.default_rng(0)
    instant = np.cumsum(starts_run(events.group, events.time)) - 1
    order = np.lexsort((rng.random(len(events)), -magnitude, instant))
    time, coords = _spread_times(events.time, instant, rng), _scatter_places(events.coords, gap, rng)
    return Points(coords[order], time, events.group), order


def _spread_times(time: Floats, instant: Ints, rng: np.random.Generator) -> Floats:
    """From 0. Each time that is shared, or a date alone, moves on within the clock's step, and passes no other."""
    distinct, which = np.unique(time, return_inverse=True)
    gaps = np.diff(distinct)
    short_gap = np.quantile(gaps, _ODD_GAPS, method="lower") if len(gaps) else 1.0
    step = date_step(distinct) or short_gap * (np.bincount(instant)[instant] > 1)
    offset = rng.random(len(time))
    return time - distinct[0] + offset[np.lexsort((offset, instant))] * np.minimum(np.append(gaps, np.inf)[which], step)


def _scatter_places(coords: Floats, gap: float, rng: np.random.Generator) -> Floats:
    place = first_alike(coords)
    shift = rng.normal(scale=gap / 2, size=coords.shape) * (np.bincount(place)[place] > 1)[:, None]
    if coords.shape[1] == 3:
        up = coords / np.linalg.norm(coords, axis=1, keepdims=True)
        shift -= up * np.sum(shift * up, axis=1, keepdims=True)
    return coords + shift
