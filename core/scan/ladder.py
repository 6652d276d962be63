"""The candidates: circles around places, and spans of steps.

On a ladder, each span is longer than the last by one part in `fineness`, and circles grow likewise. Large ones stand
further apart, since close ones hold nearly the same cases. With an infinite fineness, every candidate is there.
"""

import math
from dataclasses import dataclass
from itertools import pairwise, takewhile

import numpy as np
from scipy.spatial import KDTree

from ..numerics.runs import best_of_each
from ..types import Floats, InputError, Ints, Progress, counted
from .steps import Steps

# From coarse to fine, each fineness and the most candidates that it may have. Four million take about a second.
_COARSEST = 2
_FINER = {3: 1e9, 4: 4e6, 6: 4e6, 8: 4e6, 16: 4e6, math.inf: 4e6}
# Beside that of the spans. In trials, a circle that was off centre lost far more than one that was too wide.
_FINENESS_OF_SIZES, _FINENESS_OF_CENTRES = 0.5, 2
_IN_A_BLOCK, _MOST_CIRCLES = 2**16, 25_000_000
# Sums and distances that agree this closely are equal.
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Spans:
    """Cases are counted up to each of the `edges`, which are steps. A span runs from one edge to another."""

    edges: Ints
    start: Ints
    end: Ints

    @classmethod
    def of(cls, steps: Steps, window: float, fineness: float, *, ongoing: bool) -> "Spans":
        count, longest = len(steps), steps.within(window)
        fitting = np.arange(1, count + 1) - np.searchsorted(steps.number, steps.number - longest, "right")
        lengths = _rungs(int(fitting[-1] if ongoing else fitting.max()), fineness)
        if ongoing:
            edges = count - np.array([*lengths[::-1], 0])
            start, end = np.arange(len(lengths)), np.full(len(lengths), len(lengths))
        else:
            edges = np.arange(count + 1)
            starts = [np.arange(0, count - length + 1, _stride(length, fineness)) for length in lengths]
            start = np.concatenate(starts)
            end = start + np.repeat(lengths, list(map(len, starts)))
        fits = steps.number[edges[end] - 1] - steps.number[edges[start]] < longest
        return cls(edges, start[fits], end[fits])

    def covers(self) -> tuple["Spans", Ints]:
        """Far fewer spans, a little longer, and for each of these spans the one that it lies in."""
        extra, last = self.end - self.start - 1, len(self.edges) - 1
        grain = 2 ** np.ceil(np.log2(np.maximum(extra / 2, 2))).astype(np.int64)
        start = self.start // grain * grain
        end = np.minimum(start + grain * np.where(extra > grain, 3, 2), last)
        pairs, cover = np.unique(start * (last + 1) + end, return_inverse=True)
        return Spans(self.edges, *np.divmod(pairs, last + 1)), cover

    def edge_after(self, step: Ints) -> Ints:
        return np.searchsorted(self.edges, step, "right")

    def totals(self, up_to_edges: np.ndarray) -> np.ndarray:
        """For each row and span."""
        return up_to_edges.take(self.end, axis=1) - up_to_edges.take(self.start, axis=1)


@dataclass(frozen=True)
class Circles:
    """A block of centres. Each has a row of places, from itself outwards, and how many of them each rung holds."""

    places: Ints
    sizes: Ints
    widest: float

    def __len__(self) -> int:
        return len(self.places)

    def split(self, most: int) -> list["Circles"]:
        parts = [slice(start, start + most) for start in range(0, len(self), most)]
        return [Circles(self.places[part], self.sizes[part], self.widest) for part in parts]


