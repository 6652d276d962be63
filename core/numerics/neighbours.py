"""Nearest-neighbour searches in linear memory."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from ..types import Floats, Ints, Progress, part_of, silent

_CELLS_IN_A_BATCH = 1_000_000
_WORTH_THREADS = 20_000
_SMALLEST_BLOCK = 16
# Distances that differ by less than this share are one distance, rounded twice.
TIE = 1e-9


def tree_of(points: Floats) -> KDTree:
    """A k-d tree split at midpoints, which builds twice as fast as at medians and searches as fast."""
    return KDTree(points, leafsize=16, balanced_tree=False)


def batches(count: int, width: int, progress: Progress = silent) -> Iterator[slice]:
    """Slices of `count` rows, each small enough to hold `width` values a row."""
    step = max(1, _CELLS_IN_A_BATCH // max(width, 1))
    for start in range(0, count, step):
        progress(start / count)
        yield slice(start, start + step)


def nearest(tree: KDTree, queries: Floats, count: int, within: float = np.inf) -> tuple[Floats, Ints]:
    """Distances and indices of the nearest points, a row for each query. Missing ones are infinitely far."""
    workers = -1 if len(queries) * count > _WORTH_THREADS else 1
    distance, index = tree.query(queries, count, distance_upper_bound=within, workers=workers)
    return distance.reshape(-1, count), index.reshape(-1, count)


def nearest_in_range(
    points: Floats, rows: Ints, start: Ints, stop: Ints, count: int, progress: Progress = silent
) -> tuple[Floats, Ints]:
    """For each of `rows`, the `count` nearest among `points[start:stop]`. O(n log² n) time at worst.

    A search tries the power-of-two blocks that cover its range, and goes on to a block's halves only
    where too many of the nearest points found there lie outside the range.
    """
    distance = np.full((len(rows), count), np.inf)
    index = np.zeros((len(rows), count), np.int32)
    spacing = 4 * float(np.linalg.norm(np.ptp(points, axis=0))) + 1
    tried = max(2 * count, _SMALLEST_BLOCK)
    entry = np.where(stop > start, np.frexp(np.maximum(stop - start, tried))[1] - 1, -1)
    search, block = np.zeros((2, 0), int)
    levels = range(entry.max(initial=0), -1, -1)
    for step, level in enumerate(levels):
        entering = np.flatnonzero(entry == level)
        search = np.concatenate([np.repeat(search, 2), np.repeat(entering, 3)])
        halves, covering = 2 * block[:, None] + np.arange(2), (start[entering, None] >> level) + np.arange(3)
        block = np.concatenate([halves.ravel(), covering.ravel()])
        overlaps = (block << level < stop[search]) & ((block + 1) << level > start[search])
        search, block = search[overlaps], block[overlaps]
        if not len(search):
            continue
        # One tree holds all the blocks, set far apart along an extra axis.
        held = np.flatnonzero(np.isin(np.arange(len(points)) >> level, block))
        tree = tree_of(np.column_stack([points[held], (held >> level) * spacing]))
        unsettled = np.zeros(len(search), bool)
        for batch in batches(len(search), tried, part_of(progress, step / len(levels), (step + 1) / len(levels))):
            asking = search[batch]
            queries = np.column_stack([points[rows[asking]], block[batch] * spacing])
            found_distance, found = nearest(tree, queries, tried, within=spacing / 2)
            found = held[np.minimum(found, len(held) - 1)]
            inside = (found >= start[asking, None]) & (found < stop[asking, None])
            may_hide_nearer = (found_distance[:, -1] < distance[asking, -1]) & (1 << level > tried)
            unsettled[batch] = may_hide_nearer & (inside.sum(axis=1) < count)
            found_distance[~inside | unsettled[batch, None]] = np.inf
            _keep_nearest(distance, index, asking, found_distance, found)
        search, block = search[unsettled], block[unsettled]
    return distance, index


def _keep_nearest(distance: Floats, index: Ints, rows: Ints, new_distance: Floats, new_index: Ints) -> None:
    """Merge new candidates into the rows' nearest so far. A row may be named several times."""
    waiting = np.flatnonzero(new_distance.min(axis=1) < distance[rows, -1])
    while len(waiting):
        distinct, first = np.unique(rows[waiting], return_index=True)
        both = np.hstack([distance[distinct], new_distance[waiting[first]]])
        best = np.argsort(both, axis=1, kind="stable")[:, : distance.shape[1]]
        distance[distinct] = np.take_along_axis(both, best, axis=1)
        index[distinct] = np.take_along_axis(np.hstack([index[distinct], new_index[waiting[first]]]), best, axis=1)
        waiting = np.delete(waiting, first)


def nearest_with_ties(
    points: Floats, rows: Ints, start: Ints, stop: Ints, count: int, progress: Progress = silent
) -> Iterator[tuple[Ints, Ints]]:
    """As `nearest_in_range`, with every tie for the last place. Yields batches of (row, neighbour) pairs."""
    pending, asked = [np.arange(len(rows))], count + 1
    done = 0
    while len(waiting := np.concatenate(pending)):
        pending = []
        # Large batches, since each builds its own trees.
        for batch in batches(len(waiting), asked // 8):
            some = waiting[batch]
            step = part_of(progress, done / len(rows), (done + len(some)) / len(rows))
            distance, index = nearest_in_range(points, rows[some], start[some], stop[some], asked, step)
            kept = np.isfinite(distance) & (distance <= distance[:, count - 1 : count] * (1 + TIE))
            pending.append(some[kept[:, -1]])
            done += len(some) - len(pending[-1])
            kept[kept[:, -1]] = False
            yield np.repeat(rows[some].astype(np.int32), kept.sum(axis=1)), index[kept]
        asked *= 2


def inclusive(limit: float, values: Floats) -> float:
    """The limit, with room for the rounding of values that are large beside their differences, as epoch seconds are."""
    return float(limit + 2 * np.spacing(np.abs(values).max(initial=limit or 1e-100)))


def window_ranges(time: Floats, window: float) -> tuple[Ints, Ints]:
    """For sorted times, the start and stop of the rows within `window` of each, both ends included."""
    reach = inclusive(window, time)
    return np.searchsorted(time, time - reach), np.searchsorted(time, time + reach, side="right")


def squares(offsets: Floats) -> Floats:
    """The squared lengths of offsets that have a row for each axis."""
    return np.einsum("a...,a...->...", offsets, offsets)
