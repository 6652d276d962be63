"""Places that stand for "unknown", and rows that look like an accident of the export."""

from collections.abc import Iterable

import numpy as np
from scipy.spatial import KDTree

from ...core.points import Points
from ...core.types import Bools, Floats
from ..job import Job

# No town reaches this far, in metres, so (0, 0) is then no part of one. Nor is it one of a grid's many spacings.
_FAR, _SPACINGS = 50_000, 10
_SAMPLED_PLACES = 1000
# One place is suspect if it has this many rows, and this many times those of any other.
_MANY_ROWS, _MANY_TIMES = 20, 4
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def at_null_island(xy: Floats, coords: Floats) -> Bools:
    """The rows at (0, 0), if that is far from all others. `coords` are on the ground."""
    placed = np.isfinite(coords).all(axis=1)
    at_origin = placed & ~xy.any(axis=1)
    others = coords[placed & ~at_origin]
    if not (at_origin.any() and len(others)):
        return np.zeros(len(xy), bool)
    others = np.unique(others, axis=0)
    gap = np.linalg.norm(others - coords[at_origin.argmax()], axis=1).min()
    sample = others[:: len(others) // _SAMPLED_PLACES + 1]
    spacing = np.median(KDTree(others).query(sample, [2])[0]) if len(others) > 1 else 0
    return at_origin & (gap > max(_FAR, _SPACINGS * spacing))


def warn_of_repeats(job: Job, points: Points, numbers: Iterable[Floats]) -> None:
    """Of rows that are alike in all that the tool reads. A copy often has an id of its own."""
    hashes = np.sort(_hashes(*points.coords.T, points.time, points.group.astype(float), *numbers))
    if repeats := np.count_nonzero(hashes[1:] == hashes[:-1]):
        job.warn(
            f"{repeats:,} of {len(points):,} rows repeat the place and time of another row. If they are copies, "
            "remove them with 'Delete duplicates by attribute' (native:removeduplicatesbyattribute)."
        )


def warn_of_crowded_place(job: Job, xy: Floats) -> None:
    """Geocoders put the rows whose address they do not know at one place, such as the town hall."""
    hashes = _hashes(*xy.T)
    places, counts = np.unique(hashes, return_counts=True)
    # With fewer places than that, each is meant to hold many rows.
    if len(places) < _MANY_ROWS:
        return
    second, most = np.sort(counts)[-2:]
    if most >= max(_MANY_ROWS, _MANY_TIMES * second):
        x, y = xy[np.argmax(hashes == places[counts.argmax()])]
        job.warn(
            f"{most:,} rows are at ({x:.10g}, {y:.10g}), and no other place has more than {second:,}. If that place "
            "stands for an unknown address, filter those rows out."
        )


def _hashes(*columns: Floats) -> np.ndarray:
    """Equal for equal rows, and all but surely not for others. Sorting them is much quicker than sorting rows."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes = (hashes ^ np.ascontiguousarray(column).view(np.uint64)) * _MIXER
        hashes ^= hashes >> np.uint64(32)
    return hashes
