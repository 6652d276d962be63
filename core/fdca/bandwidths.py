"""Bandwidths by leave-one-out cross-validation (Fan and Yim 2004), on a sample of the readings."""

from dataclasses import dataclass, replace

import numpy as np

from ..numerics.rounding import round_duration, round_number
from ..series.readings import Readings
from ..series.smoothing import value_range
from ..series.variables import Variables
from ..settings.series import FdcaSettings
from ..types import Floats

_PROBES, _AROUND, _BINS = 800, 56, 96
# In readings, and in shares of the values' range. Tied values would drive the second to zero.
_TIME_LADDER, _VALUE_LADDER = np.array([1, 1.5, 2.5, 4, 6, 9, 14, 20]), 0.02 * 1.4 ** np.arange(8)


@dataclass(frozen=True)
class Surface:
    """The error of the estimated densities, with a row for each time bandwidth and a column for each value's."""

    time_bandwidths: Floats
    value_bandwidths: Floats
    errors: Floats

    def best(self) -> tuple[float, float]:
        """The value bandwidth and the time bandwidth."""
        row, column = np.unravel_index(self.errors.argmin(), self.errors.shape)
        return float(self.value_bandwidths[column]), float(self.time_bandwidths[row])


def choose_bandwidths(given: FdcaSettings, variables: Variables) -> tuple[FdcaSettings, Surface | None]:
    """For several variables, the geometric means of each one's. The surface is the first one's."""
    if given.value_bandwidth and given.time_bandwidth:
        return given, None
    surfaces = [cross_validate(each, given.value_bandwidth, given.time_bandwidth) for each in variables.each]
    in_values, in_time = np.prod([surface.best() for surface in surfaces], axis=0) ** (1 / len(surfaces))
    value_bandwidth = given.value_bandwidth or round_number(in_values)
    time_bandwidth = given.time_bandwidth or round_duration(in_time)
    return replace(given, value_bandwidth=value_bandwidth, time_bandwidth=time_bandwidth), surfaces[0]


def cross_validate(readings: Readings, value_bandwidth: float | None, time_bandwidth: float | None) -> Surface:
    """The mean of integral f(x)² dx - 2 f(reading), with f estimated without that reading. A given one is kept."""
    low, high = value_range(readings)
    in_values = np.array([value_bandwidth]) if value_bandwidth else _VALUE_LADDER * (high - low)
    ladder = readings.interval * _TIME_LADDER
    in_time = np.array([time_bandwidth]) if time_bandwidth else ladder[ladder <= max(readings.span / 6, ladder[0])]
    probes = readings.sample[np.linspace(0, len(readings.sample) - 1, min(_PROBES, len(readings.sample))).astype(int)]
    site = np.searchsorted(readings.starts, probes, side="right")[:, None]
    # Where many readings share a time, strides keep the widest bandwidth within reach.
    stride = max(1, int(len(readings.time) / readings.sites / (readings.span / readings.interval + 1) / 2))
    others = probes[:, None] + stride * np.delete(np.arange(-_AROUND, _AROUND + 1), _AROUND)
    exists = (others >= readings.starts[site - 1]) & (others < readings.starts[site])
    waits = np.square(readings.time.take(others, mode="clip") - readings.time[probes, None])
    waits = np.where(exists, waits - waits.min(axis=1, keepdims=True, where=exists, initial=1e300), np.inf)

    def bins(rows: np.ndarray) -> np.ndarray:
        place = (readings.value.take(rows, mode="clip") - low) * (_BINS / (high - low))
        return np.clip(place, 0, _BINS - 1).astype(int)

    cells, own = (bins(others) + _BINS * np.arange(len(probes))[:, None]).ravel(), np.eye(_BINS)[bins(probes)]
    apart = (np.arange(_BINS)[:, None] - np.arange(_BINS)).ravel() * (high - low) / _BINS
    # The kernel, and the kernel convolved with itself.
    widths = in_values[:, None], 2**0.5 * in_values[:, None]
    once, twice = (np.exp(-0.5 * (apart / width) ** 2) / width for width in widths)
    errors = []
    for bandwidth in in_time:
        weights = np.exp(np.maximum(waits / (-2 * bandwidth**2), -40).astype(np.float32))
        weights /= weights.sum(axis=1, keepdims=True)
        shares = np.bincount(cells, weights.ravel(), own.size).reshape(own.shape)
        errors.append(twice @ (shares.T @ shares).ravel() - 2 * once @ (own.T @ shares).ravel())
    return Surface(in_time, in_values, np.array(errors) / len(probes) / np.sqrt(2 * np.pi))
