"""The background: how dense events would be at each place if they came at a steady rate.

It is measured on a copy of the catalogue whose dates are dealt out afresh. The copy has the study
area's shape and its ever-busy spots, and no bursts.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from ...numerics.graphs import roots
from ...numerics.neighbours import batches, nearest, tree_of
from ...types import Bools, Floats, Ints, Progress, part_of, silent
from ..cloud import Cloud
from ..density import Density, all_and_half, log_density
from ..peak_tree import first_denser
from .episode import episode_tail

# An event may be in a cluster where events are at least twice as dense as the background.
MIN_CONTRAST = float(np.log(2))
_EVIDENCE_MARGIN = 2.0
# Half the neighbours show bursts too small for all of them, but with more chance in it.
_SMALL_BURST_HANDICAP = 1.5
_FAINT_SHARE = 0.15
_ROUNDS = 6
_SETTLED_SHARE = 0.97
# The background keeps this share of the clustered events, so that it is nowhere nothing.
_LEAST_KEPT = 0.01
_DISTRICTS, _TREND_BINS, _EVENTS_IN_A_BIN, _LEAST_TREND = 8, 40, 200, 3.0
# Steps of an irrational length spread any run of consecutive events evenly.
_EVEN_STEPS = np.array([0.6180339887498949, 0.7548776662466927, 0.5698402909980532])


@dataclass(frozen=True)
class Contrast:
    """`ratio` is the log of each event's density over the background's. `raised` events may be in clusters."""

    ratio: Floats
    raised: Bools
    repeats: float

    def is_faint(self, basin: Ints) -> Bools:
        """Background that chance raised a little, and that lies far out from its basin's much higher peak."""
        return self.ratio < _FAINT_SHARE * self.ratio[basin]

    def evidence(self, basin: Ints, over: float = MIN_CONTRAST) -> Floats:
        """For each basin, by its peak, the evidence that its ratio is above `over`: 1 is enough.

        It is the Poisson log-likelihood ratio, as a share of what the best of n tries reaches by chance.
        A cluster must beat MIN_CONTRAST, since picking out the raised events gives that much by itself.
        """
        size = len(basin)
        observed = np.bincount(basin, self.raised, size)
        expected = np.bincount(basin, self.raised * np.exp(over - self.ratio), size)
        excess = np.divide(observed, expected, out=np.ones(size), where=expected > 0)
        return (observed * np.log(excess) - observed + expected) / self.repeats / (np.log(size) + _EVIDENCE_MARGIN)


def contrast_of(density: Density, repeats: float, progress: Progress) -> Contrast:
    """Compare events with the background. Clusters inflate it, so thin them down to it and compare again."""
    size = len(density.rank)
    steady, lot = _steady_copy(density.cloud), np.arange(size) * _EVEN_STEPS[1] % 1
    # A stray event beside a cluster only borrows its density, so it must beat its shortfall too.
    needed = np.maximum(density.shortfalls(), MIN_CONTRAST)
    least_kept = max(_LEAST_KEPT, np.partition(lot, density.neighbours)[density.neighbours])
    left, kept = np.ones((2, size), bool)
    ratios = _ratios(density, steady, kept, part_of(progress, 0, 0.3))

    def current() -> Contrast:
        return Contrast(ratios.max(axis=0), np.any(ratios > needed, axis=0), repeats)

    for step in range(1, _ROUNDS + 1):
        contrast, before = current(), kept.sum()
        basin = roots(first_denser(density.nearby, density.rank, contrast.raised))
        left &= ~(contrast.raised & (contrast.evidence(basin, over=0) >= 1)[basin])
        kept &= left | (lot < np.maximum(np.exp(-np.maximum(contrast.ratio, 0)), least_kept))
        settled = step == _ROUNDS or kept.sum() >= _SETTLED_SHARE * before
        if settled and (tails := episode_tail(density, left)).any():
            kept &= (left & ~tails) | (lot < least_kept)
        if kept.all():
            break
        # Until the end, only the events that are still in the background need a new ratio.
        wanted = kept | settled
        share = part_of(progress, 0.3 + 0.4 * (step - 1) / _ROUNDS, 1 if settled else 0.3 + 0.4 * step / _ROUNDS)
        ratios[:, wanted] = _ratios(density, steady[kept], wanted, share)
        if settled:
            break
    # Nor may an event that was raised by chance hang on a cluster far denser than itself.
    needed = np.maximum(needed, density.shortfalls(among=current().raised))
    return current()


def first_contrast(density: Density, wanted: Bools) -> Floats:
    """The log ratio to a background from which no cluster has been taken out."""
    return _ratios(density, _steady_copy(density.cloud), wanted).max(axis=0)


def _ratios(density: Density, background: Floats, wanted: Bools, progress: Progress = silent) -> Floats:
    """The log ratio by all the neighbours, and by the nearer half."""
    tree, rows = tree_of(background), np.flatnonzero(wanted)
    ratios = np.empty((2, len(rows)))
    for batch in batches(len(rows), density.neighbours, progress):
        distance = nearest(tree, density.cloud.points[rows[batch]], density.neighbours)[0]
        for size, some in enumerate(all_and_half(distance)):
            by_distance = density.levels[size, rows[batch]] - log_density(some, density.cloud.dimensions)
            # Distances overstate the ratio along a road or at one address. Counts do not, but they run out.
            within_reach = np.count_nonzero(distance <= density.reaches[size, rows[batch], None], axis=1)
            ratios[size, batch] = np.minimum(by_distance, np.log(some.shape[1] / np.maximum(within_reach, 1e-100)))
    ratios[1] -= _SMALL_BURST_HANDICAP
    return ratios


def _steady_copy(cloud: Cloud) -> Floats:
    """The events with new dates or, if the layer has no history, with new places."""
    copy = cloud.points.copy()
    even = np.arange(len(copy))[:, None] * _EVEN_STEPS % 1
    corner, sides = cloud.study_area
    if cloud.has_history:
        district = np.clip((cloud.places - corner) @ np.linalg.pinv(sides) * _DISTRICTS, 0, _DISTRICTS - 1).astype(int)
        rate, edges = _steady_rate(cloud, district @ [_DISTRICTS, 1])
        copy[:, -1] = np.interp(even[:, 0], np.append(0, np.cumsum(rate)) / rate.sum(), edges)
    else:
        copy[:, :-1] = corner + even[:, 1:] @ sides
    return copy


def _steady_rate(cloud: Cloud, district: Ints) -> tuple[Floats, Floats]:
    """The rate in bins of time. Records get fuller, so a large rise that is widespread and lasts is no cluster."""
    in_district = np.bincount(district)
    weights = np.minimum(1, np.median(in_district[in_district > 0]) / in_district[district])
    bins = int(np.clip(weights.sum() // _EVENTS_IN_A_BIN, 1, _TREND_BINS))
    counts, edges = np.histogram(cloud.time, bins, tuple(cloud.period), weights=weights)
    # The median passes over a brief outage, and the margin over a chance dip.
    rate = median_filter(counts + 1 + 2 * np.sqrt(counts), 5, mode="nearest")
    last_fifth = slice(-max(1, bins // 5), None)
    rate[last_fifth] = np.quantile(rate[last_fifth], 0.25)
    floor = np.minimum.accumulate(rate[::-1])[::-1]
    return (floor if floor[-1] > _LEAST_TREND * floor[bins // 10] else np.ones(bins)), edges