def choose_fineness(places: int, steps: Steps, window: float, *, ongoing: bool) -> float:
    def candidates(fineness: float) -> int:
        circles = sum(places // _spacing(size, fineness) for size in _rungs(places // 2, _FINENESS_OF_SIZES * fineness))
        lengths = _rungs(min(steps.within(window), len(steps)), fineness)
        return circles * sum(1 if ongoing else len(steps) // _stride(length, fineness) for length in lengths)

    return max(takewhile(lambda fineness: candidates(fineness) <= _FINER[fineness], _FINER), default=_COARSEST)


def circles_around(
    coords: Floats, expected: Floats, distance: float | None, fineness: float, progress: Progress
) -> list[Circles]:
    """No circle is wider than the `distance`, or holds more than half of the `expected` cases."""
    tree, reach = KDTree(coords), (distance or np.inf) * (1 + TOLERANCE)
    largest = len(coords)
    if fineness == math.inf:
        largest = int(tree.query_ball_point(coords, reach, return_length=True).max()) if distance else largest
        if largest * len(coords) > _MOST_CIRCLES:
            raise InputError(
                f"There are too many circles around {len(coords):,} places to search them all. "
                "Give a smaller DISTANCE, or switch PUBLISHED off."
            )
    rungs = np.array(_rungs(largest, _FINENESS_OF_SIZES * fineness))
    spacing = np.array([_spacing(size, fineness) for size in rungs])
    order, rarity = _spread(coords)
    blocks, spacings = [], np.unique(spacing).tolist()
    for apart, next_apart in counted(list(pairwise([*spacings, math.inf])), progress):
        centres, own = order[(rarity >= apart) & (rarity < next_apart)], rungs[spacing <= apart]
        in_a_block = max(_IN_A_BLOCK // own[-1], 1)
        for start in range(0, len(centres), in_a_block):
            blocks.append(_block(tree, centres[start : start + in_a_block], own, expected, reach))
    return [block for block in blocks if block.sizes.any()]


def _block(tree: KDTree, centres: Ints, rungs: Ints, expected: Floats, reach: float) -> Circles:
    away, places = tree.query(tree.data[centres], rungs[-1] + 1, distance_upper_bound=reach)
    places = places[:, :-1]
    held = np.cumsum(expected.take(places, mode="clip"), axis=1)
    # A circle cannot part places that are equally far.
    is_circle = (away[:, 1:] > away[:, :-1] * (1 + TOLERANCE)) & (held <= expected.sum() / 2 * (1 + TOLERANCE))
    sizes = np.maximum.accumulate(is_circle * np.arange(1, rungs[-1] + 1, dtype=np.int32), axis=1)[:, rungs - 1]
    return Circles(places[:, : sizes.max()].astype(np.int32), sizes, float(away[:, :-1][is_circle].max(initial=0)))


def _rungs(largest: int, fineness: float) -> list[int]:
    sizes = [1]
    while sizes[-1] < largest:
        sizes.append(min(sizes[-1] + _stride(sizes[-1], fineness), largest))
    return sizes


def _stride(size: int, fineness: float) -> int:
    return max(int(size / fineness), 1)


def _spacing(size: int, fineness: float) -> int:
    """One place in so many is a centre. As a power of two, it makes those of large circles centres of small ones."""
    return 1 << (_stride(size, _FINENESS_OF_CENTRES * fineness).bit_length() - 1)


def _spread(coords: Floats) -> tuple[Ints, Ints]:
    """The places in the order of a k-d tree, and the size of the largest cell that each is the centre of.

    Of the centres of a cell's two halves, the nearer to its mean is its own.
    """
    order = _tree_order(coords)
    coords, centres, rarity = coords[order], np.arange(len(order)), np.ones(len(order), np.int64)
    for level in range(1, len(order).bit_length() + 1):
        firsts, cell = np.arange(0, len(order), 1 << level), centres >> level
        mean = np.add.reduceat(coords, firsts) / np.diff(firsts, append=len(order))[:, None]
        # In 32 bits, so that two that are equally near do not differ by their rounding.
        away = np.linalg.norm(coords[centres] - mean[cell], axis=1).astype(np.float32)
        centres = centres[best_of_each(cell, -away, 1)]
        rarity[centres] = 1 << level
    return order, rarity


def _tree_order(coords: Floats) -> Ints:
    """The places as the leaves of a k-d tree whose cells hold powers of two."""
    order = position = np.arange(len(coords))
    for level in range(len(coords).bit_length(), 0, -1):
        cell, firsts, ordered = position >> level, position[:: 1 << level], coords[order]
        widest = np.argmax(np.maximum.reduceat(ordered, firsts) - np.minimum.reduceat(ordered, firsts), axis=1)
        order = order[np.lexsort((ordered[position, widest[cell]], cell))]
    return order
