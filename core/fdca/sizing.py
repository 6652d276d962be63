"""Connected pieces of a least size, for when merging by likeness leaves too few of them."""

from collections.abc import Iterator

import numpy as np

from ..types import Ints, Progress, counted
from .network import Network

# The search has this many trials, and fewer where that would come to more than this many links.
_MOST_TRIALS, _LINKS_TRIED = 400, 500_000
_ENOUGH_FOUND = 6


def even_pieces(network: Network, count: int, rng: np.random.Generator, progress: Progress) -> Iterator[Ints]:
    """A few ways to cut the network into at least `count` pieces of its `min_sites`, if any are found.

    The problem is NP-hard on a graph, but easy on a tree. So this tries many spanning trees.
    """
    found, trials = 0, min(_MOST_TRIALS, _LINKS_TRIED // max(network.links.shape[1], 1) + 2)
    for trial in counted(range(trials), progress):
        pieces = _peeled(*_spanning_tree(network, rng, by_likeness=trial % 2 == 0), network.min_sites)
        if pieces.max() + 1 >= count:
            yield pieces
            if (found := found + 1) == _ENOUGH_FOUND:
                return


def _spanning_tree(network: Network, rng: np.random.Generator, *, by_likeness: bool) -> tuple[list[int], list[int]]:
    """The order of a depth-first walk, and each site's parent. Its long paths can be cut with little waste.

    It steps to the likest neighbour, or else to the one with the fewest ways on, which leaves few dead ends.
    """
    around: list[list[int]] = [[] for _ in range(len(network))]
    gaps = np.square(np.subtract(*network.scores[network.links])).sum(axis=1)
    for one, other in network.links.T[np.argsort(gaps * rng.lognormal(0, 1, len(gaps)))].tolist():
        around[one].append(other)
        around[other].append(one)
    ways, order, parent = list(map(len, around)), [], [-1] * len(network)
    for root in rng.permutation(len(network)).tolist():
        waiting = [(root, root)]
        while waiting:
            site, before = waiting.pop()
            if parent[site] >= 0:
                continue
            order.append(site)
            parent[site] = before
            onward = [other for other in around[site] if parent[other] < 0]
            for other in onward:
                ways[other] -= 1
            onward = onward if by_likeness else sorted(onward, key=ways.__getitem__)
            waiting += [(other, site) for other in reversed(onward)]
    return order, parent


def _peeled(order: list[int], parent: list[int], least: int) -> Ints:
    """From the leaves up, a branch is cut off once it is large enough. No way to cut this tree gives more pieces."""
    held, last_cut = [1] * len(order), {}
    for site in reversed(order):
        if held[site] < least and parent[site] != site:
            held[parent[site]] += held[site]
    piece = list(range(len(order)))
    for site in order:
        if held[site] < least:
            piece[site] = piece[parent[site]]
        elif held[piece[parent[site]]] < least:
            # What is left at the root is too small, and joins a piece beside it.
            last_cut[piece[parent[site]]] = site
    return np.unique([last_cut.get(each, each) for each in piece], return_inverse=True)[1]
