"""Better regions than a cut of the tree gives: merging cannot undo an early mistake, but these moves can."""

from collections import deque

import numpy as np

from ..numerics.graphs import Links, as_matrix, tidy
from ..structure.merge_tree import ward_tree
from ..types import Floats, Ints, Progress, counted, silent
from .paper import area_within, region_means

_MOST_PASSES, _MOST_SEARCHED = 12, 300
# The search has this many trials, and fewer where that would come to more than this many sites.
_MOST_TRIALS, _SITES_TRIED = 30, 6500
_TOO_FINE, _REMERGINGS = (2, 5), 3


class Refiner:
    """Every region stays connected, and keeps `min_sites`. Moves go by the `scores`, and are judged by the `rows`."""

    def __init__(self, rows: Floats, scores: Floats, links: Links, min_sites: int) -> None:
        self._rows, self._scores, self._links, self._min_sites = rows, scores, links, min_sites
        matrix = as_matrix(len(scores), links)
        self._first, self._neighbours = matrix.indptr.tolist(), matrix.indices.tolist()

    def with_borders_moved(self, labels: Ints, progress: Progress = silent) -> Ints:
        """Move each site on a border to the region across it, if it is more like that one."""
        site, across = np.hstack([self._links, self._links[::-1]])
        for _ in counted(range(_MOST_PASSES), progress):
            means, size = region_means(self._scores, labels), np.bincount(labels)
            border = np.flatnonzero(labels[site] != labels[across])
            movers, own, to = site[border], labels[site[border]], labels[across[border]]
            here, there = (np.square(self._scores[movers] - means[region]).sum(axis=1) for region in (own, to))
            gain = here * size[own] / np.maximum(size[own] - 1, 1) - there * size[to] / (size[to] + 1)
            wanted = np.flatnonzero(gain > 1e-9)
            wanted = border[wanted[np.argsort(-gain[wanted], kind="stable")]]
            if (moved := self._moved(labels, site[wanted].tolist(), across[wanted].tolist())) is None:
                break
            labels = moved
        return labels

    def searched(self, labels: Ints, progress: Progress = silent) -> Ints:
        """Again and again, cut the best regions so far too finely, move borders, and merge them afresh."""
        if not (trials := min(_MOST_TRIALS, _SITES_TRIED // len(labels))):
            return labels
        rng, count, least = np.random.default_rng(0), int(labels.max()) + 1, area_within(self._rows, labels)
        for trial in counted(range(trials), progress):
            within = labels if trial % 2 else None
            tree = ward_tree(self._scores, self._links, self._min_sites, first_within=within, rng=rng)
            fine = self.with_borders_moved(tree.cut(int(count * rng.uniform(*_TOO_FINE))))
            pieces = tidy(len(fine), *fine[self._links])
            means, sizes = region_means(self._scores, fine), np.bincount(fine)
            for _ in range(_REMERGINGS):
                merged = ward_tree(means, pieces, self._min_sites, sizes=sizes, rng=rng)
                found = self.with_borders_moved(merged.cut(count)[fine])
                error = area_within(self._rows, found)
                if error < least and self._too_small(found) <= self._too_small(labels):
                    labels, least = found, error
        return labels

    def _too_small(self, labels: Ints) -> int:
        return int(np.count_nonzero(np.bincount(labels) < self._min_sites))

    def _moved(self, before: Ints, sites: list[int], towards: list[int]) -> Ints | None:
        if not sites:
            return None
        labels, size, done = before.tolist(), np.bincount(before).tolist(), set[int]()
        for site, neighbour in zip(sites, towards, strict=True):
            if site in done or neighbour in done or size[labels[site]] <= self._min_sites:
                continue
            if self._can_leave(site, labels):
                size[labels[site]] -= 1
                labels[site] = labels[neighbour]
                size[labels[site]] += 1
                done.add(site)
        return np.array(labels) if done else None

    def _can_leave(self, site: int, labels: list[int]) -> bool:
        """Whether a short search finds the site's neighbours in its region still joined without it."""
        region, first, neighbours = labels[site], self._first, self._neighbours
        wanted = [other for other in neighbours[first[site] : first[site + 1]] if labels[other] == region]
        waiting, seen, missing = deque(wanted[:1]), {site, *wanted[:1]}, set(wanted[1:])
        while missing and waiting and len(seen) < _MOST_SEARCHED:
            here = waiting.popleft()
            for other in neighbours[first[here] : first[here + 1]]:
                if other not in seen and labels[other] == region:
                    seen.add(other)
                    waiting.append(other)
                    missing.discard(other)
        return not missing
