"""The rate of the events that nothing triggered: f(place) * g(time), from each event's chance of being one."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import median_filter
from scipy.sparse import csr_array

from ..numerics.neighbours import batches, nearest, tree_of
from ..numerics.rounding import SECONDS_IN
from ..numerics.runs import runs
from ..points import Points
from ..types import Floats, Ints

# A rate is measured over this many events, which gives it an error of about a quarter.
_NEIGHBOURS = 24
# The widths of an address, a block or a vent that is always busy, in usual gaps between places.
_SPOT_WIDTHS = np.array([1 / 12, 1 / 4, 3 / 4, 9 / 4], np.float32)
# The trend is a running median over this share of the record. It follows seasons and growth, and no sequence.
_LASTING = 0.25
# A burst is sought in this share of the record, and fades if its rate then falls by this factor.
_BURST_LENGTH, _BURST_FALL = 0.02, 3
# These limit the work.
_MOST_PERIODS, _MOST_MIXED, _MIXING_ROUNDS = 200, 5000, 30
_HOUR, _HOURS_IN_A_DAY, _DAYS_IN_A_WEEK = SECONDS_IN["h"], 24, 7


class Background:
    """Each group has its own. Surveying the places is the slow part, and serves for any chances near those given."""

    def __init__(self, events: Points, time: Floats, chance: Floats, gap: float) -> None:
        self._time, self._groups, size = time, runs(events.group), len(events)
        places = (events.coords - events.coords[0]) / gap
        width = float(np.linalg.norm(np.ptp(places, axis=0))) + 1
        self._even = 1 / width**2
        # One tree holds all the groups, set far apart along an extra axis.
        places = np.column_stack([places, events.group * 4 * width]) if len(self._groups) > 1 else places
        # Unlikely events are thinned, and weigh more for it, or else a sequence would fill every neighbourhood.
        share_kept = np.minimum(2 * chance, 1)
        kept = np.union1d(np.flatnonzero(np.random.default_rng(0).random(size) < share_kept), chance.argmax())
        tree = tree_of(places[kept])

        def kernels(rows: Ints) -> tuple[Floats, Ints]:
            distance, index = nearest(tree, places[rows], _NEIGHBOURS + 1, 2 * width)
            others = kept[np.minimum(index, len(kept) - 1)]
            return _kernels(distance) * ((others != rows[:, None]) / share_kept[others]).astype(np.float32), others

        probes = np.random.default_rng(0).permutation(kept)[:_MOST_MIXED]
        each, others = kernels(probes)
        mix = _likeliest_mix(np.sum(each * chance[others], axis=2) + self._even, chance[probes] / share_kept[probes])
        weight, column = np.empty((size, _NEIGHBOURS + 1), np.float32), np.empty((size, _NEIGHBOURS + 1), np.int32)
        for batch in batches(size, len(mix) * _NEIGHBOURS):
            each, column[batch] = kernels(np.arange(size)[batch])
            weight[batch] = np.einsum("k,kij->ij", mix.astype(np.float32), each)
        starts = np.arange(size + 1) * (_NEIGHBOURS + 1)
        self._smoothing = csr_array((weight.ravel(), column.ravel(), starts), (size, size))

    def rate(self, chance: Floats) -> Floats:
        """At each event and without it, in events per square gap and unit of time."""
        rhythm = np.concatenate([_rhythm(self._time[rows], chance[rows]) for rows in self._groups])
        return (self._smoothing @ chance.astype(np.float32) + self._even) * rhythm


def _kernels(distance: Floats) -> Floats:
    """Epanechnikov's kernel as far as the last neighbour, and then a Gaussian for each width of spot."""
    squared = distance.astype(np.float32) ** 2
    reach = np.max(squared, axis=1, keepdims=True, where=np.isfinite(squared), initial=1e-20)
    variance = _SPOT_WIDTHS[:, None, None] ** 2
    # The floor keeps clear of subnormal numbers, which are slow.
    spots = np.exp(np.maximum(squared / (-2 * variance), -60)) / (2 * np.pi * variance)
    return np.concatenate([[(1 - np.minimum(squared, reach) / reach) * (2 / np.pi / reach)], spots])


