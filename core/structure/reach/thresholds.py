"""Thresholds for those left blank: the ones under which DBSCAN best finds what needs no thresholds to find.

Bursts stand out from the background at any density. One distance and one window cannot do quite as well,
so they are fitted to the bursts.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

import numpy as np

from ...numerics.agreement import Overlaps
from ...numerics.extent import extent
from ...numerics.neighbours import nearest, tree_of
from ...numerics.rounding import round_duration, round_number
from ...numerics.runs import runs
from ...points import Points
from ...settings.events import Thresholds
from ...types import NOISE, Floats, InputError, Ints, Progress, part_of
from ..advice import counts_advice
from ..bursts import find_bursts
from ..hills import busy_places
from ..repeats import merge_repeats
from .boxes import BoxTree
from .linking import linked_clusters
from .neighbourhood import Neighbourhood

Limits = TypeVar("Limits", bound=Thresholds)

MIN_SIZE = 10
_PROBES = 2000
# The search may cluster this many rows in all, so a large layer gets few trials.
_ROWS_TRIED, _MOST_TRIALS = 3_000_000, 40
_WORTH_A_MOVE = 0.002
# A single burst turns the fit from the busy places to itself, so it must be beyond doubt.
_SIGNIFICANCE = 0.001

_NO_BURSTS = (
    "No place has a clear burst of events, so the thresholds are fitted to the places that are always busy. "
    "Give a shorter WINDOW to cut those up in time."
)
_ONE_PLACE = (
    "The points form one concentration, with no valley in it that chance would not explain. "
    "Give a smaller DISTANCE to find its densest parts."
)
_NO_CLUSTERS = (
    "The points are spread as evenly as chance would spread them, so the thresholds are set to find no clusters. "
    "Give DISTANCE to cluster them anyway."
)


@dataclass(frozen=True)
class Guide:
    """Clusters to aim for, and a distance and a window of about their points' spacing."""

    labels: Ints
    distance: float
    window: float
    has_bursts: bool = True
    notices: tuple[str, ...] = ()


