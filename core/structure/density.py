"""How crowded each event's surroundings are, in a space where time counts as distance."""

from dataclasses import dataclass

import numpy as np

from ..numerics.neighbours import batches, nearest, tree_of
from ..types import Bools, Floats, Ints, Progress, silent
from .cloud import Cloud
from .peak_tree import ranks


@dataclass(frozen=True)
class Density:
    """Each event's neighbours, nearest first, and the log of the density that they give.

    `levels` and `reaches` have a row for all the neighbours and one for the nearer half of them.
    """

    cloud: Cloud
    nearby: Ints
    reaches: Floats
    levels: Floats
    rank: Ints

    @property
    def neighbours(self) -> int:
        return self.nearby.shape[1]

    @property
    def level(self) -> Floats:
        return self.levels[0]

    def shortfalls(self, among: Bools | None = None) -> Floats:
        """How far each event's levels lie under the mean of its neighbours', or of those that are `among` some."""
        counted = np.ones(len(self.rank)) if among is None else among.astype(float)
        shortfalls = np.empty_like(self.levels)
        for size, some in enumerate(all_and_half(self.nearby)):
            count, total = (values[some.T].sum(axis=0) for values in (counted, counted * self.levels[size]))
            shortfalls[size] = (total - count * self.levels[size]) / np.maximum(count, 1)
        return shortfalls


def density_of(cloud: Cloud, neighbours: int, progress: Progress = silent) -> Density:
    count = min(neighbours, len(cloud.points) - 1)
    tree = tree_of(cloud.points)
    nearby = np.empty((len(cloud.points), count), np.int32)
    reaches, levels = np.empty((2, 2, len(cloud.points)))
    for batch in batches(len(cloud.points), count, progress):
        distance, index = nearest(tree, cloud.points[batch], count + 1)
        nearby[batch] = index[:, 1:]
        for row, some in enumerate(all_and_half(distance[:, 1:])):
            reaches[row, batch], levels[row, batch] = some[:, -1], log_density(some, cloud.dimensions)
    return Density(cloud, nearby, reaches, levels, ranks(levels[0]))


def all_and_half(by_neighbour: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return by_neighbour, by_neighbour[:, : (by_neighbour.shape[1] + 1) // 2]


def log_density(distance: Floats, dimensions: int) -> Floats:
    """Up to a constant. All the distances count, which is steadier than the last alone."""
    mean_square = np.einsum("nk,nk->n", distance, distance) / distance.shape[1]
    return -dimensions / 2 * np.log(np.maximum(mean_square, 1e-100))


def mean_level(density: Density) -> float:
    """The level that the events would have, spread evenly over their study area and period."""
    cloud = density.cloud
    period = np.ptp(cloud.period) if cloud.has_history else 0
    sides = np.sort(np.append(np.linalg.norm(cloud.study_area[1], axis=1), period))
    # A side shorter than the spacing of the events, as across a road, adds no room.
    spacing = 0.0
    for axes, unit_ball in enumerate((2, np.pi, 4 * np.pi / 3), start=1):
        radius = (np.prod(sides[-axes:]) * density.neighbours / len(cloud.points) / unit_ball) ** (1 / axes)
        spacing = max(spacing, radius * np.sqrt(axes / (axes + 2)))
    return float(log_density(np.array([[spacing]]), cloud.dimensions)[0])
