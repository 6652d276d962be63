"""How compact and how well parted clusters are, with no truth to go by. An index that is undefined is NaN."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import as_codes
from ..numerics.graphs import sums_by
from ..numerics.neighbours import batches
from ..numerics.runs import runs, spans_of
from ..numerics.threads import in_slices
from ..points import Points
from ..settings.events import Scale
from ..structure.bursts import Search, usual_neighbours
from ..structure.reach.boxes import BoxTree
from ..structure.reach.neighbourhood import Neighbourhood
from ..structure.repeats import merge_repeats
from ..types import Floats, Ints, Progress, part_of, silent

_MOST_EXACT, _FEWEST_SAMPLED = 20_000, 2000


@dataclass(frozen=True)
class Silhouettes:
    """The value of each of the `rows`, which are a sample above 20,000 points. `error` is the mean's standard error."""

    rows: Ints
    values: Floats
    mean: float
    error: float


@dataclass(frozen=True)
class Validity:
    silhouettes: Silhouettes
    davies_bouldin: float
    calinski_harabasz: float
    dunn: float


def in_space_and_time(points: Points, given: Scale = Scale(), *, progress: Progress = silent) -> tuple[Floats, Scale]:
    """Coordinates in which a window counts as a distance, and the scale that was used."""
    if not (len(points) and np.ptp(points.time)):
        return points.coords, given
    events = merge_repeats(points[points.content_order()]).points
    used = Search(events, given, usual_neighbours(events), progress).scale
    time = (points.time - points.time.min()) * used.distance / used.window
    return np.column_stack([points.coords, time]), used


def silhouettes(points: Floats, labels: Ints, progress: Progress = silent) -> Silhouettes:
    """Every label is a cluster. A sampled point is still measured against all the others."""
    order = np.lexsort((*points.T, labels))
    points, cluster = points[order], as_codes(labels[order], "labels")
    sizes, starts = np.bincount(cluster), spans_of(cluster)[0]
    if not 1 < len(sizes) < len(points):
        return Silhouettes(order[:0], np.zeros(0), np.nan, np.nan)
    count = min(len(points), max(_FEWEST_SAMPLED, _MOST_EXACT**2 // len(points)))
    rows = np.sort(np.random.default_rng(0).permutation(len(points))[:count])

    def values_of(some: slice) -> Floats:
        own = np.arange(len(rows[some])), cluster[rows[some]]
        means = np.add.reduceat(cdist(points[rows[some]], points), starts, axis=1) / sizes
        inner = means[own] * sizes[own[1]] / np.maximum(sizes[own[1]] - 1, 1)
        means[own] = np.inf
        outer = means.min(axis=1)
        return (outer - inner) / np.maximum(np.maximum(outer, inner), 1e-300) * (sizes[own[1]] > 1)

    values = np.concatenate(list(in_slices(values_of, count, 1_000_000 // len(points) + 1, progress)))
    error = values.std() * np.sqrt(1 / count - 1 / len(points))
    return Silhouettes(order[rows], values, float(values.mean()), float(error))


def validity(points: Floats, labels: Ints, progress: Progress = silent) -> Validity:
    """Every label is a cluster."""
    found = silhouettes(points, labels, part_of(progress, 0, 0.6))
    if not len(found.rows):
        return Validity(found, np.nan, np.nan, np.nan)
    order = np.lexsort((*points.T, labels))
    points, labels = points[order] - points[order[0]], as_codes(labels[order], "labels")
    sizes = np.bincount(labels)
    means = sums_by(labels, points, len(sizes)) / sizes[:, None]
    away = np.linalg.norm(points - means[labels], axis=1)
    scatter, worst = np.bincount(labels, away) / sizes, []
    for some in batches(len(means), len(means), part_of(progress, 0.6, 0.7)):
        apart = cdist(means[some], means)
        worst.append(np.max((scatter[some, None] + scatter) / np.where(apart > 0, apart, np.inf), axis=1))
    between = sizes @ np.square(means - points.mean(axis=0)).sum(axis=1) / (len(sizes) - 1)
    within = away @ away / (len(points) - len(sizes))
    widest = _widest(points, labels, away, part_of(progress, 0.7, 0.8))
    return Validity(
        found,
        davies_bouldin=float(np.concatenate(worst).mean()),
        calinski_harabasz=float(between / within) if within else np.nan,
        dunn=_narrowest_gap(points, labels, part_of(progress, 0.8, 1)) / widest if widest else np.nan,
    )


def _widest(points: Floats, labels: Ints, away: Floats, progress: Progress) -> float:
    """The largest diameter. Two points are no farther apart than their distances from the mean add up to."""
    widest = 0.0
    for rows in sorted(runs(labels), key=lambda rows: -away[rows].max()):
        if 2 * away[rows].max() <= widest:
            break
        own, first = np.unique(points[rows], axis=0, return_index=True)
        outside_in = np.argsort(-away[rows][first])
        own, reach = own[outside_in], away[rows][first[outside_in]]
        for some in batches(len(own), len(own), progress):
            partners = np.count_nonzero(reach + reach[some.start] > widest)
            if partners <= some.start:
                break
            widest = max(widest, float(cdist(own[some], own[:partners]).max()))
    return widest


def _narrowest_gap(points: Floats, labels: Ints, progress: Progress) -> float:
    tree = BoxTree(Neighbourhood(np.ascontiguousarray(points.T), np.zeros((1, len(points))), np.inf, np.ones(1)))
    bound = np.full(labels.max() + 1, np.inf)
    tree.nearest_outside(np.arange(len(points)), labels, np.zeros(len(points)), bound, progress)
    return float(np.sqrt(bound.min()))
