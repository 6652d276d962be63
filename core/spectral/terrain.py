"""The lie of the land under the visits: where its hills stand, and which ground is too thin for any region."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..numerics.graphs import roots
from ..numerics.neighbours import batches, nearest, tree_of
from ..numerics.runs import first_alike
from ..structure.background.even import thin
from ..structure.cloud import PLACES_IN_A_GRID, study_area, unrounding
from ..structure.density import LEAST_RATIO
from ..structure.peak_tree import first_denser, ranks
from ..structure.prominence import Relief
from ..types import Bools, Floats, Ints, Progress, part_of, silent

# A hill stands this many standard errors over its saddle. Chance makes deeper dips along a street than on a plain.
_STANDARD_ERRORS = 4.5
# The sample has about this many visits, and between so many for each neighbourhood.
_SAMPLE, _FEWEST_SAMPLED, _MOST_SAMPLED = 4000, 8, 20
# The ground under a visit is judged by this many others: few enough to follow a region's rim.
_CLOSEST = 10
# Ground is thin where visits lie this many times farther apart than is usual on its hill.
_FARTHER = 10.0
# A trip is a hill with under this share of the visits, so many times farther off than most, and beyond a day's outing.
_TRIP_SHARE, _TRIP_FARTHER, _OUTING = 0.05, 12, 100_000.0


@dataclass(frozen=True)
class Terrain:
    """`sample` is rows that are spread evenly over the visits. `level` is the log density at each, over `neighbours`
    visits of which so many are `sampled`, and `peak` is the top of its hill, as a place in the sample.
    `saddle` is the level at which that hill first meets another.

    Rows at one place are spread around it in `tree`.
    """

    tree: KDTree
    neighbours: int
    sampled: int
    dispersion: float
    sample: Ints
    level: Floats
    peak: Ints
    saddle: Floats

    def hill_at(self, places: Floats) -> Ints:
        return self.peak[self._nearest_sampled(places)]

    def _nearest_sampled(self, places: Floats) -> Ints:
        return nearest(tree_of(self.tree.data[self.sample]), places, 1)[1][:, 0]

    def ground_at(self, places: Floats, rows_at: Floats, progress: Progress) -> tuple[Bools, Bools]:
        """Which places are near their hill, and which of those are hot: dense enough for a region.

        None is hot if the visits lie as evenly as by chance. Each place has `rows_at` of the terrain's visits.
        """
        closest = min(round(_CLOSEST * self.dispersion), self.neighbours)
        level, site = _level_at(self.tree, places, closest, progress), self._nearest_sampled(places)
        usual = self._usual_levels()[site]
        is_near = (level > usual - 2 * np.log(_FARTHER)) & ~self._on_trips()[site]
        # A few visits close together may still be far from all others.
        is_near &= self.level[site] > usual - 4 * np.log(_FARTHER)
        scatter = _even_scatter(places[is_near], rows_at[is_near], level[is_near])
        if not np.ptp(self.peak):
            is_hill = self.level.max() - scatter > _chance(self.neighbours, self.dispersion)
            return is_near, is_near & is_hill & (level > scatter + np.log(LEAST_RATIO))
        # A hill with empty land around it stands on no scatter, however sparse it is.
        return is_near, is_near & (level > np.minimum(scatter, self.saddle[site]) + np.log(LEAST_RATIO))

    def _usual_levels(self) -> Floats:
        """The median on each sampled visit's hill."""
        size = np.bincount(self.peak)
        return self.level[np.lexsort((self.level, self.peak))][(np.cumsum(size) - size // 2 - 1)[self.peak]]

    def _on_trips(self) -> Bools:
        places = self.tree.data[self.sample]
        away = np.linalg.norm(places - np.median(places, axis=0), axis=1)
        is_far = away > max(_TRIP_FARTHER * float(np.quantile(away, 0.75)), _OUTING)
        return (is_far & (np.bincount(self.peak, minlength=len(away)) < _TRIP_SHARE * len(away)))[self.peak]


def terrain_of(coords: Floats, progress: Progress = silent) -> Terrain:
    """For one group's visits, in content order. O(n log n) time."""
    size, place = len(coords), first_alike(coords)
    shift = np.random.default_rng(0).normal(size=(size, 3))
    tree = tree_of(coords + unrounding(coords, place, shift, has_history=False))
    dispersion = _dispersion(np.bincount(place))
    # With the root of the visits, both the density and the map's detail improve as a layer grows.
    neighbours = int(np.clip(round(np.sqrt(size * dispersion) / 2), 2, max(size - 1, 2)))
    sampled = min(int(np.clip(_SAMPLE * neighbours // size, _FEWEST_SAMPLED, _MOST_SAMPLED)), neighbours)
    sample = evenly_sampled(tree, sampled * size // neighbours)
    level = _level_at(tree, tree.data[sample], neighbours, part_of(progress, 0.2, 0.9))
    nearby = nearest(tree_of(tree.data[sample]), tree.data[sample], min(sampled + 1, len(sample)))[1]
    rank = ranks(level)
    basin = roots(first_denser(nearby, rank))
    one, slot = np.nonzero(basin[nearby] != basin[:, None])
    other = nearby[one, slot]
    crossing = np.minimum(level[one], level[other])
    relief = Relief(level, rank, basin, one, other, crossing)
    peak = relief.peaks(np.full(len(sample), _chance(neighbours, dispersion)), fewest=0)
    saddle, is_between = np.full(len(sample), -np.inf), peak[one] != peak[other]
    for end in (one, other):
        np.maximum.at(saddle, peak[end[is_between]], crossing[is_between])
    return Terrain(tree, neighbours, sampled, dispersion, sample, level, peak, saddle[peak])


def evenly_sampled(tree: KDTree, size: int) -> Ints:
    """Rows in steps through the tree's own order, which leaves no clumps or holes as a random sample would."""
    size = min(size, tree.n)
    return np.sort(tree.indices[((np.arange(size) + 0.5) * (tree.n / size)).astype(np.int64)])


def _dispersion(rows_at: Ints) -> float:
    """How many times more a count of visits varies for their coming in piles. The few largest piles are landmarks."""
    largest_first = np.sort(rows_at[rows_at > 0])[::-1].astype(float)
    usual = np.minimum(largest_first, largest_first[PLACES_IN_A_GRID:].max(initial=1))
    return float(usual @ usual / usual.sum())


def _chance(neighbours: int, dispersion: float) -> float:
    return _STANDARD_ERRORS * np.sqrt(2 * dispersion / neighbours)


def _level_at(tree: KDTree, places: Floats, neighbours: int, progress: Progress) -> Floats:
    """The log of the visits on a unit of area, around places that are visits themselves."""
    count, mean_square = min(neighbours + 1, tree.n), np.empty(len(places))
    for batch in batches(len(places), count, progress):
        mean_square[batch] = np.square(nearest(tree, places[batch], count)[0]).mean(axis=1)
    return np.log(count / (2 * np.pi * np.maximum(mean_square, 1e-30)))


def _even_scatter(places: Floats, rows_at: Floats, level: Floats) -> float:
    """The level of an even scatter over the study area, once the hills are thinned down to the mean."""
    area = max(float(np.linalg.norm(study_area(places - np.median(places, axis=0))[1], axis=1).prod()), 1e-30)
    steady = thin(rows_at, np.exp(level) * area / rows_at.sum())
    return float(np.log(steady.sum() / area))
