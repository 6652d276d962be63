"""Square cells of every size over the map, for counting events in bulk."""

from collections.abc import Iterator

import numpy as np

from ...numerics.runs import starts_run
from ...types import Floats, Ints

# Each grid has its own sizes and corner, so a cluster that one cuts in two is whole in another.
GRIDS = 4
# The most halvings whose codes fit in 64 bits.
_LEVELS = 30
# Steps of these irrational lengths keep the grids' corners apart at every size.
_EVEN_STEPS = np.array([0.7548776662466927, 0.5698402909980532])


class Cells:
    """A quadtree as Morton codes: the events of any cell are one range of the sorted codes."""

    def __init__(self, xy: Floats, grid: int) -> None:
        width = float(np.ptp(xy, axis=0).max()) or 1.0
        self._side = width * 2 ** (1 + grid / GRIDS)
        from_corner = xy - xy.min(axis=0) + (grid + 1) * _EVEN_STEPS % 1 * width
        column, row = (from_corner / self._side * 2**_LEVELS).astype(np.int64).T
        self._codes = _spaced_bits(column) | _spaced_bits(row) << 1
        self._order = np.argsort(self._codes, kind="stable")
        self._sorted = self._codes[self._order]

    def running_total(self, weight: Floats) -> Floats:
        """Its difference over a cell's range is the weight in that cell."""
        return np.append(0, np.cumsum(weight[self._order]))

    def total(self, weight: Floats, ranges: Ints) -> Floats:
        running = self.running_total(weight)
        return running[ranges[1]] - running[ranges[0]]

    def around(self, side: Floats) -> Ints:
        """The range of each event's cell, at the size nearest to its `side`."""
        level = np.clip(np.round(np.log2(self._side / side[self._order])), 0, _LEVELS).astype(np.int64)
        ranges = np.empty((2, len(side)), np.int32)
        ranges[:, self._order] = self._ranges(self._sorted, 2 * (_LEVELS - level))
        return ranges

    def descend(self, rows: Ints, label: Ints, fewest: int) -> Iterator[tuple[Ints, Ints, Ints]]:
        """For each size of cell: the rows, the part that each is in, and the range of each part's cell.

        A part is `fewest` or more rows that share a cell and a label. They come sorted by label, and keep their order.
        """
        codes, size, count = self._codes[rows], 0, 0
        for shift in range(2 * _LEVELS, -1, -2):
            by_quarter = np.argsort((codes >> shift & 3).astype(np.uint8), kind="stable")
            rows, codes, label = rows[by_quarter], codes[by_quarter], label[by_quarter]
            starts = np.flatnonzero(starts_run(codes >> shift, label))
            sizes = np.diff(starts, append=len(rows))
            is_enough = sizes >= fewest
            if not is_enough.any():
                return
            ranges = self._ranges(codes[starts[is_enough]], shift)
            kept = np.repeat(is_enough, sizes)
            rows, codes, label = rows[kept], codes[kept], label[kept]
            # Smaller cells that hold just the same events have nothing new to show.
            held = int(np.ptp(ranges, axis=0).sum())
            if (size, count) != (held, ranges.shape[1]):
                size, count = held, ranges.shape[1]
                yield rows, np.repeat(np.arange(count, dtype=np.int32), sizes[is_enough]), ranges

    def _ranges(self, codes: Ints, shift: Ints | int) -> Ints:
        cell = codes >> shift
        return np.searchsorted(self._sorted, [cell << shift, (cell + 1) << shift])


def _spaced_bits(values: Ints) -> Ints:
    """With a zero bit before each."""
    for width in (16, 8, 4, 2, 1):
        every_other_block = (2**64 - 1) // (2**width + 1)
        values = (values | values << width) & every_other_block
    return values
