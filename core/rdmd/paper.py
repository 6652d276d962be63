"""The stages of ST-DPC-RDMD as published."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.neighbours import batches, nearest_with_ties, window_ranges
from ..numerics.pairs import pair_keys
from ..numerics.runs import first_alike
from ..points import Points
from ..settings.events import RdmdSettings
from ..structure.bursts import count_bursts
from ..structure.cloud import in_unit_cube
from ..structure.peak_tree import PeakTree, link_to_denser, ranks
from ..types import Floats, InputError, Ints, Progress, part_of

# The paper tunes these for each data set. They are its values for its first one.
_NEIGHBOURS, _WINDOW_SHARE, _LOF_THRESHOLD = 40, 0.1, 1.5
MAX_TIED_PAIRS = 100_000_000


@dataclass(frozen=True)
class _Neighbours:
    """Every event's space-time neighbours, as batches of (event, neighbour) pairs."""

    pairs: list[tuple[Ints, Ints]]
    size: int
    progress: Progress

    def total(self, term: Callable[[Ints, Ints], np.ndarray]) -> Floats:
        sums = np.zeros(self.size)
        for rows, others in self.pairs:
            for batch in batches(len(rows), 1):
                self.progress(1)
                sums += np.bincount(rows[batch], term(rows[batch], others[batch]), self.size)
        return sums


def choose_blanks(given: RdmdSettings, events: Points) -> RdmdSettings:
    """The paper has no distance."""
    return replace(
        given,
        neighbours=given.neighbours or _NEIGHBOURS,
        distance=None,
        window=given.window or _WINDOW_SHARE * float(np.ptp(events.time)) or 1.0,
        lof_threshold=given.lof_threshold or _LOF_THRESHOLD,
    )


def peak_tree(events: Points, used: RdmdSettings, progress: Progress) -> tuple[PeakTree, Floats]:
    """The tree and the outlier factors of one group's events, which are in content order."""
    scaled = in_unit_cube(events)
    nearby = _nearest_within_window(scaled[:, :2], events.time, used, part_of(progress, 0, 0.6))
    rho = _relative_density(scaled, nearby)
    whitened = _whiten(scaled)
    rank = ranks(rho)
    parent, delta = link_to_denser(whitened, rank, progress=part_of(progress, 0.6, 0.7))
    # The top point has no parent to follow, so it is the first centre whatever its gamma.
    by_gamma = np.lexsort((rank, -(rho * delta).astype(np.float32), rank != 0))
    candidates = by_gamma[first_alike(scaled[by_gamma]) == np.arange(len(events))]
    count = count_bursts(events, used.significance, part_of(progress, 0.7, 1)) if used.automatic else 0
    return PeakTree(rho, delta, parent, candidates, count), _outlier_factor(whitened, nearby)


def _nearest_within_window(xy: Floats, time: Floats, used: RdmdSettings, progress: Progress) -> _Neighbours:
    start, stop = window_ranges(time, used.window)
    _refuse_too_many_ties(xy, start, stop)
    # Each event is its own nearest, so ask for one more.
    count = min(used.neighbours, len(xy)) + 1
    found = nearest_with_ties(xy, np.arange(len(xy)), start, stop, count, progress)
    return _Neighbours([(rows[rows != others], others[rows != others]) for rows, others in found], len(xy), progress)


def _refuse_too_many_ties(xy: Floats, start: Ints, stop: Ints) -> None:
    """All events at one place within the window tie as neighbours, so their pairs grow as the square."""
    place, width = first_alike(xy), len(xy) + 1
    keys = np.sort(pair_keys(place, np.arange(len(xy)), width))
    first, beyond = (np.searchsorted(keys, pair_keys(place, row, width)) for row in (start, stop))
    pairs = int(np.sum(beyond - first, dtype=np.int64))
    if pairs > MAX_TIED_PAIRS:
        raise InputError(
            f"{pairs:,} pairs of events share a place within the window, and the published method takes up to "
            f"{MAX_TIED_PAIRS:,}. Shorten WINDOW, or switch PUBLISHED off."
        )


def _relative_density(scaled: Floats, nearby: _Neighbours) -> Floats:
    def closeness(rows: Ints, others: Ints) -> Floats:
        squares = (scaled[rows] - scaled[others]) ** 2
        return np.exp(-squares[:, 0] - squares[:, 1]) + np.exp(-squares[:, 2])

    raw = nearby.total(closeness)
    around = nearby.total(lambda _rows, others: raw[others])
    return np.divide(raw, around, out=np.zeros_like(raw), where=around > 0)


def axis_weights(scaled: Floats) -> Floats:
    """The paper's weights, from the variance of each event's summed distance to all others along an axis."""
    ordered = np.sort(scaled, axis=0)
    before = np.cumsum(ordered, axis=0) - ordered
    position = np.arange(len(ordered))[:, None]
    variance = np.var((2 * position - len(ordered)) * ordered + ordered.sum(axis=0) - 2 * before, axis=0)
    # Two events, or none that differ, leave only rounding to weigh by.
    return 1 - 2 * variance / variance.sum() if variance.sum() > 1e-20 else np.ones(3)


def _whiten(scaled: Floats) -> Floats:
    """Coordinates in which the weighted Mahalanobis distance is Euclidean. Axes with no spread drop out."""
    spreads, axes = np.linalg.eigh(np.cov(scaled.T) if len(scaled) > 1 else np.zeros((3, 3)))
    kept = spreads > 1e-12 * spreads.max()
    scale = np.divide(1, np.sqrt(np.abs(spreads)), out=np.zeros(3), where=kept)
    # Not a matrix product, whose rounding may differ between equal rows.
    return np.einsum("na,ab->nb", scaled * axis_weights(scaled), axes * scale)


def _outlier_factor(whitened: Floats, nearby: _Neighbours) -> Floats:
    """Infinite for an event with no neighbour. Repeated points count as a hair apart."""
    count = nearby.total(lambda rows, _others: np.ones(len(rows)))
    apart = nearby.total(lambda rows, others: np.linalg.norm(whitened[rows] - whitened[others], axis=1))
    reach = np.maximum(apart / np.maximum(count, 1), 1e-12)
    around = nearby.total(lambda _rows, others: 1 / reach[others])
    return np.divide(around * reach, count, out=np.full(len(count), np.inf), where=count > 0)
