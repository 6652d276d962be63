"""Spans of consecutive rows, each given by its first and its last row. They are in order, and do not overlap."""

import numpy as np

from .points import starts_run
from .types import NOISE, Bools, Ints

Spans = tuple[Ints, Ints]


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
