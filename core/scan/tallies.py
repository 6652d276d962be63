"""Counting the cases in growing circles, for many layers at once.

A table has an axis for the centres, one for the edges of the spans, and last one for the layers. Its integers are as
small as will do, so that numpy takes dozens of layers in one instruction.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..numerics.runs import span_rows
from ..types import Floats, Ints
from .ladder import Circles

_GATHERED_AT_ONCE, _SCATTERED_AT_ONCE = 2**19, 2**16


class Tabled:
    """Each place's cases up to each edge, in each layer. The last place is empty, and pads short rings."""

    def __init__(self, counts: Ints) -> None:
        self.counts, self.shape = counts, counts.shape[1:]
        self.most = counts[:, -1].max(axis=1).astype(np.int64)

    def add(self, table: Ints, ring: Ints) -> None:
        at_once = _GATHERED_AT_ONCE // table.size + 1
        for start in range(0, ring.shape[1], at_once):
            table += self.counts[ring[:, start : start + at_once]].sum(axis=1, dtype=table.dtype)

    def up_to_edges(self, table: Ints) -> Ints:
        return table


class Listed:
    """For few cases among many places and steps: the edge after each case in each layer. Cases are in order of place.

    No span counts those at edge 0.
    """

    def __init__(self, at_place: Ints, edge: Ints, edges: int) -> None:
        self.edge, self.shape = edge, (edges, edge.shape[1])
        self.most = np.append(at_place, 0).astype(np.int64)
        self.first = np.cumsum(self.most) - self.most

    def add(self, table: Ints, ring: Ints) -> None:
        edges, layers = self.shape
        first = self.first[ring.ravel()]
        cases, slot = span_rows(first, first + self.most[ring.ravel()] - 1)
        row = slot // ring.shape[1] * edges
        at_once = _SCATTERED_AT_ONCE // layers + 1
        for start in range(0, len(cases), at_once):
            some = slice(start, start + at_once)
            cell = self.edge[cases[some]] + row[some, None]
            cell *= layers
            cell += np.arange(layers)
            np.add.at(table.reshape(-1), cell.ravel(), table.dtype.type(1))

    def up_to_edges(self, table: Ints) -> Ints:
        """Within runs of edges, and then across them. numpy's own `cumsum` would take one layer at a time."""
        sums, run = table.copy(), math.isqrt(table.shape[1])
        for edge in range(1, run):
            sums[:, edge::run] += sums[:, edge - 1 : -1 : run]
        for edge in range(run, table.shape[1], run):
            sums[:, edge : edge + run] += sums[:, edge - 1 : edge]
        return sums


def grow(circles: Circles, tally: Tabled | Listed, baseline: Floats) -> Iterator[tuple[Ints, Ints, Ints, Floats]]:
    """For each rung: the circles' sizes, their table, the most cases that they hold, and their `baseline`."""
    table = np.zeros((len(circles), *tally.shape), np.uint8)
    most, summed = np.zeros(len(circles), np.int64), np.zeros((len(circles), baseline.shape[1]))
    inner = np.zeros(len(circles), int)
    for sizes in circles.sizes.T:
        if not (width := np.max(sizes - inner)):
            continue
        columns = inner[:, None] + np.arange(width)
        ring = np.take_along_axis(circles.places, np.minimum(columns, circles.places.shape[1] - 1), axis=1)
        ring[columns >= sizes[:, None]] = -1
        most += tally.most[ring].sum(axis=1)
        summed += baseline[ring].sum(axis=1)
        table = table.astype(np.min_scalar_type(most.max()), copy=False)
        tally.add(table, ring)
        inner = sizes
        yield sizes, table, most, summed
