"""The rate that the whole map keeps up: its seasons, office hours and growth, without its bursts."""

import numpy as np
from scipy.ndimage import median_filter

from ...numerics.rounding import SECONDS_IN
from ...types import Floats, Ints
from ..cloud import PROBES, Cloud
from ..density import LEAST_RATIO

# A rate that the map keeps up for this share of the time is rhythm: a season, and more than any storm takes.
_LASTING = 0.25
_DAY = SECONDS_IN["d"]
_WEEK = 7 * _DAY


class Rhythm:
    """`steady` is each event's weight, thinned where the whole map's rate is far above any that lasts or recurs."""

    def __init__(self, cloud: Cloud, neighbours: int) -> None:
        self.order = np.argsort(cloud.time, kind="stable")
        self._times = cloud.time[self.order]
        self._neighbours = min(neighbours, len(self._times))
        # A rate is that of a whole day, so the hours of the day are rhythm however uneven they are.
        self._shortest = max(cloud.resolution, _DAY if np.ptp(cloud.period) > 2 * _DAY else 0)
        self._running = np.append(0, np.cumsum(cloud.weight[self.order]))
        rate, ceiling = self._rate(cloud.time), self._lasting_rate(cloud) * self._weekly_factor(cloud)
        self.steady = cloud.weight * np.where(rate > LEAST_RATIO * ceiling, ceiling / rate, 1)

    def running_shares(self, *thinned: Floats) -> list[Floats]:
        """For `share`: running totals in order of time, of the steady weights and of any that are thinned further."""
        return [np.append(0, np.cumsum(weight[self.order])) / weight.sum() for weight in (self.steady, *thinned)]

    def between(self, start: Floats, end: Floats) -> tuple[Ints, Ints]:
        """The range of events in each period."""
        return np.searchsorted(self._times, start), np.searchsorted(self._times, end, side="right")

    def _rate(self, instants: Floats) -> Floats:
        """Over a window that is widened until it holds enough events."""
        reach = np.maximum(self._reach(instants), self._shortest / 2)
        first, beyond = self.between(instants - reach, instants + reach)
        return (self._running[beyond] - self._running[first]) / (2 * reach)

    def _reach(self, instants: Floats) -> Floats:
        """To the farthest of the nearest events. Those are consecutive, so they are the run whose middle is nearest."""
        first, last = self._times[: len(self._times) - self._neighbours + 1], self._times[self._neighbours - 1 :]
        later = np.searchsorted(first + last, 2 * instants).clip(max=len(first) - 1)
        either = [later, np.maximum(later - 1, 0)]
        return np.minimum.reduce([np.maximum(instants - first[run], last[run] - instants) for run in either])

    def _lasting_rate(self, cloud: Cloud) -> Floats:
        instants = np.linspace(cloud.period[0], cloud.period[1], PROBES)
        rate = self._rate(instants)
        # A running median follows growth to the end. Nothing comes before the start, so a fading start is a burst.
        reach = int(_LASTING * PROBES)
        trend = median_filter(np.append(np.zeros(reach), rate), 2 * reach + 1)[reach:]
        return np.maximum(np.quantile(rate, 1 - _LASTING), np.interp(cloud.time, instants, trend))

    def _weekly_factor(self, cloud: Cloud) -> Floats:
        """How far each event's day of the week stands above the other days, in most weeks."""
        weeks = int(np.ptp(cloud.period) // _WEEK)
        if weeks < 2:
            return np.ones(len(cloud.time))
        steps = int(np.sqrt(PROBES))
        phases = np.arange(steps) / steps * _WEEK
        instants = cloud.period[0] + np.arange(0, weeks, weeks // steps + 1)[:, None] * _WEEK + phases
        usual = np.quantile(self._rate(instants.ravel()).reshape(-1, steps), 0.5, axis=0, method="lower")
        factor = np.maximum(usual / np.quantile(usual, 1 - _LASTING), 1)
        return np.interp(cloud.time - cloud.period[0], phases, factor, period=_WEEK)


def share(running_shares: list[Floats], first: Ints, beyond: Ints) -> Floats:
    """The share of the background that falls in each range of events, by the highest estimate.

    Clusters that are left in make other times seem too quiet, and those taken out make their own times seem so.
    """
    return np.maximum.reduce([running[beyond] - running[first] for running in running_shares])