def _likeliest_mix(densities: Floats, weight: Floats) -> Floats:
    """The share of each row of densities, by EM. Without the spots, a busy address would pass for repeats."""
    mix = np.full(len(densities), 1 / len(densities))
    for _ in range(_MIXING_ROUNDS):
        mix *= densities @ (weight / (mix @ densities)) / weight.sum()
    return mix


def _rhythm(time: Floats, chance: Floats) -> Floats:
    """The share of the background per unit of time, at each event: a weekly cycle times a trend."""
    time = time - time[0]
    if not time[-1]:
        return np.ones(len(time))
    if (onset := _fading_burst(time)) is not None:
        # The burst would pass for a cycle too.
        return _trend(time, chance, capped_at=[onset - _LASTING / 2 * time[-1], (onset + time[-1]) / 2])
    hours, into_hour = np.divmod(time, _HOUR)
    weeks, hour = np.divmod(hours, _HOURS_IN_A_DAY * _DAYS_IN_A_WEEK)
    hour = hour.astype(int)
    cycle = _weekly_cycle(hour, chance, hours[-1] + 1)
    # A clock that runs as fast as the cycle, on which nights and weekends leave no holes.
    clock = (weeks * cycle.sum() + (np.cumsum(cycle) - cycle)[hour]) * _HOUR + cycle[hour] * into_hour
    return cycle[hour] * _trend(clock, chance)


def _trend(time: Floats, chance: Floats, capped_at: Sequence[float] = ()) -> Floats:
    """It is nowhere higher than at the instants `capped_at`.

    The record is measured half by its time and half by its background events, so busy years weigh more.
    """
    periods = int(np.clip(chance.sum() / _NEIGHBOURS, 1, _MOST_PERIODS))
    so_far = np.cumsum(chance + 1 / len(chance))
    passed = (time / time[-1] + (so_far - so_far[0]) / (so_far[-1] - so_far[0])) / 2
    edges = np.interp(np.linspace(0, 1, periods + 1), passed, time)
    rate = np.diff(np.interp(edges, time, so_far)) / np.maximum(np.diff(edges), 1e-12 * time[-1])
    rate = median_filter(rate, 2 * round(_LASTING * periods / 2) + 1, mode="mirror")
    middles = (edges[:-1] + edges[1:]) / 2
    rate = np.minimum(rate, np.interp(capped_at, middles, rate).min(initial=np.inf))
    return np.interp(time, middles, rate) / (rate @ np.diff(edges))


def _fading_burst(time: Floats) -> float | None:
    """The start of a burst that is so much of the layer that its slow fading would pass for a trend."""
    length = _BURST_LENGTH * time[-1]
    held = np.searchsorted(time, time + length) - np.arange(len(time))
    first = int(held.argmax())
    later = np.searchsorted(time, time[first] + _LASTING * time[-1]) - first - held[first]
    time_later = min(_LASTING * time[-1], time[-1] - time[first]) - length
    is_fading = held[first] * time_later > _BURST_FALL * later * length
    return float(time[first]) if is_fading and held[first] > len(time) * _LASTING / 2 else None


def _weekly_cycle(hour: Ints, chance: Floats, hours_in_record: float) -> Floats:
    """The relative rate in each hour of the week, as far as the counts differ by more than chance."""
    week = np.arange(_HOURS_IN_A_DAY * _DAYS_IN_A_WEEK)
    # A cycle must come round a few times to be told from a burst.
    if hours_in_record < 3 * len(week):
        week = week % _HOURS_IN_A_DAY
    if hours_in_record < 3 * _HOURS_IN_A_DAY:
        return np.ones(len(week))
    times_seen = np.ceil((hours_in_record - np.arange(len(week))) / len(week)).clip(0)
    expected = np.bincount(week, times_seen) * (chance.sum() + 1) / times_seen.sum()
    ratio = np.bincount(week[hour], chance, len(expected)) / expected
    # The variance between the hours beyond Poisson's gives a gamma prior.
    variance = max(np.mean((ratio - 1) ** 2 - 1 / expected), 1e-9)
    return ((ratio * expected + 1 / variance) / (expected + 1 / variance))[week]
