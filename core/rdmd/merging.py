"""Which density peaks are clusters of their own, and which are bumps on another."""

from dataclasses import dataclass

import numpy as np

from ..numerics.graphs import roots
from ..numerics.pairs import pair_keys
from ..numerics.runs import starts_run
from ..structure.bursts.background import Contrast
from ..structure.density import Density
from ..types import Floats, Ints, Progress

# A peak is more than chance if it stands this many standard errors over its highest pass.
_STANDARD_ERRORS = 3.0
# Means are this far apart, in summed standard deviations. The halves of an even bar have 1.73.
_SEPARATION = 2.2
# The spread of log density within a smooth blob. Rougher clusters need a wider separation.
_SMOOTH_SPREAD = 1.5
_DEPTH_IN_SPREADS = 1.2
# Chance does not raise a peak this far, in log density. One that merges all the same is a burst,
# and a cloud that has had bursts is expected to have more, the more so where it is far above the background.
CLEAR_DEPTH = 2.0
_RESTLESSNESS = 0.05
# A pass that falls this share of the way from the lower peak to the background always parts them.
_DEEP_SHARE = 0.6


@dataclass(frozen=True)
class Passes:
    """The highest crossing between each two basins that touch, highest first. Basins go by their peaks."""

    upper: Ints
    lower: Ints
    saddle: Ints

    def between(self, basin: Ints, rank: Ints) -> "Passes":
        """The passes that remain once each peak or event has joined its `basin`."""
        one, other = basin[self.upper], basin[self.lower]
        swapped = rank[one] > rank[other]
        upper, lower = np.where(swapped, other, one), np.where(swapped, one, other)
        apart = np.flatnonzero(upper != lower)
        keys = pair_keys(upper[apart], lower[apart], len(basin))
        highest = apart[np.sort(np.unique(keys, return_index=True)[1])]
        return Passes(upper[highest], lower[highest], self.saddle[highest])


@dataclass(frozen=True)
class Merged:
    """`parent` links each bump to the peak that took it. `standing` is its score then, under 1."""

    parent: Ints
    basin: Ints
    standing: Floats


def merge_bumps(density: Density, contrast: Contrast, parent: Ints, progress: Progress) -> Merged:
    """Merge the peaks that are chance, then those that are parts of one episode."""
    parent, basin = parent.copy(), roots(parent)
    passes = _passes(density, contrast, basin)
    standing, is_burst = np.zeros(len(parent)), np.zeros(len(parent), bool)
    for by_shape in (False, True):
        while len(passes.saddle):
            progress((1 + by_shape) / 3)
            depth = _depth(density, passes)
            if by_shape:
                score = _distinctness(density, contrast, basin, passes, np.bincount(basin, is_burst))
            else:
                score = depth / (_STANDARD_ERRORS * np.sqrt(2 * contrast.repeats / density.neighbours))
            weak = np.flatnonzero(score < 1)
            if not len(weak):
                break
            weak = weak[np.lexsort((score[weak], passes.lower[weak]))]
            weak = weak[starts_run(passes.lower[weak])]
            if by_shape:
                # A basin that is itself merging changes shape, so what leans on it is judged afresh.
                weak = weak[~np.isin(passes.upper[weak], passes.lower[weak])]
            bumps = passes.lower[weak]
            parent[bumps], standing[bumps] = passes.upper[weak], (by_shape + score[weak]) / 2
            is_burst[bumps] = depth[weak] > CLEAR_DEPTH
            basin = roots(parent)
            passes = passes.between(basin, density.rank)
    return Merged(parent, basin, standing)


def _passes(density: Density, contrast: Contrast, basin: Ints) -> Passes:
    basin32 = basin.astype(np.int32)
    crossing = (basin32[density.nearby] != basin32[:, None]) & contrast.raised[density.nearby]
    one, column = np.nonzero(crossing & contrast.raised[:, None])
    other = density.nearby[one, column]
    saddle = np.where(density.rank[one] > density.rank[other], one, other)
    order = np.argsort(density.rank[saddle], kind="stable")
    return Passes(one[order], other[order], saddle[order]).between(basin, density.rank)


def _depth(density: Density, passes: Passes) -> Floats:
    return density.level[passes.lower] - density.level[passes.saddle]


def _distinctness(density: Density, contrast: Contrast, basin: Ints, passes: Passes, bursts: np.ndarray) -> Floats:
    """Smooth blobs that touch are distinct. The bursts within a rough cloud, as of aftershocks, are not."""
    peaks = np.union1d(passes.upper, passes.lower)
    # Faint events would swamp a tight cluster's shape.
    telling = contrast.raised & ~contrast.is_faint(basin)
    rows = np.flatnonzero(telling & np.isin(basin, peaks))
    values = np.column_stack([density.cloud.points[rows], density.level[rows]])
    owner = np.searchsorted(peaks, basin[rows])
    size, mean, covariance = _moments(values, owner)
    pair = np.searchsorted(peaks, [passes.upper, passes.lower])
    spread = np.sqrt(np.average(covariance[pair, -1, -1], axis=0, weights=size[pair]))
    separation = _separation(mean[pair, :-1], covariance[pair, :-1, :-1])
    # Halving the neighbours doubles the level in a solid cloud. Along a thread it gives more, as do chance bumps.
    gain = np.bincount(owner, density.levels[1, rows] - density.level[rows])
    thinness = np.clip(gain[pair].sum(axis=0) / size[pair].sum(axis=0) / np.log(2), 1, density.cloud.dimensions)
    depth = _depth(density, passes)
    by_shape = separation / _SEPARATION / np.maximum(1, spread / _SMOOTH_SPREAD)
    by_depth = depth / _DEPTH_IN_SPREADS / np.maximum(spread, 1e-9)
    by_height = (density.level[passes.upper] - density.level[passes.saddle]) / CLEAR_DEPTH / thinness
    over_background = contrast.ratio[passes.saddle]
    restless = 1 + _RESTLESSNESS * over_background * np.log2(1 + bursts[passes.upper] + bursts[passes.lower])
    to_background = depth / (depth + over_background) / _DEEP_SHARE / np.cbrt(restless)
    return np.maximum(np.minimum.reduce([by_shape, by_depth, by_height]) / restless / np.sqrt(thinness), to_background)


def _moments(values: Floats, owner: Ints) -> tuple[Ints, Floats, Floats]:
    size = np.bincount(owner)
    mean = np.column_stack([np.bincount(owner, column) / size for column in values.T])
    centred = np.ascontiguousarray((values - mean[owner]).T)
    covariance = np.empty((len(size), len(centred), len(centred)))
    for one, other in zip(*np.triu_indices(len(centred)), strict=True):
        covariance[:, one, other] = covariance[:, other, one] = np.bincount(owner, centred[one] * centred[other]) / size
    return size, mean, covariance


def _separation(means: Floats, covariances: Floats) -> Floats:
    """The gap between two means over their summed deviations, along the line that parts them best (Fisher's)."""
    gap, pooled = means[0] - means[1], covariances.sum(axis=0)
    ridge = 1e-3 * np.trace(pooled, axis1=1, axis2=2) + 1e-30
    direction = np.linalg.solve(pooled + ridge[:, None, None] * np.eye(gap.shape[1]), gap[..., None])[..., 0]
    deviations = np.sqrt(np.abs(np.einsum("ni,pnij,nj->pn", direction, covariances, direction)))
    return np.sum(direction * gap, axis=1) / np.maximum(deviations.sum(axis=0), 1e-30)
