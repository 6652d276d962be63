"""What can be seen in the series with no model: rough groups to start from, their memory, and their main shapes."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from ..numerics.graphs import sums_by
from ..types import Floats, Ints
from .steps import Steps

_MOST_SHAPES, _MOST_ROUGH_GROUPS, _SITES_IN_A_ROUGH_GROUP = 8, 10, 5
# Noise has no singular value above so many times the median one (Gavish and Donoho 2014).
_NOISE_EDGE = 2.86


@dataclass(frozen=True)
class FirstLook:
    """Ward's trees of the sites: by their readings, by how restless they are, and by both."""

    series: Floats
    trees: list[Floats]

    @classmethod
    def at(cls, series: Floats) -> "FirstLook":
        if len(series) < 2:
            return cls(series, [])
        steps = Steps.of(series, 1)
        third = steps.column[steps.kind] * 3 // series.shape[1]
        is_change = steps.earlier[steps.kind] >= 0
        cell, cells = (3 * steps.site + third)[is_change], 3 * len(series)
        count = np.bincount(cell, minlength=cells)
        unrest = np.log(np.bincount(cell, np.square(steps.size[is_change]), cells) / np.maximum(count, 1) + 1e-6)
        by_readings, by_unrest = map(_squared_distances, (series, np.where(count, unrest, np.nan).reshape(-1, 3)))
        return cls(
            series, [linkage(np.sqrt(each), "ward") for each in (by_readings, by_unrest, by_readings + by_unrest)]
        )

    def groups(self, count: int) -> list[Ints]:
        """Each tree's cut."""
        return [fcluster(tree, count, "maxclust") - 1 for tree in self.trees] or [np.zeros(len(self.series), int)]

    def memory(self) -> float:
        """The share of a reading's distance from its rough group's mean that the next reading keeps."""
        away = self.series - self._rough_means()
        before, after = away[:, :-1], away[:, 1:]
        both = ~np.isnan(before + after)
        return float(np.clip(before[both] @ after[both] / (before[both] @ before[both] + 1e-9), 0, 1))

    def shapes(self, memory: float) -> Floats:
        """A column for the mean curve, and for each way in which the sites differ from it by more than noise."""
        known, rough = ~np.isnan(self.series), self._rough_means()
        filled = np.where(known, self.series, rough).astype(float)
        middle = filled.mean(axis=0)

        def news(away: Floats) -> Floats:
            return (away - memory * np.pad(away, ((0, 0), (1, 0)))[:, :-1]) * known

        # In each site's own noise, or a restless site would be a shape of its own.
        noise = np.sqrt(np.square(news(filled - rough)).mean(axis=1, keepdims=True))
        noise = np.maximum(noise, np.quantile(noise, 0.25) + 1e-6)
        loadings, strengths, _ = np.linalg.svd(news((filled - middle) * known) / noise, full_matrices=False)
        count = min(np.count_nonzero(strengths > _NOISE_EDGE * np.median(strengths) + 1e-3), _MOST_SHAPES)
        curves = np.column_stack([middle, ((filled - middle) / noise).T @ loadings[:, :count]])
        return curves / (np.sqrt(np.square(curves).mean(axis=0)) + 1e-9)

    def _rough_means(self) -> Floats:
        """For each site, the mean curve of its group."""
        group = self.groups(int(np.clip(len(self.series) // _SITES_IN_A_ROUGH_GROUP, 1, _MOST_ROUGH_GROUPS)))[0]
        known = (~np.isnan(self.series)).astype(np.float32)
        sums, counts = (sums_by(group, each, group.max() + 1) for each in (np.nan_to_num(self.series), known))
        everywhere = sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
        return np.where(counts > 0, sums / np.maximum(counts, 1), everywhere)[group]


def _squared_distances(rows: Floats) -> Floats:
    """For each pair, over the columns that both have, and in shares of the mean distance. With none it is 1."""
    known, values = 1.0 * ~np.isnan(rows), np.nan_to_num(rows).astype(float)
    squares = np.square(values) @ known.T
    sums, shared = (
        squareform(each, checks=False) for each in (squares + squares.T - 2 * values @ values.T, known @ known.T)
    )
    means = np.maximum(sums, 0) / np.maximum(shared, 1)
    return np.where(shared > 0, means / (means.mean() or 1), 1)
