"""Points in columns so narrow that only time can part two points of one column."""

from collections.abc import Iterator
from copy import copy
from itertools import product

import numpy as np

from ...numerics.pairs import pair_keys
from ...numerics.runs import starts_run, unsort
from ...types import Floats, Ints
from .neighbourhood import Neighbourhood

_PAIRS_IN_A_BATCH = 200_000
# Neighbours are at most this many cells apart on any axis.
_MOST_STEPS = 2


class Grid:
    """The points sorted by column and time, so that a point's candidates in any column are one range of rows.

    `order` gives the original row of each, and `steps` lead from a column to those around it, nearest first.
    """

    def __init__(self, hood: Neighbourhood) -> None:
        size, width = len(hood), hood.distance / np.sqrt(len(hood.space)) * (1 - 1e-6)
        axes = [_cells(values, reach, 1) for values, reach in zip(hood.bands[1:], hood.reaches[1:], strict=True)]
        axes += [_cells(values, width, _MOST_STEPS) for values in hood.space]
        cells, steps = zip(*axes, strict=True)
        self.steps = np.array(sorted(product(*steps), key=lambda step: np.dot(step, step)))
        self._columns = _Columns(cells)
        by_time = np.argsort(hood.bands[0], kind="stable")
        self._keys = np.sort(pair_keys(self._columns.of_point[by_time], np.arange(size), size))
        self._column, moment = np.divmod(self._keys, size)
        self.order = by_time[moment]
        self.hood = hood[self.order]
        time = hood.bands[0][by_time]
        latest = np.searchsorted(time, time + hood.reaches[0], side="right")
        self._earliest, self._latest = np.searchsorted(latest, np.arange(size), side="right")[moment], latest[moment]
        self._candidates: Ints | None = None

    def among(self, rows: Ints) -> "Grid":
        """The grid with only these rows as candidates. Its ranges count along `rows`."""
        fewer = copy(self)
        fewer._keys, fewer._candidates = self._keys[rows], rows
        return fewer

    def ranges(self, rows: Ints, step: Ints) -> tuple[Ints, Ints, Ints]:
        """Those of `rows` with candidates within the window in the column at `step`, and their start and stop."""
        column = self._column[rows]
        if step.any():
            column = self._columns.beside(column, step)
            exists = np.flatnonzero(column >= 0)
            rows, column = rows[exists], column[exists]
        start = np.searchsorted(self._keys, pair_keys(column, self._earliest[rows], len(self.order)))
        end = pair_keys(column, self._latest[rows], len(self.order))
        some = np.flatnonzero((self._keys.take(start, mode="clip") < end) & (start < len(self._keys)))
        return rows[some], start[some], np.searchsorted(self._keys, end[some])

    def neighbours(self, rows: Ints, start: Ints, stop: Ints) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Batches of the pairs in these ranges that are neighbours, with their squared distances."""
        sizes = stop - start
        ends = np.cumsum(sizes, dtype=np.int64)
        cuts = np.flatnonzero(starts_run(ends // _PAIRS_IN_A_BATCH)).tolist()
        for batch in map(slice, cuts, [*cuts[1:], len(rows)]):
            one = np.repeat(rows[batch], sizes[batch])
            last = ends[batch][-1]
            pair = np.arange(last - len(one), last, dtype=np.int64)
            other = pair + np.repeat(stop[batch] - ends[batch], sizes[batch])
            other = other if self._candidates is None else self._candidates[other]
            squares = self.hood.squares(one, other, first_band=1)
            near = np.flatnonzero(self.hood.reaches_as_far_as(squares))
            yield one[near], other[near], squares[near]


def _cells(values: Floats, width: float, most_steps: int) -> tuple[Ints, list[int]]:
    """Each value's cell, with room to step below the first, and the steps that lead from any cell to another."""
    cells = np.floor(values / width)
    distinct = np.unique(cells)
    steps = [step for step in range(-most_steps, most_steps + 1) if np.isin(distinct + step, distinct).any()]
    if distinct[-1] - distinct[0] < 2**30:
        return (cells - distinct[0]).astype(np.int64) + _MOST_STEPS, steps
    closed_up = np.cumsum(np.minimum(np.diff(distinct, prepend=-np.inf), _MOST_STEPS + 1)).astype(np.int64)
    return closed_up[np.searchsorted(distinct, cells)], steps


class _Columns:
    """Numbers the cells that hold a point. Axes are packed into one integer, or into several in turn if need be."""

    def __init__(self, cells: tuple[Ints, ...]) -> None:
        spans = [int(axis.max()) + _MOST_STEPS + 1 for axis in cells]
        self._stages: list[tuple[Ints, Ints, int]] = []
        code: Ints = np.zeros(len(cells[0]), np.int64)
        room, packed, strides = 1, 1, np.zeros(len(cells), np.int64)
        for axis, span in enumerate(spans):
            code, strides, packed = pair_keys(code, cells[axis], span), strides * span, packed * span
            strides[axis] = 1
            if axis + 1 == len(spans) or room * packed * spans[axis + 1] >= 2**62:
                order = np.argsort(code)
                starts = starts_run(code[order])
                self._stages.append((code[order[starts]], strides, packed))
                code = unsort(np.cumsum(starts) - 1, order)
                room, packed, strides = len(order), 1, np.zeros_like(strides)
        self.of_point = code

    def beside(self, column: Ints, step: Ints) -> Ints:
        """The column at `step` from each, or -1 if it is empty."""
        is_new = starts_run(column)
        found, parts = column[is_new], []
        for codes, strides, packed in self._stages[::-1]:
            found, part = np.divmod(codes[found], packed)
            parts.append(part + strides @ step)
        for (codes, _, packed), part in zip(self._stages, parts[::-1], strict=True):
            wanted = pair_keys(found, part, packed)
            found = np.searchsorted(codes, wanted)
            found[codes.take(found, mode="clip") != wanted] = -1
        return found[np.cumsum(is_new) - 1]
