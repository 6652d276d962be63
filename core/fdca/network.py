"""What is split into regions: linked sites, each with a few scores that stand for its series."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from ..arrays import as_numbers
from ..numerics.graphs import Links, sums_by, tidy
from ..numerics.neighbours import batches, nearest, tree_of
from ..structure.merge_tree import Tree, ward_tree
from ..types import Floats, InputError, Ints, Progress, silent

# With no map, a site is linked to this many of the most alike. A k-d tree is quick along only so many axes.
_ALIKE, _AXES_SEARCHED = 8, 5


@dataclass(frozen=True)
class Network:
    """A node stands for `sizes` sites, and counts by its `weights`. Regions keep to the links if it `is_map`."""

    scores: Floats
    links: Links
    weights: Floats
    sizes: Ints
    min_sites: int
    is_map: bool = True

    @classmethod
    def of(cls, scores: Floats, links: Links | None, weights: Floats, min_sites: int) -> "Network":
        """With no links, any sites may share a region."""
        sizes = np.ones(len(scores), int)
        return cls(
            scores, _most_alike(scores) if links is None else links, weights, sizes, min_sites, links is not None
        )

    def __len__(self) -> int:
        return len(self.scores)

    def tree(
        self, first_within: Ints | None = None, rng: np.random.Generator | None = None, progress: Progress = silent
    ) -> Tree:
        links = self.links
        if first_within is not None and not self.is_map:
            links = tidy(len(self), *np.hstack([links, _chain(np.lexsort((self.scores[:, 0], first_within)))]))
        return ward_tree(
            self.scores,
            links,
            self.min_sites,
            sizes=self.sizes,
            weights=self.weights,
            first_within=first_within,
            rng=rng,
            progress=progress,
        )

    def means(self, rows: Floats, labels: Ints) -> Floats:
        """Each region's weighted mean of these rows."""
        total = np.bincount(labels, self.weights)
        return sums_by(labels, rows, len(total), self.weights / total[labels])

    def merged(self, labels: Ints) -> "Network":
        """With a node for each region."""
        means = self.means(self.scores, labels)
        links = tidy(len(means), *labels[self.links]) if self.is_map else _most_alike(means)
        weights, sizes = np.bincount(labels, self.weights), np.bincount(labels, self.sizes).astype(int)
        return replace(self, scores=means, links=links, weights=weights, sizes=sizes)

    def shortfall(self, labels: Ints) -> int:
        """The sites that the regions lack to reach `min_sites`."""
        return int(np.maximum(self.min_sites - np.bincount(labels, self.sizes), 0).sum())

    def squared_error(self, labels: Ints) -> float:
        gaps = self.scores - self.means(self.scores, labels)[labels]
        return float(self.weights @ np.einsum("ij,ij->i", gaps, gaps))

    def fits(self, labels: Ints) -> Floats:
        """Each site's silhouette, by its distances to its region's mean and to that of the likest region beside it."""
        regions, fits = self.merged(labels), np.full(len(self), np.nan)
        ends = np.hstack([regions.links, regions.links[::-1]])
        for region, members in enumerate(np.split(np.argsort(labels), np.cumsum(np.bincount(labels))[:-1])):
            if len(beside := ends[1, ends[0] == region]):
                for some in batches(len(members), len(beside)):
                    scores = self.scores[members[some]]
                    own = np.linalg.norm(scores - regions.scores[region], axis=1)
                    other = cdist(scores, regions.scores[beside]).min(axis=1)
                    fits[members[some]] = (other - own) / np.maximum(np.maximum(own, other), 1e-100)
        return fits


def checked_weights(weights: ArrayLike | None, sites: int) -> Floats:
    """With a mean of 1. A site of no weight still has to join a region, so it keeps a trace."""
    weight = np.ones(sites) if weights is None else as_numbers(weights, "weights")
    if weight.shape != (sites,) or not np.all(np.isfinite(weight) & (weight >= 0)) or not weight.any():
        raise InputError("Give each site a weight of 0 or more, and some a weight above 0.")
    return np.maximum(weight / weight.mean(), 1e-6)


def _most_alike(scores: Floats) -> Links:
    """The pairs that are worth trying to merge. A chain along the first axis joins them all up."""
    sites, leading = len(scores), scores[:, :_AXES_SEARCHED]
    # A k-d tree is slow among identical points.
    distinct, first = np.unique(leading, axis=0, return_index=True)
    alike = first[nearest(tree_of(distinct), distinct, min(_ALIKE, len(distinct)))[1]]
    pairs = np.array([np.repeat(first, alike.shape[1]), alike.ravel()])
    return tidy(sites, *np.hstack([pairs, _chain(np.argsort(scores[:, 0], kind="stable"))]))


def _chain(order: Ints) -> Links:
    return np.array([order[:-1], order[1:]])
