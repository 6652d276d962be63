"""The search for seeds among single events, cell by cell and run by run, with every start."""

from collections import defaultdict
from math import log

import numpy as np

GRIDS, LEVELS, STEPS = 4, 30, np.array([0.7548776662466927, 0.5698402909980532])


def cells(xy, grid):
    """The rows of each cell of each size."""
    width = np.ptp(xy, axis=0).max()
    from_corner = xy - xy.min(axis=0) + (grid + 1) * STEPS % 1 * width
    for level in range(LEVELS + 1):
        rows = defaultdict(list)
        for row, place in enumerate(from_corner // (width * 2 ** (1 + grid / GRIDS - level))):
            rows[tuple(place)].append(row)
        yield from rows.values()


def evidence(run, rows, time, steady):
    """The log-likelihood ratio of a run among a cell's rows, or 0 if it holds no more than its share."""
    share = steady[(time >= time[run[0]]) & (time <= time[run[-1]])].sum() / steady.sum()
    inside, outside = len(run) - 1, steady[rows].sum() - steady[run].sum()
    expected = (inside + outside) * share
    if inside <= expected:
        return 0
    rest = outside * log(outside / (inside + outside - expected)) if outside > 0 else 0
    return inside * log(inside / expected) + rest


def searches(xy, time, steady, least):
    """For each cell and length of run: the length, and the evidence of each run by its first row, in order of time."""
    for grid in range(GRIDS):
        for rows in cells(xy, grid):
            rows, length = sorted(rows, key=time.__getitem__), round(least * 2 ** (grid / GRIDS))
            while length <= len(rows):
                runs = [rows[start : start + length] for start in range(len(rows) - length + 1)]
                yield length, {run[0]: evidence(run, rows, time, steady) for run in runs}
                length *= 2
