"""Better regions than a cut of the tree gives: merging cannot undo an early mistake, but these moves can."""

from collections import deque

import numpy as np
from scipy.spatial.distance import cdist

from ..numerics.graphs import as_matrix
from ..numerics.neighbours import batches
from ..structure.merge_tree import Tree
from ..types import Floats, Ints, Progress, counted, part_of, silent
from .counting import Splits
from .network import Network
from .sizing import even_pieces

_MOST_PASSES = 12
# The search has this many trials, and fewer where that would come to more than this many sites.
_MOST_TRIALS, _SITES_TRIED = 30, 13_000
_TOO_FINE, _REMERGINGS = (2, 5), 3


class Refiner:
    """Every region stays connected, and keeps its fewest sites. Moves go by the scores, and are judged by `rows`."""

    # So many sites are searched for a way round one that is to leave its region.
    _most_searched = 300

    def __init__(self, network: Network, rows: Floats) -> None:
        self._network, self._rows = network, rows
        matrix = as_matrix(len(network), network.links)
        self._first, self._neighbours = matrix.indptr.tolist(), matrix.indices.tolist()

    def regions(self, tree: Tree, splits: Splits, count: int, *, may_lower: bool, progress: Progress) -> Ints:
        """So many regions or, if it `may_lower` the count, as many of them as can have their fewest sites."""
        if count <= tree.parts:
            return tree.cut(count)
        labels = self.with_borders_moved(tree.cut(count), part_of(progress, 0, 0.2))
        # Parts that are too small stay so at any count.
        least_shortfall = self._network.shortfall(tree.cut(tree.parts))
        if self._network.shortfall(labels) > least_shortfall:
            labels = self.with_sizes_met(labels, part_of(progress, 0.2, 0.4))
        if may_lower and self._network.shortfall(labels) > least_shortfall:
            return self.regions(tree, splits, count - 1, may_lower=True, progress=progress)
        return labels if splits.is_clear(count) else self.searched(labels, part_of(progress, 0.4, 1))

    def with_borders_moved(self, labels: Ints, progress: Progress = silent) -> Ints:
        """Move each site on a border to the region across it, if it is more like that one."""
        network = self._network
        for _ in counted(range(_MOST_PASSES), progress):
            means, total = network.means(network.scores, labels), np.bincount(labels, network.weights)
            movers, towards = self._crossings(labels, means)
            own, to, weight = labels[movers], labels[towards], network.weights[movers]
            here, there = (np.square(network.scores[movers] - means[region]).sum(axis=1) for region in (own, to))
            left = np.maximum(total[own] - weight, 1e-9 * weight)
            gain = weight * (here * total[own] / left - there * total[to] / (total[to] + weight))
            gain -= self._cost_of_leaving(labels, movers, to)
            wanted = np.flatnonzero(gain > 1e-9)
            wanted = wanted[np.argsort(-gain[wanted], kind="stable")]
            if (moved := self._moved(labels, movers[wanted].tolist(), towards[wanted].tolist())) is None:
                break
            labels = moved
        return labels

    def with_sizes_met(self, labels: Ints, progress: Progress) -> Ints:
        """The best of several ways to cut the map into pieces that are large enough, and to merge those."""
        network, count, rng = self._network, int(labels.max()) + 1, np.random.default_rng(0)
        if count * network.min_sites > len(network):
            return labels
        tried = [labels]
        for pieces in even_pieces(network, count, rng, progress):
            tried.append(self.with_borders_moved(network.merged(pieces).tree().cut(count)[pieces]))
        return min(tried, key=self._faults)

    def searched(self, labels: Ints, progress: Progress) -> Ints:
        """Again and again, cut the best regions so far too finely, move borders, and merge them afresh."""
        if not (trials := min(_MOST_TRIALS, _SITES_TRIED // len(labels))):
            return labels
        rng, count, least = np.random.default_rng(0), int(labels.max()) + 1, self._faults(labels)
        for trial in counted(range(trials), progress):
            tree = self._network.tree(labels if trial % 2 else None, rng)
            fine = self.with_borders_moved(tree.cut(int(count * rng.uniform(*_TOO_FINE))))
            pieces = self._network.merged(fine)
            for _ in range(_REMERGINGS):
                found = self.with_borders_moved(pieces.tree(rng=rng).cut(count)[fine])
                if (faults := self._faults(found)) < least:
                    labels, least = found, faults
        return labels

    def _faults(self, labels: Ints) -> tuple[int, float]:
        """First the sites that regions lack, then the area between the sites' curves and their regions'."""
        network, rows, area = self._network, self._rows, 0.0
        means = network.means(rows, labels)
        for some in batches(len(rows), 8 * rows.shape[1]):
            area += float(np.abs(rows[some] - means[labels[some]]).sum(axis=1) @ network.weights[some])
        return network.shortfall(labels), area

    def _cost_of_leaving(self, labels: Ints, movers: Ints, to: Ints) -> Floats | float:
        """For moves to these regions, beyond the change in squared error."""
        return 0.0

    def _crossings(self, labels: Ints, means: Floats) -> Ints:
        """Sites that could move, and for each a site of the region that it could move to."""
        network = self._network
        if network.is_map:
            crossing = network.links[:, labels[network.links[0]] != labels[network.links[1]]]
            return np.hstack([crossing, crossing[::-1]])
        parts = batches(len(network), len(means))
        likest = np.concatenate([cdist(network.scores[some], means).argmin(axis=1) for some in parts])
        movers, member = np.flatnonzero(likest != labels), np.zeros(len(means), int)
        member[labels[likest == labels]] = np.flatnonzero(likest == labels)
        return np.array([movers, member[likest[movers]]])

    def _moved(self, before: Ints, sites: list[int], towards: list[int]) -> Ints | None:
        if not sites:
            return None
        labels, size, done = before.tolist(), np.bincount(before).tolist(), set[int]()
        for site, neighbour in zip(sites, towards, strict=True):
            if site in done or neighbour in done or size[labels[site]] <= self._network.min_sites:
                continue
            if not self._network.is_map or self._can_leave(site, labels):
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
        while missing and waiting and len(seen) < self._most_searched:
            here = waiting.popleft()
            for other in neighbours[first[here] : first[here + 1]]:
                if other not in seen and labels[other] == region:
                    seen.add(other)
                    waiting.append(other)
                    missing.discard(other)
        return not missing
