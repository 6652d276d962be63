"""Each site's readings as kernel estimates at common times."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array
from scipy.special import ndtr

from ..numerics.graphs import Links, as_matrix
from ..numerics.neighbours import batches
from ..numerics.threads import in_slices
from ..types import Floats, Ints, Progress, silent
from .readings import Readings

LEVELS = 32
# The grid of times gets coarser until it has no more than this many, and this many over all sites.
_MOST_TICKS, _MOST_SITE_TICKS = 1000, 10_000_000
_VALUE_STEPS, _READINGS_IN_A_SLICE = 2048, 60_000
# Less weight than this is a gap: the nearest reading is about three bandwidths away.
_GAP_WEIGHT, _FILLING_ROUNDS = 0.01, 3


@dataclass(frozen=True)
class Curves:
    """`values` has an entry for each site, each of the `times` and each of the `levels`."""

    values: Floats
    times: Floats
    levels: Floats

    @property
    def rows(self) -> Floats:
        return self.values.reshape(len(self.values), -1)


def value_range(readings: Readings) -> tuple[float, float]:
    """Without the few wild values, such as 9999 for a fault, that would take up all the levels."""
    values = readings.value[readings.sample]
    least, low, high, most = np.quantile(values, [0.001, 0.02, 0.98, 0.999])
    low, high = (max(least, 2 * low - high), min(most, 2 * high - low)) if high > low else (values.min(), values.max())
    return (float(low), float(high)) if high > low else (float(low) - 1, float(low) + 1)


def conditional_cdfs(
    readings: Readings, links: Links, value_bandwidth: float, time_bandwidth: float, progress: Progress = silent
) -> Curves:
    """The chance that a site's reading at each time is under each level. O(readings) time."""
    low, high = value_range(readings)
    margin = max(2 * value_bandwidth, (high - low) / LEVELS)
    edges = np.linspace(low - margin, high + margin, LEVELS + 1)
    levels, reach = (edges[:-1] + edges[1:]) / 2, (low - 2.5 * margin, high + 2.5 * margin)
    table = ndtr((levels - np.linspace(*reach, _VALUE_STEPS + 1)[:, None]) / value_bandwidth).astype(np.float32)

    def under_each_level(value: Floats) -> Floats:
        steps = (np.clip(value, *reach) - reach[0]) * (_VALUE_STEPS / (reach[1] - reach[0])) + 0.5
        return table.take(steps.astype(np.intp), axis=0)

    return Curves(*_smoothed(readings, links, under_each_level, LEVELS, time_bandwidth, progress), levels)


def running_means(readings: Readings, links: Links, time_bandwidth: float, progress: Progress = silent) -> Curves:
    """The readings' mean around each time. A bandwidth of 0 gives the readings themselves."""
    middle = np.median(readings.value[readings.sample])
    values, times = _smoothed(readings, links, lambda value: (value - middle)[:, None], 1, time_bandwidth, progress)
    return Curves(values.astype(float) + middle, times, np.zeros(1))


