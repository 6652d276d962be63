"""Runs of equal values, and spans of consecutive rows."""

from itertools import pairwise

import numpy as np

from ..types import NOISE, Bools, Floats, Ints

# The first and the last row of each span. Spans are in order, and do not overlap.
Spans = tuple[Ints, Ints]


def starts_run(*columns: np.ndarray) -> Bools:
    """Whether each row differs from the one before it."""
    starts = np.arange(len(columns[0])) == 0
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def runs(values: np.ndarray) -> list[slice]:
    """The stretches of equal values."""
    edges = np.append(np.flatnonzero(starts_run(values)), len(values))
    return [slice(start, end) for start, end in pairwise(edges.tolist())]


def first_alike(rows: np.ndarray) -> Ints:
    """For each row, the index of the first row that equals it."""
    order = np.lexsort(rows.T)
    starts = starts_run(*rows[order].T)
    return unsort(order[starts][np.cumsum(starts) - 1], order)


def unsort(values: np.ndarray, order: Ints) -> np.ndarray:
    """Undo `values = original[order]`."""
    original = np.empty_like(values)
    original[order] = values
    return original


def spans_of(*columns: np.ndarray) -> Spans:
    """The stretches in which the columns do not change."""
    first = np.flatnonzero(starts_run(*columns))
    return first, np.append(first[1:], len(columns[0]))[: len(first)] - 1


def span_labels(first: Ints, last: Ints, size: int) -> Ints:
    """Each row's span, or noise."""
    latest = np.cumsum(np.bincount(first, minlength=size)) - 1
    return np.where(np.arange(size) <= np.append(last, -1)[latest], latest, NOISE)


def span_rows(first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """The rows of all spans, and the span of each."""
    sizes = last - first + 1
    span = np.repeat(np.arange(len(first)), sizes)
    return np.arange(len(span)) + (last + 1 - np.cumsum(sizes))[span], span


def next_marked(marked: Bools) -> Ints:
    """For each row, the first marked row from it on, or the number of rows."""
    return np.minimum.accumulate(np.where(marked, np.arange(len(marked)), len(marked))[::-1])[::-1]


def last_marked(marked: Bools) -> Ints:
    """For each row, the last marked row up to it, or -1."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))


def place_in_run(values: np.ndarray) -> Ints:
    """Counts from 0 along each stretch of equal values."""
    return np.arange(len(values)) - last_marked(starts_run(values))


def best_of_each(owner: Ints, score: np.ndarray, count: int | Ints) -> Ints:
    """The rows with each owner's `count` highest scores, in order. `count` may be given for each owner."""
    order = np.lexsort((-score, owner))
    return np.sort(order[place_in_run(owner[order]) < np.take(count, owner[order], mode="clip")])


def mean_places(axes: Floats, first: Ints, last: Ints, weights: Floats | None = None) -> Floats:
    """The mean of each span. The places and their means have a row for each axis."""
    rows, span = span_rows(first, last)
    weight = np.ones(len(rows)) if weights is None else weights[rows]
    starts = np.searchsorted(span, np.arange(len(first)))
    # From each span's first fix, since sums of large coordinates would lose their small differences.
    offsets = (axes.take(rows, axis=1) - axes.take(first[span], axis=1)) * weight
    return axes[:, first] + np.add.reduceat(offsets, starts, axis=1) / np.add.reduceat(weight, starts)


def quantile_of_each(owner: Ints, values: Floats, share: float, count: int, weights: Floats | None = None) -> Floats:
    """For each of `count` owners, its least value with that share of its weight at or below it, or 0 if it has none.

    The values are not negative, and those that agree in seven digits count as equal.
    """
    # Such floats sort as their bits do, so one key holds both the owner and the value.
    keys = owner.astype(np.int64) << 32 | values.astype(np.float32).view(np.int32)
    total: np.ndarray
    below: np.ndarray
    if weights is None:
        keys.sort()
        total, below = np.bincount(owner, minlength=count), np.arange(1, len(keys) + 1)
    else:
        # Shares in whole numbers have exact sums, so that no owner's result depends on another's.
        weights = np.ceil(2**30 * weights / np.maximum(np.bincount(owner, weights), 1e-300)[owner])
        order = np.argsort(keys)
        keys, total, below = keys[order], np.bincount(owner, weights, count), np.cumsum(weights[order])
    at = np.searchsorted(below, np.cumsum(total) - total + np.ceil(share * total))
    return np.append(keys, 0)[np.where(total > 0, at, -1)].astype(np.int32).view(np.float32).astype(float)
