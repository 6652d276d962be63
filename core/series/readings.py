"""The readings of all sites, in one long list."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import as_numbers, as_seconds
from ..numerics.extent import main_range
from ..types import Floats, InputError, Ints, refuse_count_above

_SAMPLE, _MOST_STEPS = 20_000, 2000
# A trend swamps the sites' differences once it is this many times their widest spread.
_SWAMPING = 4.0


@dataclass(frozen=True)
class Readings:
    """By site, time and value. Site i has the rows from `starts[i]` to `starts[i + 1]`."""

    starts: Ints
    time: Floats
    value: Floats
    # Times repeat after this long.
    period: float | None = None

    @classmethod
    def of(cls, site: ArrayLike, time: ArrayLike, value: ArrayLike) -> "Readings":
        """From a row for each reading, in any order. Sites are numbered from 0, and NaN is a gap."""
        sites, times, values = np.asarray(site), as_seconds(time), as_numbers(value, "values")
        if sites.ndim != 1 or not sites.shape == times.shape == values.shape:
            raise InputError("Give one site, one time and one value for each reading.")
        if len(sites) and (sites.dtype.kind not in "iu" or sites.min() < 0):
            raise InputError("Number the sites from 0, as pandas.factorize does, in the order that the links use.")
        sites = sites.astype(np.intp, copy=False)
        rows = np.flatnonzero(np.isfinite(times) & np.isfinite(values))
        rows = rows[np.lexsort((values[rows], times[rows], sites[rows]))]
        return cls._checked(np.bincount(sites[rows], minlength=sites.max(initial=-1) + 1), times[rows], values[rows])

    @classmethod
    def of_series(cls, series: ArrayLike, time: ArrayLike | None = None) -> "Readings":
        """From a row for each site and a column for each time. NaN is a gap."""
        values = as_numbers(series, "values")
        times = np.arange(float(values.shape[-1])) if time is None else as_seconds(time)
        if values.ndim != 2 or times.shape != values.shape[1:]:
            raise InputError("Give a row of values for each site, and a time for each column.")
        if not np.all(np.diff(times) > 0):
            return cls.of(np.repeat(np.arange(len(values)), len(times)), np.tile(times, len(values)), values.ravel())
        known = np.isfinite(values)
        return cls._checked(known.sum(axis=1), np.broadcast_to(times, values.shape)[known], values[known])

    @classmethod
    def _checked(cls, counts: Ints, time: Floats, value: Floats) -> "Readings":
        if not counts.all():
            raise InputError(f"Site {counts.argmin()} has no readings. Leave out the sites that have none.")
        return cls(np.append(0, np.cumsum(counts)), time, value)

    @property
    def sites(self) -> int:
        return len(self.starts) - 1

    def check_count(self, count: int | None) -> None:
        refuse_count_above(self.sites, count, "clusters", f"only {self.sites} sites have readings")

    def site(self) -> Ints:
        return np.repeat(np.arange(self.sites), np.diff(self.starts))

    @cached_property
    def sample(self) -> Ints:
        """Rows spread evenly, by steps that fall in with no cycle in the data."""
        size = len(self.time)
        if size <= _SAMPLE:
            return np.arange(size)
        return np.sort(np.arange(_SAMPLE) * 0.6180339887498949 % 1 * size).astype(int)

    @cached_property
    def interval(self) -> float:
        """The usual time from one of a site's readings to its next."""
        steps = self.time.take(self.sample + 1, mode="clip") - self.time[self.sample]
        return float(np.median(steps[steps > 0])) if np.any(steps > 0) else 1.0

    @cached_property
    def record(self) -> tuple[float, float]:
        """The first and the last time, without stray dates."""
        return main_range(self.time[self.sample])

    @property
    def span(self) -> float:
        return self.record[1] - self.record[0]

    def moments_by(self, labels: Ints) -> tuple[Floats, Floats]:
        """For each label, the mean and the standard deviation of its sites' readings, or NaN if they have none."""
        mean, spread, count = moments(self.value, np.repeat(labels, np.diff(self.starts)), labels.max(initial=-1) + 1)
        return np.where(count > 0, mean, np.nan), np.where(count > 0, spread, np.nan)

    def among(self, sites: Ints, count: int) -> "Readings":
        """As the readings of these, in order, of `count` sites. The others have none."""
        counts = np.zeros(count, np.int64)
        counts[sites] = np.diff(self.starts)
        return replace(self, starts=np.append(0, np.cumsum(counts)))

    def on_one_clock(self) -> tuple[Floats, Ints]:
        """Times for all sites, and which one each reading is at. Where clocks disagree, they are an interval apart."""
        times = np.unique(self.time)
        if len(times) <= 2 * np.diff(self.starts).max(initial=0):
            which = np.searchsorted(times, self.time)
        else:
            ticks, which = np.unique(np.round((self.time - self.record[0]) / self.interval), return_inverse=True)
            times = self.record[0] + ticks * self.interval
        # numpy sorts short integers in linear time.
        return times, which.astype(np.min_scalar_type(len(times)))

    def every_other(self, first: int) -> "Readings":
        return replace(
            self, starts=(self.starts + 1 - first) // 2, time=self.time[first::2], value=self.value[first::2]
        )

    def folded(self, period: float) -> "Readings":
        """With each time counted from the start of its period, such as its day."""
        time = self.time % period
        order = np.lexsort((self.value, time, self.site()))
        return Readings(self.starts, time[order], self.value[order], period)

    def as_shapes(self) -> "Readings":
        """With each site's readings in standard deviations from its own mean."""
        return replace(self, value=_standardised(self.value, self.site()))

    def detrended(self) -> "Readings":
        """With the readings in standard deviations from the mean of all sites at their time."""
        return replace(self, value=_standardised(self.value, self._steps(self.time, _MOST_STEPS)))

    def is_swamped_by_trend(self) -> bool:
        rows = self.sample[:: len(self.sample) // 5000 + 1]
        step, value = self._steps(self.time[rows], 40), self.value[rows]
        mean, spread, count = moments(value, step)
        enough = count >= 4
        return bool(self.sites > 3 and enough.any() and np.ptp(mean[enough]) > _SWAMPING * spread[enough].max() > 0)

    def _steps(self, time: Floats, most: int) -> Ints:
        return np.clip(np.round((time - self.record[0]) / max(self.interval, self.span / most)), 0, most).astype(int)


def moments(value: Floats, owner: Ints, owners: int = 0) -> tuple[Floats, Floats, Ints]:
    """The mean, the standard deviation and the number of each owner's values."""
    count = np.bincount(owner, minlength=owners)
    mean = np.bincount(owner, value, owners) / np.maximum(count, 1)
    return mean, np.sqrt(np.bincount(owner, np.square(value - mean[owner]), owners) / np.maximum(count, 1)), count


def _standardised(value: Floats, owner: Ints) -> Floats:
    mean, spread, _ = moments(value, owner)
    return (value - mean[owner]) / np.where(spread > 1e-9 * np.abs(mean), spread, np.inf)[owner]
