"""The default merging: adjacent regions merge where that adds the least squared error (Ward's rule)."""

import numpy as np

from ..graphs import Links, tidy
from ..types import Floats, Ints, Progress, silent
from .tree import Tree

_COMPONENTS, _MOST_FITTED = 48, 600


def principal_scores(rows: Floats, count: int = _COMPONENTS) -> Floats:
    """The rows along their main axes, which keep the distances that matter and make each one cheap."""
    fitted = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_FITTED)).astype(int)]
    middle = fitted.mean(axis=0)
    fitted -= middle
    products = (fitted @ fitted.T).astype(float)
    if len(fitted) > 3 * count:
        basis = np.linalg.qr(products @ (products @ np.random.default_rng(0).normal(size=(len(fitted), count))))[0]
        variance, turn = np.linalg.eigh(basis.T @ products @ basis)
        axes = basis @ turn
    else:
        variance, axes = np.linalg.eigh(products)
    # Identical rows differ by their rounding alone.
    kept = np.flatnonzero(variance > 1e-6 * variance[-1] + 1e-10 * len(fitted) * (middle @ middle))[::-1][:count]
    if not len(kept):
        return np.zeros((len(rows), 1))
    if len(fitted) == len(rows):
        return axes[:, kept] * np.sqrt(variance[kept])
    directions = (axes[:, kept] / np.sqrt(variance[kept])).T.astype(rows.dtype) @ fitted
    return (rows @ directions.T - directions @ middle).astype(float)


def ward_tree(
    scores: Floats,
    links: Links,
    min_sites: int = 1,
    *,
    sizes: Ints | None = None,
    first_within: Ints | None = None,
    rng: np.random.Generator | None = None,
    progress: Progress = silent,
) -> Tree:
    """In rounds, in each of which all regions that are each other's best neighbour merge. O(n log n) time.

    Regions under `min_sites` merge first, and before those, sites with one value of `first_within`.
    `rng` shakes the costs, for another tree that is nearly as good.
    """
    count = len(scores)
    means, size = scores.copy(), np.ones(count) if sizes is None else sizes.astype(float)
    height, merges = np.zeros(count), [np.zeros((5, 0))]
    while links.size:
        progress(1 - links.shape[1] ** 0.3 / max(links.shape[1], 3 * count) ** 0.3)
        stage = 1 + (size[links].min(axis=0) >= min_sites)
        if first_within is not None:
            stage *= first_within[links[0]] != first_within[links[1]]
        one, other = links[:, stage == stage.min()]
        gaps = means[one] - means[other]
        cost = np.einsum("ij,ij->i", gaps, gaps) * (size[one] * size[other] / (size[one] + size[other]))
        shaken = cost if rng is None else cost * rng.lognormal(0, 0.4, len(cost))
        # Ties go in no pattern, or a row of identical sites would merge one a round.
        rank = np.empty(len(cost), int)
        rank[np.argsort(shaken + 1e-12 * (np.arange(len(cost)) * 0.6180339887 % 1))] = np.arange(len(cost))
        best = np.full(count, len(cost))
        np.minimum.at(best, one, rank)
        np.minimum.at(best, other, rank)
        mutual = np.flatnonzero((best[one] == rank) & (best[other] == rank))
        one, other, cost = one[mutual], other[mutual], cost[mutual]
        size[one] += size[other]
        means[one] -= gaps[mutual] * (size[other] / size[one])[:, None]
        height[one] = np.maximum(cost, np.maximum(height[one], height[other]))
        merges.append(np.array([one, other, cost, height[one], np.full(len(one), stage.min())]))
        parent = np.arange(count)
        parent[other] = one
        links = tidy(count, *parent[links])
    table = np.hstack(merges)
    ones, others, costs = table[:3, np.lexsort(table[3:])]
    return Tree(count, ones.astype(int), others.astype(int), costs)
