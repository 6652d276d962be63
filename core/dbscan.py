"""ST-DBSCAN (Birant and Kut 2007) and ST-OPTICS (Agrawal and others 2016): points with enough neighbours."""

from dataclasses import dataclass

import numpy as np

from .numerics.runs import unsort
from .points import Points, number_by_start
from .structure.reach.linking import linked_clusters
from .structure.reach.neighbourhood import Neighbourhood, Thresholds
from .structure.reach.ordering import Ordering, order_points
from .structure.reach.thresholds import complete, needs_fitting, neighbour_distances
from .structure.reach.valleys import steep_valleys
from .types import NOISE, Bools, Floats, Ints, Progress, part_of, silent

__all__ = ["DensityClusters", "OrderedClusters", "Thresholds", "dbscan", "optics"]

_BLANK = Thresholds()


@dataclass(frozen=True)
class DensityClusters:
    """A value for each point. Clusters are numbered from 0 by their start, and noise is -1."""

    labels: Ints
    is_border: Bools
    thresholds: Thresholds
    notices: tuple[str, ...]
    neighbourhood: Neighbourhood

    def neighbour_distances(self) -> Floats:
        """For a sample of the points, in rising order, the distance at which each becomes a core point."""
        return neighbour_distances(self.neighbourhood, self.thresholds.min_size or 1)


@dataclass(frozen=True)
class OrderedClusters(DensityClusters):
    """`position` is each point's place in the ordering, from 0. A distance that is undefined is infinite."""

    position: Ints
    reachability: Floats
    core_distance: Floats


def dbscan(
    points: Points,
    given: Thresholds = _BLANK,
    *,
    height: Floats | None = None,
    attribute: Floats | None = None,
    progress: Progress = silent,
) -> DensityClusters:
    """O(n log n + n min_size) time and O(n) memory, however wide the thresholds. Blank ones come from the data.

    A border point joins its nearest core point, so the order of the rows plays no part.
    """
    order, points, hood, limits, notices, progress = _prepared(points, given, height, attribute, progress, 0.8)
    labels, is_core = linked_clusters(hood, limits.min_size or 1, progress)
    is_border = (labels != NOISE) & ~is_core
    labels, is_border = (unsort(values, order) for values in (number_by_start(labels, points), is_border))
    return DensityClusters(labels, is_border, limits, notices, hood)


def optics(
    points: Points,
    given: Thresholds = _BLANK,
    *,
    steepness: float | None = None,
    height: Floats | None = None,
    attribute: Floats | None = None,
    progress: Progress = silent,
) -> OrderedClusters:
    """Order the points by reachability, and cut that at the distance or, with `steepness`, into its valleys.

    O(n log² n) time, O(n min_size) memory. The cut has DBSCAN's clusters, borders included.
    """
    order, points, hood, limits, notices, progress = _prepared(points, given, height, attribute, progress, 0.3)
    ordering = order_points(hood, limits.min_size or 1, progress)
    reachability = np.sqrt(ordering.reachability)
    if steepness is None:
        labels, is_border = _cut(ordering, hood)
    else:
        labels = unsort(steep_valleys(reachability[ordering.order], steepness, limits.min_size or 1), ordering.order)
        is_border = np.zeros(len(points), bool)
    by_point = number_by_start(labels, points), is_border, unsort(np.arange(len(points)), ordering.order)
    labels, is_border, position, reachability, core_distance = (
        unsort(values, order) for values in (*by_point, reachability, np.sqrt(ordering.core))
    )
    return OrderedClusters(labels, is_border, limits, notices, hood, position, reachability, core_distance)


def _prepared(
    points: Points,
    given: Thresholds,
    height: Floats | None,
    attribute: Floats | None,
    progress: Progress,
    fitting: float,
) -> tuple[Ints, Points, Neighbourhood, Thresholds, tuple[str, ...], Progress]:
    """The points in content order with their thresholds complete, and the progress that is left after `fitting`."""
    order = points.content_order(height, attribute)
    points = points[order]
    height, attribute = (None if each is None else each[order] for each in (height, attribute))
    choosing = fitting if len(points) and needs_fitting(given, points) else 0
    limits, notices = complete(given, points, height, attribute, part_of(progress, 0, choosing))
    hood = Neighbourhood.of(points, limits, height, attribute)
    return order, points, hood, limits, notices, part_of(progress, choosing, 1)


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
