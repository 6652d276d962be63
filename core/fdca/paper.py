"""The merging of FDCA as published."""

from heapq import heapify, heappop, heappush

import numpy as np

from ..numerics.graphs import Links, sums_by
from ..numerics.neighbours import batches
from ..structure.merge_tree import Tree
from ..types import Floats, Ints, Progress


def area_tree(rows: Floats, links: Links, min_sites: int, progress: Progress) -> Tree:
    """Merge the adjacent regions with the least area between their mean curves. Any under `min_sites` go first."""
    means, size = rows.copy(), [1] * len(rows)
    around: list[set[int]] = [set() for _ in rows]
    for one, other in links.T.tolist():
        around[one].add(other)
        around[other].add(one)

    waiting: list[tuple[bool, float, int, int, int]] = []

    def offer(site: int, others: list[int]) -> None:
        areas = np.abs(means[others] - means[site]).sum(axis=1, dtype=float).tolist()
        for area, other in zip(areas, others, strict=True):
            can_wait = min(size[site], size[other]) >= min_sites
            heappush(waiting, (can_wait, area, min(site, other), max(site, other), size[site] + size[other]))

    def is_current(one: int, other: int, total: int) -> bool:
        return other in around[one] and size[one] + size[other] == total

    for site, neighbours in enumerate(around):
        offer(site, [other for other in neighbours if other > site])
    merges = []
    while waiting:
        _, area, one, other, total = heappop(waiting)
        if not is_current(one, other, total):
            continue
        merges.append((one, other, area))
        progress(len(merges) / len(rows))
        means[one] += (means[other] - means[one]) * (size[other] / total)
        size[one] = total
        for site in around[other]:
            around[site].remove(other)
            around[site].add(one)
        around[one], around[other] = (around[one] | around[other]) - {one, other}, set()
        offer(one, list(around[one]))
        # A large region makes new offers to all its neighbours at each merge. The old ones would fill the memory.
        if len(waiting) > 4 * links.shape[1]:
            waiting[:] = [each for each in waiting if is_current(*each[2:])]
            heapify(waiting)
    ones, others, areas = np.array(merges).reshape(-1, 3).T
    return Tree(len(rows), ones.astype(int), others.astype(int), areas)


def region_means(rows: Floats, labels: Ints) -> Floats:
    size = np.bincount(labels)
    return sums_by(labels, rows, len(size)) / size[:, None].astype(rows.dtype)


def area_within(rows: Floats, labels: Ints) -> float:
    """The summed area between each site's curve and its region's."""
    means = region_means(rows, labels)
    return sum(float(np.abs(rows[some] - means[labels[some]]).sum()) for some in batches(len(rows), 8 * rows.shape[1]))
