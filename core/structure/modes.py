"""Which modes of the density are bursts of their own, and which are part of another. Depths are in log density."""

from dataclasses import dataclass

import numpy as np

from ..numerics.graphs import roots, sums_by
from ..numerics.pairs import pair_keys
from ..numerics.runs import starts_run
from ..numerics.threads import WORTH_THREADS, in_slices
from ..types import Bools, Floats, Ints, Progress
from .cloud import Cloud
from .density import Density
from .peak_tree import first_denser

# A mode is more than chance if it stands this many standard errors over its highest saddle.
_STANDARD_ERRORS = 3.0
# Two clouds are distinct if their means are this many summed standard deviations apart. An even bar's halves have 1.73.
_SEPARATION = 2.2
# Rough clouds have dips, so the valley between two must be this many standard deviations of their log densities deep.
_ROUGHNESS = 1.2
# A burst has begun once this share of its events have come, whatever few strays came before.
_ONSET = 0.1
# Two begin together if their onsets are within this many times the length by which they trail off.
_TOGETHER = 1.5
# A valley this deep, some hundreds of times thinner than the lower mode, parts any two.
_DEEP = 5.5


@dataclass(frozen=True)
class Modes:
    """`parent` leads each event uphill, and a mode to the one that took it. `standing` is its score then, under 1."""

    parent: Ints
    basin: Ints
    standing: Floats


@dataclass(frozen=True)
class _Saddles:
    """The highest crossing between each two basins that touch, highest first. Basins go by their modes."""

    upper: Ints
    lower: Ints
    level: Floats

    def between(self, basin: Ints, rank: Ints) -> "_Saddles":
        """Those that remain once each mode or event has joined its `basin`."""
        one, other = basin[self.upper], basin[self.lower]
        swapped = rank[one] > rank[other]
        upper, lower = np.where(swapped, other, one), np.where(swapped, one, other)
        apart = np.flatnonzero(upper != lower)
        keys = pair_keys(upper[apart], lower[apart], len(basin))
        highest = apart[np.sort(np.unique(keys, return_index=True)[1])]
        return _Saddles(upper[highest], lower[highest], self.level[highest])


def merge_modes(density: Density, raised: Bools, progress: Progress) -> Modes:
    """The `raised` events drain to their modes. Merge those that are chance, then those that are one episode."""
    parent = first_denser(density.nearby, density.rank, raised)
    basin, standing = roots(parent), np.zeros(len(parent))
    saddles = _saddles(density, raised, basin)
    for by_shape in (False, True):
        while len(saddles.level):
            progress((1 + by_shape) / 3)
            depth = density.level[saddles.lower] - saddles.level
            score = _distinctness(density, basin, saddles) if by_shape else depth / _chance_depth(density)
            weak = np.flatnonzero(score < 1)
            if not len(weak):
                break
            weak = weak[np.lexsort((score[weak], saddles.lower[weak]))]
            weak = weak[starts_run(saddles.lower[weak])]
            if by_shape:
                # A basin that is itself merging changes shape, so what leans on it is judged afresh.
                weak = weak[~np.isin(saddles.upper[weak], saddles.lower[weak])]
            taken = saddles.lower[weak]
            parent[taken], standing[taken] = saddles.upper[weak], (by_shape + score[weak]) / 2
            basin = roots(np.where(basin == np.arange(len(basin)), parent, basin))
            saddles = saddles.between(basin, density.rank)
    return Modes(parent, basin, standing)


def _chance_depth(density: Density) -> float:
    return _STANDARD_ERRORS * np.sqrt(2 / density.neighbours)


def _saddles(density: Density, raised: Bools, basin: Ints) -> _Saddles:
    rank = density.rank

    def highest(one: Ints, other: Ints) -> Ints:
        """Of these links, the highest between each two basins, highest first."""
        order = np.argsort(np.maximum(rank[one], rank[other]), kind="stable")
        keys = pair_keys(basin[one], basin[other], len(basin))[order]
        return np.array([one, other])[:, order[np.sort(np.unique(keys, return_index=True)[1])]]

    def crossings(rows: slice) -> Ints:
        nearby = density.nearby[rows]
        row, column = np.nonzero((basin[nearby] != basin[rows, None]) & raised[nearby] & raised[rows, None])
        return highest(row + rows.start, nearby[row, column])

    one, other = highest(*np.hstack(list(in_slices(crossings, len(basin), WORTH_THREADS))))
    lowest = np.where(rank[one] > rank[other], one, other)
    return _Saddles(one, other, density.level[lowest]).between(basin, rank)


def _distinctness(density: Density, basin: Ints, saddles: _Saddles) -> Floats:
    """Over 1 for two basins that are clearly apart in every way, or that a deep valley parts."""
    modes = np.union1d(saddles.upper, saddles.lower)
    rows = np.flatnonzero(np.isin(basin, modes))
    owner, pair = np.searchsorted(modes, basin[rows]), np.searchsorted(modes, [saddles.upper, saddles.lower])
    size, mean, covariance = _moments(np.column_stack([density.cloud.points[rows], density.level[rows]]), owner)
    roughness = np.sqrt(np.average(covariance[pair, -1, -1], axis=0, weights=size[pair]))
    height, depth = density.level[[saddles.upper, saddles.lower]] - saddles.level
    apart = [
        _separation(mean[pair, :-1], covariance[pair, :-1, :-1]) / _SEPARATION,
        depth / np.maximum(_ROUGHNESS * roughness, 1e-9),
        # Along a thread chance leaves deeper dips, so one of the two must stand twice as high as chance would put it.
        height / (2 * _chance_depth(density)),
        _onsets_apart(density.cloud, rows, owner, pair) / _TOGETHER,
    ]
    return np.maximum(np.min(apart, axis=0), depth / _DEEP)


def _onsets_apart(cloud: Cloud, rows: Ints, owner: Ints, pair: Ints) -> Floats:
    """Bursts that begin together and then fade, as along a fault, have one cause.

    So this is the time between two onsets, over how long the two trail off: their means less their medians.
    """
    time, size = cloud.time[rows], np.bincount(owner)
    in_order, first = time[np.lexsort((time, owner))], np.cumsum(size) - size
    onset, median = in_order[first + (_ONSET * size).astype(int)], in_order[first + size // 2]
    trailing = (np.bincount(owner, time) / size - median)[pair].mean(axis=0)
    return np.divide(np.ptp(onset[pair], axis=0), trailing, out=np.full(len(trailing), np.inf), where=trailing > 0)


def _moments(values: Floats, owner: Ints) -> tuple[Ints, Floats, Floats]:
    size = np.bincount(owner)
    mean = sums_by(owner, values, len(size)) / size[:, None]
    centred = values - mean[owner]
    products = [sums_by(owner, centred * axis[:, None], len(size)) for axis in centred.T]
    return size, mean, np.stack(products, axis=1) / size[:, None, None]


def _separation(means: Floats, covariances: Floats) -> Floats:
    """The gap between two means over their summed deviations, along the line that parts them best (Fisher's)."""
    gap, pooled = means[0] - means[1], covariances.sum(axis=0)
    ridge = 1e-3 * np.trace(pooled, axis1=1, axis2=2) + 1e-30
    direction = np.linalg.solve(pooled + ridge[:, None, None] * np.eye(gap.shape[1]), gap[..., None])[..., 0]
    deviations = np.sqrt(np.abs(np.einsum("ni,pnij,nj->pn", direction, covariances, direction)))
    return np.sum(direction * gap, axis=1) / np.maximum(deviations.sum(axis=0), 1e-30)
