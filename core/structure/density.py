"""How crowded each event's surroundings are, in a space where time counts as distance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.neighbours import batches, nearest, tree_of
from ..numerics.threads import WORTH_THREADS, in_slices
from ..types import Bools, Floats, Ints, Progress, silent
from .cloud import Cloud
from .peak_tree import ranks

# A cluster is at least this many times as dense as the background: each member is then more likely in it than not.
LEAST_RATIO = 2.0
# In radii, the width of a square with a ball's footprint, and the ball's mean reach in time along a line on the map.
# That reach lies between the 2/3 of an even spread and the 1 of a single address.
PRISM_WIDTH, PRISM_HALF_LENGTH = np.sqrt(np.pi), np.pi / 4
# Keeps the logarithm of points that coincide finite.
_TINY = 1e-30


@dataclass(frozen=True)
class Density:
    """Each event's neighbours, nearest first, their distances, and the log of the density that they give."""

    cloud: Cloud
    nearby: Ints
    distance: Floats
    level: Floats
    rank: Ints

    @property
    def neighbours(self) -> int:
        return self.nearby.shape[1]

    @cached_property
    def reach(self) -> Floats:
        return np.maximum(self.distance[:, -1].astype(float), _TINY)

    @cached_property
    def observed(self) -> Floats:
        return self.observed_among(np.ones(len(self.level), bool))

    def observed_among(self, among: Bools) -> Floats:
        """The weight within each event's reach if its neighbours were like it, as far as their own kernels bear it out.

        A stray beside a cluster has many neighbours, but their kernels are too narrow to reach it. Only the
        events `among` bear anything out.
        """
        spread, own_share, taken = _mean_square(self.distance), np.zeros(len(among)), np.flatnonzero(among)

        def share_of(batch: slice) -> Floats:
            rows = taken[batch]
            squares, nearby, own = np.square(self.distance[rows], dtype=float), self.nearby[rows], spread[rows, None]
            by_theirs = np.exp(-squares / spread[nearby]) * (own / spread[nearby]) ** (self.cloud.dimensions / 2)
            weight = self.cloud.weight[nearby]
            support = np.sum(by_theirs * weight * among[nearby], axis=1)
            return np.minimum(support / np.sum(np.exp(-squares / own) * weight, axis=1), 1)

        own_share[taken] = np.concatenate(list(in_slices(share_of, len(taken), WORTH_THREADS)))
        return self.neighbours * self.cloud.weight * own_share

    def share_of_area(self) -> Floats:
        """The share of the study area within reach. A side shorter than that, as across a road, adds no room."""
        width = PRISM_WIDTH * self.reach[:, None]
        return np.prod(width / np.maximum(width, np.linalg.norm(self.cloud.study_area[1], axis=1)), axis=1)

    def finer_level(self) -> Floats:
        """By the nearer half of the neighbours."""
        return _level(self.distance[:, : (self.neighbours + 1) // 2], self.cloud)

    def mean_around(self, values: Floats) -> Floats:
        return sum((values[column] for column in self.nearby.T), np.zeros(len(values))) / self.neighbours


def density_of(cloud: Cloud, neighbours: int, progress: Progress = silent) -> Density:
    """A lone event is its own neighbour."""
    size = len(cloud.points)
    count = max(min(neighbours, size - 1), 1)
    tree = tree_of(cloud.points)
    nearby, distance, weight = np.empty((size, count), np.int32), np.empty((size, count), np.float32), np.empty(size)
    # The tree's own order keeps each batch's searches close together, which is quicker.
    for batch in batches(size, count, progress):
        rows = tree.indices[batch]
        apart, index = nearest(tree, cloud.points[rows], min(count + 1, size))
        nearby[rows], distance[rows] = index[:, -count:], apart[:, -count:]
        weight[rows] = cloud.weight[index].mean(axis=1)
    level = _level(distance, cloud) + np.log(weight)
    return Density(cloud, nearby, distance, level, ranks(level))


def _mean_square(distance: Floats) -> Floats:
    return np.maximum(np.einsum("nk,nk->n", distance, distance, dtype=float) / distance.shape[1], _TINY**2)


def _level(distance: Floats, cloud: Cloud) -> Floats:
    """Up to a constant. All the distances count, which is steadier than the last alone."""
    return -cloud.dimensions / 2 * np.log(_mean_square(distance))


def mean_level(density: Density) -> float:
    """The level that the events would have, spread evenly over their study area and period."""
    cloud = density.cloud
    period = np.ptp(cloud.period) * cloud.speed if cloud.has_history else 0
    sides = np.sort(np.append(np.linalg.norm(cloud.study_area[1], axis=1), period))
    # A side shorter than the spacing of the events, as across a road, adds no room.
    spacing = 0.0
    for axes, unit_ball in enumerate((2, np.pi, 4 * np.pi / 3), start=1):
        radius = (np.prod(sides[-axes:]) * density.neighbours / len(cloud.points) / unit_ball) ** (1 / axes)
        spacing = max(spacing, radius * np.sqrt(axes / (axes + 2)))
    return float(_level(np.array([[spacing]]), cloud)[0] + np.log(cloud.weight.mean()))
