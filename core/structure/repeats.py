"""Rows that share a place and an instant, and rows that stand for several events. The rows are in content order."""

from dataclasses import dataclass, replace

import numpy as np

from ..clustering import Clustering
from ..numerics.runs import starts_run
from ..points import Points
from ..types import InputError, Ints

MOST_REPEATED_ROWS = 10_000_000


@dataclass(frozen=True)
class Events:
    """The points to cluster, and which of them each row became. A row that counts nothing has -1."""

    points: Points
    of_row: Ints

    def for_rows(self, found: Clustering) -> Clustering:
        """Of the rows that share a centre, the first is marked."""
        by_row = found.at(self.of_row)
        if "centre" in by_row.roles:
            rows = np.flatnonzero(by_row.roles["centre"])
            by_row.roles["centre"][rows] = starts_run(self.of_row[rows])
        for values in by_row.scores.values():
            values[self.of_row < 0] = np.nan if values.dtype.kind == "f" else -1
        return by_row


def counted_rows(rows: Points) -> Events:
    """Each row that counts anything is an event."""
    is_counted = rows.counts > 0
    return Events(rows if is_counted.all() else rows[is_counted], np.where(is_counted, np.cumsum(is_counted) - 1, -1))


def merge_repeats(rows: Points) -> Events:
    """One event for each place and instant, with the sum of its rows' counts."""
    counted = np.flatnonzero(rows.counts)
    is_new = starts_run(rows.group[counted], rows.time[counted], *rows.coords[counted].T)
    of_row = np.full(len(rows), -1)
    of_row[counted] = np.cumsum(is_new) - 1
    count = np.bincount(of_row[counted], rows.counts[counted]).astype(float)
    return Events(replace(rows[counted[is_new]], count=count), of_row)


def repeat_rows(rows: Points, most: float = np.inf) -> Events:
    """Each row as many times as it counts, up to `most`, for a method that has no weights."""
    counts = np.minimum(rows.counts, most)
    if counts.sum() > max(MOST_REPEATED_ROWS, len(rows)):
        raise InputError(
            f"The counts add up to {counts.sum():,.0f} events, and this method takes {MOST_REPEATED_ROWS:,}. "
            "ST-DBSCAN, and ST-DPC-RDMD without PUBLISHED, have no such limit."
        )
    repeats = counts.astype(np.int64)
    first = np.where(repeats > 0, np.cumsum(repeats) - repeats, -1)
    return Events(replace(rows[np.repeat(np.arange(len(rows)), repeats)], count=None), first)
