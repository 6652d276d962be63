"""How well two labellings of the same rows agree. Every label is a class, noise too."""

from dataclasses import dataclass

import numpy as np

from .types import NOISE, Ints


@dataclass(frozen=True)
class Overlaps:
    """The pairs of labels that occur together, and how many rows have each pair."""

    one: Ints
    other: Ints
    count: Ints

    @classmethod
    def of(cls, one: Ints, other: Ints) -> "Overlaps":
        width = int(other.max(initial=0)) - NOISE + 1
        pairs, count = np.unique((one - NOISE) * np.int64(width) + other - NOISE, return_counts=True)
        return cls(pairs // width + NOISE, pairs % width + NOISE, count)

    def sizes(self) -> tuple[Ints, Ints]:
        """The size of each class in the two labellings, with noise first."""
        one, other = (np.bincount(labels - NOISE, self.count).astype(np.int64) for labels in (self.one, self.other))
        return one, other

    def pairs(self) -> tuple[int, int, int, int]:
        """The pairs of rows that share a class in both, in the one, in the other, and all pairs."""
        both, one, other = (int(np.sum(sizes * (sizes - 1) // 2)) for sizes in (self.count, *self.sizes()))
        rows = int(self.count.sum())
        return both, one, other, rows * (rows - 1) // 2

    def adjusted_rand(self) -> float:
        both, one, other, every = self.pairs()
        return (
            1.0
            if both == one == other
            else 2 * (both * every - one * other) / ((one + other) * every - 2 * one * other)
        )

    def cluster_f1(self) -> float:
        """The F1 of clusters that are mostly each other, averaged over the larger count of clusters."""
        one, other = self.sizes()
        f1 = 2 * self.count / (one[self.one - NOISE] + other[self.other - NOISE])
        matched = f1[(self.one != NOISE) & (self.other != NOISE) & (f1 > 0.5)]
        return float(matched.sum() / max(np.count_nonzero(one[1:]), np.count_nonzero(other[1:]), 1))
