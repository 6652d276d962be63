"""k-medoids from the seeds of least variance (Liang, Yuan and Qin 2020), and k-means. Each point has a count."""

import numpy as np
from scipy.spatial.distance import cdist

from ..numerics.graphs import sums_by
from ..numerics.neighbours import TIE, batches, nearest, tree_of
from ..types import Floats, Ints, Progress, counted, part_of, silent

_MOST_ROUNDS, _SAMPLE, _MOST_COMPARED = 300, 500, 20_000


def k_medoids(points: Floats, counts: Floats, size: int, *, published: bool, progress: Progress = silent) -> Ints:
    """The medoids' rows. A point between clusters has the least variance, so by default the seeds are improved."""
    if published:
        medoids = _variance_seeds(points, counts, size, part_of(progress, 0, 0.5))
    else:
        rows, weights = _sample(points, counts, size)
        seeds = _variance_seeds(points[rows], weights, size, silent)
        medoids = rows[_swapped(cdist(points[rows], points[rows]), weights, seeds, part_of(progress, 0, 0.5))]
    labels = np.full(len(points), -1)
    for step in range(_MOST_ROUNDS):
        progress(1 - 0.5 / (step + 1))
        before, labels = labels, nearest_of(points, points[medoids])
        if not len(changed := np.union1d(before[before != labels], labels[before != labels])):
            break
        for cluster in changed[changed >= 0]:
            if len(own := np.flatnonzero(labels == cluster)):
                medoids[cluster] = own[_medoid(points[own], counts[own])]
    return medoids


def k_means(points: Floats, counts: Floats, size: int) -> tuple[Ints, float]:
    """The labels and the mean squared error, from the seeds that lie farthest apart."""
    means, labels = points[_farthest(points, [int(counts.argmax())], size)], np.zeros(0, int)
    for _ in range(_MOST_ROUNDS):
        before, labels = labels, nearest_of(points, means)
        if np.array_equal(before, labels):
            break
        totals = np.bincount(labels, counts, size)[:, None]
        np.divide(sums_by(labels, points * counts[:, None], size), totals, out=means, where=totals > 0)
    return labels, float(np.average(np.square(points - means[labels]).sum(axis=1), weights=counts))


def nearest_of(points: Floats, centres: Floats) -> Ints:
    """The first of equals."""
    if len(centres) > 100:
        return nearest(tree_of(centres), points, 1)[1][:, 0]
    return np.concatenate([cdist(points[some], centres).argmin(axis=1) for some in batches(len(points), len(centres))])


def _variance_seeds(points: Floats, counts: Floats, size: int, progress: Progress) -> Ints:
    """Take the point whose distances vary least, strike out those within the root of that, and so on."""
    others = slice(None, None, len(points) ** 2 // _MOST_COMPARED**2 + 1)
    shares, variance = counts[others] / counts[others].sum(), np.empty(len(points))
    for some in batches(len(points), len(shares), progress):
        distances = cdist(points[some], points[others])
        variance[some] = np.maximum(np.square(distances) @ shares - np.square(distances @ shares), 0)
    seeds: list[int] = []
    left = np.ones(len(points), bool)
    while left.any() and len(seeds) < size:
        seed = int(np.argmax(left & (variance <= variance[left].min() * (1 + TIE))))
        seeds.append(seed)
        left &= cdist(points[[seed]], points)[0] > np.sqrt(variance[seed]) * (1 + TIE)
    return _farthest(points, seeds, size)


def _farthest(points: Floats, seeds: list[int], size: int) -> Ints:
    away = cdist(points[seeds], points).min(axis=0)
    while len(seeds) < size:
        seeds = [*seeds, int(away.argmax())]
        away = np.minimum(away, cdist(points[seeds[-1:]], points)[0])
    return np.array(seeds)


def _sample(points: Floats, counts: Floats, size: int) -> tuple[Ints, Floats]:
    """Rows with the counts that they stand for. Every outlying group has its share, however small it is."""
    if len(points) <= (wanted := max(_SAMPLE, 4 * size)):
        return np.arange(len(points)), counts
    stratum = nearest_of(points, points[_farthest(points, [0], size)])
    chance = counts * (1 / np.bincount(stratum, counts)[stratum] / size + 1 / counts.sum())
    order = np.argsort(stratum, kind="stable")
    ends = np.cumsum(chance[order])
    drawn = order[np.searchsorted(ends, (np.arange(wanted) + 0.5) / wanted * ends[-1])]
    rows, draws = np.unique(drawn, return_counts=True)
    return rows, draws * counts[rows] / chance[rows]


def _swapped(distances: Floats, counts: Floats, medoids: Ints, progress: Progress) -> Ints:
    """Make the swap of a medoid for another point that saves the most, until none saves any (PAM)."""
    for _ in counted(range(_MOST_ROUNDS if len(medoids) > 1 else 0), progress):
        own = distances[:, medoids].argmin(axis=1)
        first, second = np.partition(distances[:, medoids], 1, axis=1).T[:2, :, None]
        kept = np.minimum(distances, first)
        costs = counts @ kept + sums_by(own, (np.minimum(distances, second) - kept) * counts[:, None], len(medoids))
        if costs.min() >= counts @ first[:, 0] * (1 - 1e-6):
            break
        leaving, entering = np.unravel_index(costs.argmin(), costs.shape)
        medoids[leaving] = entering
    return medoids


def _medoid(points: Floats, counts: Floats) -> int:
    """The first point with the least summed distance. The sum is convex, so each tangent rules out most others."""
    waiting, at_least, sums = np.arange(len(points)), np.zeros(len(points)), {}
    row = int(cdist([counts @ points / counts.sum()], points).argmin())
    while True:
        distances = cdist(points[[row]], points)[0]
        sums[row] = total = counts @ distances
        slope = np.divide(counts, distances, out=np.zeros(len(counts)), where=distances > 0) @ (points[row] - points)
        tangent = total + (points[waiting] - points[row]) @ slope + counts[row] * distances[waiting]
        at_least = np.maximum(at_least, tangent)
        enough = min(sums.values()) * (1 + TIE)
        kept = (at_least <= enough) & (waiting != row)
        waiting, at_least = waiting[kept], at_least[kept]
        if not len(waiting):
            return min(row for row, total in sums.items() if total <= enough)
        row = int(waiting[cdist(points[[min(sums, key=sums.__getitem__)]], points[waiting]).argmin()])
