"""A tree of boxes over space and the bands, for the searches that a k-d tree of space alone cannot prune."""

import numpy as np

from ...numerics.threads import in_slices
from ...types import Floats, Ints, Progress, silent
from .neighbourhood import Neighbourhood

_LEAF_SIZE = 16
_SEARCHES_IN_A_BATCH = 16_384
_MIXED = -1


class BoxTree:
    """A full binary tree in which node i has the children 2i and 2i + 1. Distances are squared throughout.

    A node is split along a band until the band no longer parts its points, and then in space.
    """

    def __init__(self, hood: Neighbourhood, progress: Progress = silent) -> None:
        self.hood, size = hood, len(hood)
        self._depth = max(1, int(np.ceil(np.log2(size / _LEAF_SIZE))))
        self._axes = np.vstack([hood.space, hood.bands])
        order: Ints = np.arange(size)
        for level in range(self._depth):
            progress(level / self._depth)
            order = self._split(order, 2**level)
        edges = self._edges(2**self._depth)
        slots = edges[:-1, None] + np.arange(np.diff(edges).max())
        self._is_padding = slots >= edges[1:, None]
        self._leaves = order[np.minimum(slots, np.maximum(edges[1:, None] - 1, 0))]
        self._low = np.array([self._by_node(axis, np.minimum) for axis in self._axes])
        self._high = np.array([self._by_node(axis, np.maximum) for axis in self._axes])

    def nearest(self, rows: Ints, count: int, progress: Progress = silent) -> tuple[Floats, Ints]:
        """For each row, the `count` nearest points that no band parts from it, itself included, in any order."""
        squares, found = np.full((len(rows), count), np.inf), np.zeros((len(rows), count), np.int32)

        def search(batch: slice) -> None:
            asking, best, chosen = rows[batch], squares[batch], found[batch]
            walk, bound = _Walk(self, asking), np.full(len(asking), np.inf)
            while walk.unfinished:
                searches, nodes, gaps = walk.pop()
                searches, others, new = walk.enter(searches, nodes, gaps < bound[searches])
                better = np.flatnonzero(new.min(axis=1) < bound[searches])
                searches = searches[better]
                both = np.hstack([best[searches], new[better]])
                kept = np.arange(len(both))[:, None], np.argpartition(both, count - 1, axis=1)[:, :count]
                best[searches], chosen[searches] = both[kept], np.hstack([chosen[searches], others[better]])[kept]
                bound[searches] = best[searches, -1]

        list(in_slices(search, len(rows), _SEARCHES_IN_A_BATCH, progress))
        return squares, found

    def nearest_outside(
        self, rows: Ints, part: Ints, floor: Floats, bound: Floats, progress: Progress = silent
    ) -> tuple[Floats, Ints]:
        """For each row, a link to another `part`. The best of a part's links is its shortest, if under its `bound`.

        A link is no shorter than the `floor` of either end. `bound` is lowered to the shortest link of each part.
        """
        least, most = self._by_node(part, np.minimum), self._by_node(part, np.maximum)
        node_part, node_floor = np.where(least == most, least, _MIXED), self._by_node(floor, np.minimum)
        lengths, ends = np.full(len(rows), np.inf), np.zeros(len(rows), int)
        for start in range(0, len(rows), _SEARCHES_IN_A_BATCH):
            progress(start / len(rows))
            asking = rows[start : start + _SEARCHES_IN_A_BATCH]
            walk, own, own_floor = _Walk(self, asking), part[asking], floor[asking]
            while walk.unfinished:
                searches, nodes, gaps = walk.pop()
                gaps = np.maximum(np.maximum(gaps, node_floor[nodes]), own_floor[searches])
                mine = own[searches]
                searches, others, new = walk.enter(searches, nodes, (gaps < bound[mine]) & (node_part[nodes] != mine))
                new = np.where(part[others] == own[searches, None], np.inf, np.maximum(new, floor[others]))
                nearest = np.arange(len(new)), new.argmin(axis=1)
                length = np.maximum(new[nearest], own_floor[searches])
                better = length < bound[own[searches]]
                searches = searches[better]
                lengths[start + searches], ends[start + searches] = length[better], others[nearest][better]
                np.minimum.at(bound, own[searches], length[better])
        return lengths, ends

    def _edges(self, nodes: int) -> Ints:
        return np.arange(nodes + 1, dtype=np.int64) * len(self.hood) // nodes

    def _split(self, order: Ints, nodes: int) -> Ints:
        edges, dimensions = self._edges(nodes), len(self.hood.space)
        axes = self._axes.take(order, axis=1)
        low = np.minimum.reduceat(axes, edges[:-1], axis=1)
        extent = np.maximum.reduceat(axes, edges[:-1], axis=1) - low
        spans = extent[dimensions:] / self.hood.reaches[:, None]
        by_band = (spans.max(axis=0) > 1) | ~extent[:dimensions].any(axis=0)
        axis = np.where(by_band, dimensions + spans.argmax(axis=0), extent[:dimensions].argmax(axis=0))
        node = np.repeat(np.arange(nodes), np.diff(edges))
        chosen = axis, np.arange(nodes)
        along = (axes[axis[node], np.arange(len(order))] - low[chosen][node]) / (extent[chosen] + 1e-300)[node]
        return order[np.argsort(node + along / 2, kind="stable")]

    def _by_node(self, values: np.ndarray, combine: np.ufunc) -> np.ndarray:
        levels = [combine.reduce(values[self._leaves], axis=1)]
        while len(levels[0]) > 1:
            levels.insert(0, combine(levels[0][::2], levels[0][1::2]))
        return np.concatenate([levels[0], *levels])