def choose_blanks(given: Limits, points: Points, progress: Progress) -> tuple[Limits, tuple[str, ...]]:
    """The thresholds, and notices. There is at least one point, in content order."""
    if points.attribute is None and given.attribute_tolerance is not None:
        raise InputError("ATTRIBUTE_TOLERANCE needs an attribute to compare. Give ATTRIBUTE_FIELD too.")
    flat = Points(points.coords, points.time, points.group, count=points.count)
    limits, notices = given, tuple[str, ...]()
    if not given.min_size:
        events = merge_repeats(flat).points
        limits = replace(given, min_size=int(np.clip(len(events) // 8, 2, MIN_SIZE)) * _usual_count(events))
    if needs_fitting(given, flat):
        events = merge_repeats(flat).points
        guide = guide_of(events, part_of(progress, 0, 0.6))
        limits = _fitted(limits, not given.min_size, events, guide, part_of(progress, 0.6, 1))
        notices = guide.notices + counts_advice(flat)
    if points.attribute is not None and limits.attribute_tolerance is None:
        limits = replace(limits, attribute_tolerance=_tolerance(Neighbourhood.of(flat, limits), points.attribute))
    if points.height is not None and not given.distance:
        on_the_map = neighbour_distances(flat, limits)
        in_space = neighbour_distances(replace(flat, height=points.height), limits)
        middle = np.count_nonzero(on_the_map <= limits.distance) // 2
        if 0 < on_the_map[middle] < np.inf:
            limits = replace(limits, distance=round_number(limits.distance * in_space[middle] / on_the_map[middle]))
    return limits, notices


def _usual_count(events: Points) -> int:
    """A blank size is so many times this, since the same count everywhere says no more than none."""
    return int(np.median(events.counts))


def needs_fitting(given: Thresholds, points: Points) -> bool:
    return not given.distance or (not given.window and bool(np.ptp(points.time)))


def neighbour_distances(points: Points, limits: Thresholds) -> Floats:
    """For a sample of the points, in rising order, the distance at which each would become a core point."""
    tree = BoxTree(Neighbourhood.of(points[points.content_order()], limits))
    squares = tree.nearest(_probes(len(points)), min(limits.min_size, len(points) + 1))[0]
    return np.sort(np.sqrt(squares.max(axis=1)))


def _probes(size: int) -> Ints:
    return np.linspace(0, size - 1, min(size, _PROBES)).astype(int)


def guide_of(points: Points, progress: Progress, *, coarse: bool = False) -> Guide:
    """The points are in content order."""
    has_time = bool(np.ptp(points.time))
    if has_time:
        bursts = find_bursts(points, part_of(progress, 0, 0.6), significance=_SIGNIFICANCE, coarse=coarse)
        guide = Guide(bursts.labels, bursts.settings.distance, bursts.settings.window)
        if bursts.count:
            return guide
    labels = busy_places(points, part_of(progress, 0.6 * has_time, 1))
    count = max(len(np.unique(labels[rows][labels[rows] != NOISE])) for rows in runs(points.group))
    notices = (_NO_BURSTS,) * has_time + (_ONE_PLACE,) * (count == 1) if count else (_NO_CLUSTERS,)
    if has_time and not count:
        return replace(guide, notices=notices)
    return Guide(labels, extent(points.coords) / 10 or 1, extent(points.time[:, None]) or 1, False, notices)


def _fitted(given: Limits, size_is_free: bool, points: Points, guide: Guide, progress: Progress) -> Limits:
    trials, has_time = int(np.clip(_ROWS_TRIED // len(points), 2, _MOST_TRIALS)), bool(np.ptp(points.time))
    usual_count = _usual_count(points)

    @cache
    def score(limits: Thresholds) -> float:
        progress(min(score.cache_info().currsize / trials, 1))
        labels = linked_clusters(Neighbourhood.of(points, limits), limits.min_size)[0]
        if np.all(guide.labels == NOISE):
            return -float(np.count_nonzero(labels != NOISE))
        overlaps = Overlaps.of(guide.labels, labels)
        return (overlaps.adjusted_rand() + overlaps.cluster_f1()) / 2

    def scaled(limits: Limits, wider: float, longer: float) -> Limits:
        distance, window = (limits.distance or guide.distance) * wider, (limits.window or guide.window)
        window *= longer if guide.has_bursts or given.distance else 1
        window = given.window or (round_duration(window) if has_time else 0)
        return replace(limits, distance=given.distance or round_number(distance), window=window or None)

    if size_is_free and np.all(guide.labels == NOISE):
        # No distance is short enough to break up a single large count.
        given = replace(given, min_size=max(given.min_size, int(points.counts.max()) + 1))
    best = scaled(given, 1, 1)
    for _ in range(4 if given.distance or given.window else 1):
        best = scaled(best, factor := _parting_factor(best, points, guide), factor)
    if np.all(guide.labels == NOISE):
        shrinking = (scaled(best, 0.7**step, 0.7**step) for step in range(8))
        return next((limits for limits in shrinking if score(limits) == 0), best)

    def moves(start: Limits, step: float) -> Iterator[Limits]:
        for factor in (1 / step, step):
            yield scaled(start, factor, factor)
        for factor in (step**2, step**-2) if guide.has_bursts else ():
            yield scaled(start, 1, factor)
            yield scaled(start, factor**0.5, 1 / factor)
        if size_is_free:
            for factor in (2, 0.5):
                size = round(start.min_size * factor)
                if MIN_SIZE / 2 <= size / usual_count <= 4 * MIN_SIZE:
                    yield replace(scaled(start, factor ** (1 / 3), factor ** (1 / 3)), min_size=size)

    for step in (2, 1.4, 1.15):
        while True:
            affordable = (move for move in moves(best, step) if score.cache_info().currsize < trials)
            if not (better := next((move for move in affordable if score(move) > score(best) + _WORTH_A_MOVE), None)):
                break
            best = better
    return best


def _parting_factor(limits: Thresholds, points: Points, guide: Guide) -> float:
    """About what scales the thresholds so that the guide's share of clustered points, less their rims, are core."""
    distance, share = limits.distance, 0.9 * np.mean(guide.labels != NOISE)
    cloud = np.column_stack([points.coords, (points.time - points.time.min()) * distance / (limits.window or 1)])
    cloud = np.column_stack([cloud, points.group * (4 * np.ptp(cloud, axis=0).max() + 1)])
    count = int(np.clip(limits.min_size // _usual_count(points), 2, min(len(cloud), _PROBES)))
    reach = nearest(tree_of(cloud), cloud[_probes(len(cloud))], count)[0][:, -1]
    # A ball is smaller than the cylinder of the same radius.
    return float(np.quantile(reach, share) * (0.87 if share else 0.6) / distance) or 1.0


def _tolerance(hood: Neighbourhood, attribute: Floats) -> float:
    """Wide enough for the scatter among nearby points, as the more alike of them show it."""
    rows = _probes(len(hood))
    squares, found = BoxTree(hood).nearest(rows, MIN_SIZE)
    differences = np.abs(attribute[found] - attribute[rows, None])[np.isfinite(squares) & (found != rows[:, None])]
    steps = np.diff(np.unique(attribute))
    if not (len(differences) and len(steps)):
        return 1.0
    return round_number(float(6 * np.quantile(differences, 0.25) or steps.min() / 2))
