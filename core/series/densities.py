"""How each region's readings are distributed over time."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from ..types import Floats, Ints
from .readings import Readings
from .smoothing import value_range

_TIMES, _VALUES, _MOST_READINGS = 60, 40, 2_000_000


@dataclass(frozen=True)
class Densities:
    """`density` has an entry for each region, each of the `times` and each of the `values`. NaN is a gap."""

    times: Floats
    values: Floats
    density: Floats


def densities_of(readings: Readings, labels: Ints, regions: int) -> Densities:
    """For the first so many regions."""
    rows = np.arange(0, len(readings.time), len(readings.time) // _MOST_READINGS | 1)
    region = labels[np.searchsorted(readings.starts, rows, side="right") - 1]
    (low, high), (first, last) = value_range(readings), readings.record
    steps, margin = min(_TIMES, round((last - first) / readings.interval) + 1), readings.interval / 2
    counts, (_, times, values) = np.histogramdd(
        (region, readings.time[rows], np.clip(readings.value[rows], low, high)),
        (regions, steps, _VALUES),
        ((-0.5, regions - 0.5), (first - margin, last + margin), (low, high)),
    )
    smooth = gaussian_filter(counts, (0, 0.7, 1))
    total = smooth.sum(axis=2, keepdims=True)
    density = smooth / np.where(total > 0, total, np.nan) / (values[1] - values[0])
    return Densities((times[1:] + times[:-1]) / 2, (values[1:] + values[:-1]) / 2, density)