@dataclass(frozen=True)
class _Ticks:
    """Times `step` apart from `start`. Only those beside a reading are `used`, so long gaps cost nothing."""

    start: float
    step: float
    used: Ints
    in_a_period: int | None

    @classmethod
    def of(cls, readings: Readings, step: float) -> "_Ticks":
        most = min(_MOST_TICKS, max(_MOST_SITE_TICKS // readings.sites, 8))
        start = 0.0 if readings.period else float(readings.time.min())
        rows = readings.sample if readings.sites > 1 else slice(None)
        while True:
            count = int(np.ceil(readings.period / step)) if readings.period else None
            step = readings.period / count if readings.period and count else step
            place = np.round((readings.time[rows] - start) / step, 6)
            used = np.union1d(np.floor(place), np.ceil(place)).astype(np.int64)
            used = np.unique(used % count) if count else used
            if len(used) <= most:
                return cls(start, step, used, count)
            step *= max(len(used) / most, 1.05)

    def beside(self, time: Floats) -> tuple[Ints, Floats]:
        """The two used ticks around each time, and the share of it that each takes."""
        knots = np.append(self.used, self.used[0] + self.in_a_period) if self.in_a_period else self.used
        place = np.interp(time, self.start + knots * self.step, np.arange(len(knots)))
        ticks, shares = np.empty((len(time), 2), np.int32), np.empty((len(time), 2), np.float32)
        ticks[:, 0] = place
        shares[:, 1] = place - ticks[:, 0]
        ticks[:, 1], shares[:, 0] = ticks[:, 0] + 1, 1 - shares[:, 1]
        ticks[ticks >= len(self.used)] -= len(self.used)
        return np.minimum(ticks, len(self.used) - 1, out=ticks), shares

    def kernel(self, bandwidth: float, blur: float) -> Floats:
        """Narrower than the bandwidth by the `blur` that sharing readings between two ticks has added."""
        # As floats, since a stray date can be so many ticks away that the square outgrows any integer.
        apart = np.abs(self.used[:, None] - self.used).astype(float)
        apart = np.minimum(apart, self.in_a_period - apart) if self.in_a_period else apart
        exponent = apart**2 / max(2 * ((bandwidth / self.step) ** 2 - blur), 1e-9)
        return (np.exp(-np.minimum(exponent, 20)) * (exponent < 20)).astype(np.float32)


def _smoothed(
    readings: Readings,
    links: Links,
    encode: Callable[[Floats], Floats],
    width: int,
    bandwidth: float,
    progress: Progress,
) -> tuple[Floats, Floats]:
    ticks = _Ticks.of(readings, max(bandwidth / 2, readings.interval))
    count = len(ticks.used)
    kernel = ticks.kernel(bandwidth, float(ticks.beside(readings.time[readings.sample])[1].prod(axis=1).mean()))
    values = np.empty((readings.sites, count, width), np.float32)
    is_gap = np.empty((readings.sites, count), bool)

    def smooth(sites: slice) -> None:
        starts = readings.starts[sites.start : sites.stop + 1]
        rows, size = slice(starts[0], starts[-1]), len(starts) - 1
        tick, shares = ticks.beside(readings.time[rows])
        cell = (tick * size + np.repeat(np.arange(size, dtype=np.int32), np.diff(starts))[:, None]).ravel()
        pointers = np.arange(0, len(cell) + 1, 2, dtype=np.int32)
        sharing = csc_array((shares.ravel(), cell, pointers), shape=(count * size, len(tick)))
        weight = (kernel @ (sharing @ np.ones(len(tick), np.float32)).reshape(count, size)).T
        sums = kernel @ (sharing @ encode(readings.value[rows])).reshape(count, -1)
        is_gap[sites] = weight < _GAP_WEIGHT
        scale = (~is_gap[sites] / np.maximum(weight, _GAP_WEIGHT))[:, :, None]
        np.multiply(sums.reshape(count, size, width).swapaxes(0, 1), scale, out=values[sites])

    step = max(1, _READINGS_IN_A_SLICE * readings.sites // max(len(readings.time), count * readings.sites))
    list(in_slices(smooth, readings.sites, step, progress))
    if is_gap.any():
        fill_gaps(values, is_gap, links)
    return values, ticks.start + ticks.used * ticks.step


def fill_gaps(values: Floats, is_gap: np.ndarray, links: Links) -> None:
    """With the mean of a site's neighbours at that time, or else of all sites. So a gap sets no site apart."""
    neighbours = as_matrix(len(values), links)
    for some in batches(values.shape[1], len(values) * values.shape[2] // 4):
        part, gaps = values[:, some], is_gap[:, some].copy()
        everywhere = part.sum(axis=0) / np.maximum(np.count_nonzero(~gaps, axis=0), 1)[:, None]
        for _ in range(_FILLING_ROUNDS):
            rows = np.flatnonzero(gaps.any(axis=1))
            around = neighbours[rows]
            known = around @ (~gaps).astype(np.float32)
            sums = (around @ part.reshape(len(part), -1)).reshape(len(rows), *part.shape[1:])
            part[rows] += sums * (gaps[rows] / np.maximum(known, 1))[:, :, None]
            gaps[rows] &= known == 0
        part += gaps[:, :, None] * everywhere.astype(np.float32)
