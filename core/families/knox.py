"""The near-repeat table: pairs by bands of distance and time, against the times dealt out afresh (Knox 1964)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree
from scipy.special import betainc, gammainc

from ..numerics.neighbours import batches, tree_of
from ..numerics.pairs import pair_keys
from ..numerics.rounding import SECONDS_IN
from ..numerics.runs import runs
from ..points import Points
from ..settings.families import FamilySettings
from ..types import Floats, InputError, Ints, Progress, part_of, silent
from .ties import date_step, distinct_places, record_of

BANDS = 5
LEAST_P_VALUE = 1e-12
# A year's record gets bands of a week.
_BANDS_IN_THE_RECORD = 50
# These limit the work: the places within reach of an event, on average, and of all events together.
_USUAL_NEIGHBOURS, _MOST_PAIRS = 100, 500_000_000
_PROBES = 500


@dataclass(frozen=True)
class KnoxTable:
    """A row for the same place and for each band of distance, and a column for each band of time.

    A band ends at its `distance` or its `delay`, which it includes. A ratio is NaN where no pair is expected.
    """

    distance: Floats
    delay: Floats
    observed: Ints
    expected: Floats
    ratio: Floats
    p_value: Floats


def choose_bands(events: Points, gap: float, given: FamilySettings) -> FamilySettings:
    if not (distance := given.distance):
        distance, places = gap, tree_of(distinct_places(events.coords)[0])
        while _neighbours(events, places, BANDS * distance).mean() > _USUAL_NEIGHBOURS:
            distance /= 2
    window = max(_round_band(record_of(events.time) / _BANDS_IN_THE_RECORD), date_step(events.time))
    return replace(given, distance=given.distance or float(f"{distance:.1g}"), window=given.window or window)


def _round_band(seconds: float) -> float:
    """To one digit of the largest unit that fits."""
    unit = next((length for length in SECONDS_IN.values() if seconds >= length), 1.0)
    return float(f"{seconds / unit:.1g}") * unit


def knox_table(events: Points, used: FamilySettings, *, progress: Progress = silent) -> KnoxTable:
    """For the settings that `event_families` used. Pairs lie within a group, and times are dealt out within it."""
    events = events[events.content_order()]
    distance, delay = (used.distance or 0) * np.arange(BANDS + 1.0), (used.window or 0) * np.arange(1.0, BANDS + 1)
    totals = np.zeros((3, BANDS + 1, BANDS))
    for rows in runs(events.group):
        step = part_of(progress, rows.start / len(events), rows.stop / len(events))
        totals += _counts(events[rows], distance, delay, step)
    observed, expected, variance = totals
    ratio = observed / np.where(expected > 0, expected, np.nan)
    return KnoxTable(distance, delay, observed.astype(np.int64), expected, ratio, _tail(observed, expected, variance))


def _neighbours(events: Points, places: KDTree, reach: float) -> Ints:
    """The number of places within reach of some of the events."""
    return places.query_ball_point(events.coords[:: 1 + len(events) // _PROBES], reach, return_length=True)


def _counts(events: Points, distance: Floats, delay: Floats, progress: Progress) -> Floats:
    """The pairs in each cell, and their mean and variance over all orders of the times."""
    size, (coords, place) = len(events), distinct_places(events.coords)
    places, rows = tree_of(coords), np.arange(size)
    crowding = _neighbours(events, places, distance[-1])
    if crowding.mean() * size > _MOST_PAIRS:
        raise InputError(
            f"The Knox table would count some {crowding.mean() * size:,.0f} pairs, and takes {_MOST_PAIRS:,}. "
            "Lower DISTANCE, or leave it blank."
        )
    # Each band of time after an event is a range of rows, and so a range of the keys of each place.
    ends = np.array([rows + 1, *(np.searchsorted(events.time, events.time + each, side="right") for each in delay)])
    keys, at_place = np.sort(pair_keys(place, rows, size)), np.bincount(place)
    observed, in_space = np.zeros((BANDS + 1, BANDS)), np.zeros((size, BANDS + 1))
    for batch in batches(size, int(crowding.max()), progress):
        near = places.sparse_distance_matrix(tree_of(events.coords[batch]), distance[-1], output_type="ndarray")
        band = np.searchsorted(distance[:-1], near["v"])
        cells = np.bincount(near["j"] * (BANDS + 1) + band, at_place[near["i"]], in_space[batch].size)
        in_space[batch] = cells.reshape(-1, BANDS + 1)
        reached = [np.searchsorted(keys, pair_keys(near["i"], end[batch][near["j"]], size)) for end in ends]
        observed += np.transpose([np.bincount(band, pairs, BANDS + 1) for pairs in np.diff(reached, axis=0)])
    in_space[:, 0] -= 1
    # The earlier rows whose band has reached each row.
    reached_by = [rows - np.searchsorted(end, rows, side="right") for end in ends[1:]]
    in_time = np.diff(ends, axis=0) + np.diff(reached_by, axis=0, prepend=0)
    return np.array([observed, *_moments(in_space, in_time.T.astype(float))])


def _moments(in_space: Floats, in_time: Floats) -> tuple[Floats, Floats]:
    """From each event's number of partners in each band (David and Barton 1966)."""

    def shapes(partners: Floats) -> tuple[Floats, Floats, Floats]:
        """The pairs, the twos of pairs that share an event, and the twos that do not."""
        pairs, sharing = partners.sum(axis=0) / 2, np.sum(partners * (partners - 1), axis=0) / 2
        return pairs, sharing, pairs * (pairs - 1) / 2 - sharing

    everyone = np.full((len(in_space), 1), len(in_space) - 1.0)
    mean, sharing, apart = (
        np.outer(space, time) / np.maximum(possible, 1)
        for space, time, possible in zip(shapes(in_space), shapes(in_time), shapes(everyone), strict=True)
    )
    return mean, 2 * (sharing + apart) + mean - mean**2


def _tail(observed: Floats, mean: Floats, variance: Floats) -> Floats:
    """The chance of so many or more, for a negative binomial count or, if it varies no more than that, Poisson's."""
    count, mean = np.maximum(observed, 1), np.maximum(mean, 1e-100)
    excess = np.maximum(variance - mean, 1e-6 * mean)
    tail = np.where(variance > mean, betainc(count, mean**2 / excess, excess / (mean + excess)), gammainc(count, mean))
    return np.where(observed > 0, np.maximum(tail, LEAST_P_VALUE), 1)
