"""ST-DBSCAN (Birant and Kut 2007) and ST-OPTICS (Agrawal and others 2016): points with enough neighbours."""

from dataclasses import replace

import numpy as np

from .clustering import Clustering
from .method import method
from .numerics.runs import unsort
from .points import Points, number_by_start
from .settings.events import OpticsSettings, Thresholds
from .structure.reach.linking import linked_clusters
from .structure.reach.neighbourhood import Neighbourhood
from .structure.reach.ordering import Ordering, order_points
from .structure.reach.thresholds import choose_blanks, needs_fitting
from .structure.reach.valleys import steep_valleys
from .structure.repeats import counted_rows, repeat_rows
from .types import NOISE, Bools, Ints, Progress, part_of, silent


@method()
def dbscan(rows: Points, given: Thresholds = Thresholds(), *, progress: Progress = silent) -> Clustering:
    """O(n log n + n min_size) time and O(n) memory, however wide the thresholds.

    A border point joins its nearest core point, so the order of the rows plays no part.
    """
    events = counted_rows(rows)
    points = events.points
    if not len(points):
        return events.for_rows(Clustering.of_nothing(given))
    choosing = 0.8 if needs_fitting(given, points) else 0
    used, notices = choose_blanks(given, points, part_of(progress, 0, choosing))
    labels, is_core = linked_clusters(Neighbourhood.of(points, used), used.min_size, part_of(progress, choosing, 1))
    roles = {"border": (labels != NOISE) & ~is_core}
    return events.for_rows(Clustering(number_by_start(labels, points), used, roles, notices=notices))


@method()
def optics(rows: Points, given: OpticsSettings = OpticsSettings(), *, progress: Progress = silent) -> Clustering:
    """Order the points by reachability, and cut that at the distance or, with `steepness`, into its valleys.

    O(n log² n) time, O(n min_size) memory. The cut has DBSCAN's clusters, borders included.
    The score `order` counts from 0, and a distance that is undefined is infinite.
    """
    events = counted_rows(rows)
    if not len(events.points):
        nothing = Clustering.of_nothing(given, "reachability", "core_distance")
        return events.for_rows(replace(nothing, scores={"order": nothing.labels} | nothing.scores))
    choosing = 0.3 if needs_fitting(given, events.points) else 0
    used, notices = choose_blanks(given, events.points, part_of(progress, 0, choosing))
    # More copies than make a core point would change nothing.
    events = repeat_rows(rows, used.min_size)
    points = events.points
    hood = Neighbourhood.of(points, used)
    ordering = order_points(hood, used.min_size, part_of(progress, choosing, 1))
    reachability = np.sqrt(ordering.reachability)
    if used.steepness is None:
        labels, is_border = _cut(ordering, hood)
    else:
        labels = unsort(steep_valleys(reachability[ordering.order], used.steepness, used.min_size), ordering.order)
        is_border = np.zeros(len(points), bool)
    position = unsort(np.arange(len(points)), ordering.order)
    scores = {"order": position, "reachability": reachability, "core_distance": np.sqrt(ordering.core)}
    found = Clustering(number_by_start(labels, points), used, {"border": is_border}, scores, notices=notices)
    return events.for_rows(found)


def _cut(ordering: Ordering, hood: Neighbourhood) -> tuple[Ints, Bools]:
    """A cluster starts at each bar above the cut. The plot alone would lose borders that come before their cluster."""
    is_core = hood.reaches_as_far_as(ordering.core)
    starts = ~hood.reaches_as_far_as(ordering.reachability[ordering.order])
    labels = np.where(is_core, unsort(np.cumsum(starts), ordering.order), NOISE)
    rows = np.flatnonzero(~is_core)
    nearby, squares = ordering.nearby[rows], ordering.squares[rows]
    squares[~(is_core[nearby] & hood.reaches_as_far_as(squares))] = np.inf
    nearest = squares.min(axis=1, keepdims=True, initial=np.inf)
    earliest = np.where(squares == nearest, nearby, len(labels)).min(axis=1, initial=len(labels))
    labels[rows] = np.where(np.isfinite(nearest[:, 0]), labels[earliest], NOISE)
    return labels, (labels != NOISE) & ~is_core
