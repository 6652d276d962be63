"""The shortest links that join all points that can be joined (Borůvka's minimum spanning forest)."""

import numpy as np

from ...numerics.graphs import components
from ...types import Floats, Ints, Progress, part_of, silent
from .boxes import BoxTree

# The two ends of each link, and its length.
Measured = tuple[Ints, Ints, Floats]


def spanning_links(
    tree: BoxTree, part: Ints, floor: Floats, known: Measured, limit: float = np.inf, progress: Progress = silent
) -> Measured:
    """Join the parts by links under `limit`. A link is as long as its squared distance, or the `floor` of an end.

    `known` links spare most of the search. Where links tie, the result may hold more than a forest needs.
    """
    chosen: list[Measured] = []
    # No link from a point to another part is shorter than this, and joining parts keeps that true.
    at_least = floor.copy()
    while True:
        one, other, length = known = _between_parts(known, part)
        bound = np.full(part.max() + 1, limit)
        np.minimum.at(bound, part[one], length)
        np.minimum.at(bound, part[other], length)
        rows = np.flatnonzero(at_least < bound[part])
        step = part_of(progress, 1 - 0.88 ** len(chosen), 1 - 0.88 ** (len(chosen) + 1))
        lengths, ends = tree.nearest_outside(rows, part, floor, bound, step)
        at_least[rows] = bound[part[rows]]
        found = np.flatnonzero(lengths < limit)
        one, other, length = known = _joined([known, (rows[found], ends[found], lengths[found])])
        best = np.full(len(bound), len(length))
        for end in (part[one], part[other]):
            shortest = np.flatnonzero(length == bound[end])
            np.minimum.at(best, end[shortest], shortest)
        best = np.unique(best[best < len(length)])
        chosen.append((one[best], other[best], length[best]))
        if not len(best):
            return _joined(chosen)
        part = components(len(bound), part[one[best]], part[other[best]])[part]


def _between_parts(links: Measured, part: Ints) -> Measured:
    one, other, length = links
    between = np.flatnonzero(part[one] != part[other])
    return one[between], other[between], length[between]


def _joined(links: list[Measured]) -> Measured:
    one, other, length = map(np.concatenate, zip(*links, strict=True))
    return one, other, length
