"""The hills of density on a map that stand higher than chance would raise them. Time plays no part."""

from dataclasses import dataclass

import numpy as np

from ..clustering import Clustering
from ..method import cluster_groups
from ..numerics.graphs import roots
from ..numerics.runs import unsort
from ..points import Points
from ..types import NOISE, Bools, Floats, Ints, Progress, part_of, silent
from .bursts import find_bursts
from .cloud import Cloud, cloud_of
from .density import LEAST_RATIO, Density, density_of
from .peak_tree import first_denser
from .prominence import Relief

_NEIGHBOURS, _LINKED, _FEWEST_POINTS, _ROUNDS = 24, 6, 9, 3
# A link longer than this, in mean squared neighbour distances, crosses a gap that the density smooths over.
_LONGEST_LINK = 2.0
# The interquartile range of a random scatter's two density levels, times the root of the neighbours.
_RANDOM_ROUGHNESS = 1.1
_STRIP_ASPECT = 2


@dataclass(frozen=True)
class Hills:
    """`peak` is the top of each point's hill, and `level` the log of its density."""

    peak: Ints
    level: Floats


def busy_places(points: Points, progress: Progress = silent) -> Ints:
    """Label each point with its hill, or as noise if it is background. An even scatter is all background."""
    order = points.timeless().content_order()
    places = points.timeless()[order]
    raised = find_bursts(places, part_of(progress, 0, 0.7)).labels != NOISE

    def cluster(rows: slice, step: Progress) -> Clustering:
        hills = hills_of(places[rows], step)
        return Clustering(np.where(_above_background(hills, raised[rows]), hills.peak, NOISE), None)

    return unsort(cluster_groups(places, cluster, part_of(progress, 0.7, 1)).labels, order)


def _above_background(hills: Hills, raised: Bools) -> Bools:
    """Hills that fill the map leave no background to stand out from, so none or only some of their points seem to."""
    if np.ptp(hills.peak) == 0 or raised.all():
        return raised
    if not raised.any():
        return ~raised
    return raised | (np.median(hills.level[raised]) - np.median(hills.level[~raised]) < np.log(LEAST_RATIO))


def hills_of(points: Points, progress: Progress = silent) -> Hills:
    """For one group. Each mode joins its neighbour unless it stands clear of the saddle between them."""
    if len(points) < 3 * _LINKED:
        return Hills(np.zeros(len(points), int), np.zeros(len(points)))
    neighbours = int(np.clip(len(points) // 12, _NEIGHBOURS / 2, _NEIGHBOURS))
    cloud = cloud_of(points.timeless(), neighbours)
    if _is_even_strip(cloud):
        return Hills(np.zeros(len(points), int), np.zeros(len(points)))
    density = density_of(cloud, neighbours, part_of(progress, 0, 0.8))
    level, near = density.level, density.nearby[:, :_LINKED]
    squares = sum(np.square(axis[near] - axis[:, None]) for axis in cloud.places.T)
    gap = np.maximum(np.log(squares / _LONGEST_LINK + 1e-100) + np.maximum(level[near], level[:, None]), 0)
    basin = roots(first_denser(np.where(gap > 0, np.arange(len(near))[:, None], near), density.rank))
    one, slot = np.nonzero(basin[near] != basin[:, None])
    other = near[one, slot]
    saddles = np.minimum(level[one], level[other]) - gap[one, slot]
    # A handful of points may be linked only to each other. This saddle, of no height, lets them join a hill.
    peaks = np.unique(basin)
    one, other = np.append(one, peaks), np.append(other, density.nearby[peaks, -1])
    relief = Relief(level, density.rank, basin, one, other, np.append(saddles, np.full(len(peaks), -np.inf)))
    # A smaller hill gives chance fewer tries, so each round judges modes by the hills of the one before.
    peak = np.zeros(len(near), int)
    for step in range(_ROUNDS):
        progress(0.8 + 0.2 * step / _ROUNDS)
        chance = _chance_depth(density, np.bincount(peak)[peak])
        peak = relief.peaks(chance, fewest=max(neighbours / 2, _FEWEST_POINTS))
    return Hills(peak, level)


def _is_even_strip(cloud: Cloud) -> bool:
    """Chance breaks a narrow strip into pieces, which would pass for hills. Kolmogorov's test sees through that."""
    corner, (across, along) = cloud.study_area
    if along @ along <= _STRIP_ASPECT**2 * (across @ across):
        return False
    shares = np.sort((cloud.places - corner) @ along / (along @ along))
    return bool(np.abs(shares - np.linspace(0, 1, len(shares))).max() * np.sqrt(len(shares)) < 2)


def _chance_depth(density: Density, points: Ints) -> Floats:
    """What the deepest mode among so many random points seldom reaches. Evenly spaced points have shallower modes."""
    low, gain, high = np.quantile(density.finer_level() - density.level, [0.25, 0.5, 0.75])
    error = 1 / np.sqrt(density.neighbours)
    # Halving the neighbours doubles the density in a plane. Along a road it gives more, and so does chance.
    thinness = np.clip(gain / np.log(2), 1, 2)
    roughness = np.clip((high - low) / error / _RANDOM_ROUGHNESS + 2.5 / np.sqrt(len(points)), 0.3, 1.05 * thinness)
    return (0.9 + 0.65 * np.log(points)) * error * roughness