class _Walk:
    """Depth-first searches, the nearer child first, that take their steps together."""

    def __init__(self, tree: BoxTree, rows: Ints) -> None:
        self._tree, self._rows, self._places = tree, rows, tree._axes.take(rows, axis=1)
        room = tree._depth + 2
        self._nodes, self._gaps = np.ones(len(rows) * room, int), np.zeros(len(rows) * room)
        self._bottom = np.arange(len(rows)) * room
        self._top, self._active = self._bottom + 1, np.arange(len(rows))

    @property
    def unfinished(self) -> bool:
        self._active = self._active[self._top[self._active] > self._bottom[self._active]]
        return bool(len(self._active))

    def pop(self) -> tuple[Ints, Ints, Floats]:
        """The searches that go on, the node that each tries next, and the gap to its box."""
        self._top[self._active] = top = self._top[self._active] - 1
        return self._active, self._nodes[top], self._gaps[top]

    def enter(self, searches: Ints, nodes: Ints, wanted: np.ndarray) -> tuple[Ints, Ints, Floats]:
        """Go into the wanted nodes. Returns the searches that are at a leaf, its points, and their distances."""
        tree, first_leaf = self._tree, 2**self._tree._depth
        inner = np.flatnonzero(wanted & (nodes < first_leaf))
        self._push_children(searches[inner], 2 * nodes[inner])
        outer = np.flatnonzero(wanted & (nodes >= first_leaf))
        searches, leaves = searches[outer], nodes[outer] - first_leaf
        others = tree._leaves[leaves]
        squares = tree.hood.squares(self._rows[searches, None], others)
        squares[tree._is_padding[leaves]] = np.inf
        return searches, others, squares

    def _push_children(self, searches: Ints, left: Ints) -> None:
        tree, dimensions = self._tree, len(self._tree.hood.space)
        children, places = np.array([left, left + 1]), self._places.take(searches, axis=1)[:, None]
        apart = np.maximum(tree._low.take(children, axis=1) - places, places - tree._high.take(children, axis=1))
        np.maximum(apart, 0, out=apart)
        gaps = np.square(apart[:dimensions]).sum(axis=0)
        beyond = (apart[dimensions:] / tree.hood.reaches[:, None, None]).max(axis=0)
        np.putmask(gaps, beyond > 1, np.inf)
        right_first = (gaps[1] < gaps[0]) | ((gaps[1] == gaps[0]) & (beyond[1] < beyond[0]))
        top = self._top[searches]
        for right in (~right_first, right_first):
            gap = np.where(right, gaps[1], gaps[0])
            self._nodes[top], self._gaps[top] = left + right, gap
            top += gap < np.inf
        self._top[searches] = top
