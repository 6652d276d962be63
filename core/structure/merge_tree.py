"""A hierarchy of connected regions, and Ward's rule for building one."""

from dataclasses import dataclass

import numpy as np

from ..numerics.graphs import Links, roots, tidy
from ..types import Floats, Ints, Progress, silent


@dataclass(frozen=True)
class Tree:
    """Merge i joins the region that site `one[i]` is in with that of `other[i]`. Each is its region's first site."""

    sites: int
    one: Ints
    other: Ints
    cost: Floats

    @property
    def parts(self) -> int:
        """The regions that are left when no more can merge."""
        return self.sites - len(self.cost)

    def cut(self, count: int) -> Ints:
        """Each site's region, from 0, when `count` are left."""
        parent, merges = np.arange(self.sites), slice(max(self.sites - count, 0))
        parent[self.other[merges]] = self.one[merges]
        return (np.cumsum(parent == np.arange(self.sites)) - 1)[roots(parent)]

    def joined_up(self) -> "Tree":
        """With the parts merged too, at twice the highest cost, since scipy draws only whole trees."""
        others = np.setdiff1d(np.arange(1, self.sites), self.other)
        cost = np.append(self.cost, np.full(len(others), 2 * self.cost.max(initial=0)))
        return Tree(self.sites, np.append(self.one, 0 * others), np.append(self.other, others), cost)

    def linkage(self) -> Floats:
        """As in scipy: the two nodes, the cost and the size of each merge. Merge i makes the node `sites + i`."""
        node, size, rows = list(range(self.sites)), [1] * self.sites, []
        for one, other, cost in zip(self.one.tolist(), self.other.tolist(), self.cost.tolist(), strict=True):
            size[one] += size[other]
            rows.append((node[one], node[other], cost, size[one]))
            node[one] = self.sites + len(rows) - 1
        return np.array(rows).reshape(-1, 4)


def ward_tree(
    scores: Floats,
    links: Links,
    min_sites: int = 1,
    *,
    sizes: Ints | None = None,
    weights: Floats | None = None,
    first_within: Ints | None = None,
    rng: np.random.Generator | None = None,
    progress: Progress = silent,
) -> Tree:
    """In rounds, in each of which all regions that are each other's best neighbour merge. O(n log n) time.

    Regions under `min_sites` merge first, and before those, sites with one value of `first_within`.
    A node holds `sizes` sites, and counts by its `weights`. `rng` shakes the costs, for another good tree.
    """
    count = len(scores)
    means, size = scores.copy(), np.ones(count) if sizes is None else sizes.astype(float)
    weight = size.copy() if weights is None else weights.astype(float)
    height, merges = np.zeros(count), [np.zeros((5, 0))]
    while links.size:
        progress(1 - links.shape[1] ** 0.3 / max(links.shape[1], 3 * count) ** 0.3)
        stage = 1 + (size[links].min(axis=0) >= min_sites)
        if first_within is not None:
            stage *= first_within[links[0]] != first_within[links[1]]
        one, other = links[:, stage == stage.min()]
        gaps = means[one] - means[other]
        cost = np.einsum("ij,ij->i", gaps, gaps) * (weight[one] * weight[other] / (weight[one] + weight[other]))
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
        weight[one] += weight[other]
        means[one] -= gaps[mutual] * (weight[other] / weight[one])[:, None]
        height[one] = np.maximum(cost, np.maximum(height[one], height[other]))
        merges.append(np.array([one, other, cost, height[one], np.full(len(one), stage.min())]))
        parent = np.arange(count)
        parent[other] = one
        links = tidy(count, *parent[links])
    ones, others, costs, heights, stages = np.hstack(merges)
    order = np.lexsort((heights, stages))
    return Tree(count, ones[order].astype(int), others[order].astype(int), costs[order])
