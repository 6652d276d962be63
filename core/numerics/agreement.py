"""How well two labellings of the same rows agree. Every label is a class, noise too."""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr, gammaln

from ..types import NOISE, Ints
from .pairs import pair_keys
from .runs import span_rows


@dataclass(frozen=True)
class Overlaps:
    """The pairs of labels that occur together, and how many rows have each pair."""

    one: Ints
    other: Ints
    count: Ints

    @classmethod
    def of(cls, one: Ints, other: Ints) -> "Overlaps":
        width = int(other.max(initial=0)) - NOISE + 1
        pairs, count = np.unique(pair_keys(one - NOISE, other - NOISE, width), return_counts=True)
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

    def rand(self) -> float:
        both, one, other, every = self.pairs()
        return 1 + (2 * both - one - other) / every if every else self._trivially

    def adjusted_rand(self) -> float:
        both, one, other, every = self.pairs()
        if both == one == other:
            return self._trivially
        return 2 * (both * every - one * other) / ((one + other) * every - 2 * one * other)

    def fowlkes_mallows(self) -> float:
        both, one, other, _ = self.pairs()
        return both / (one * other) ** 0.5 if both else 0 * self._trivially

    def adjusted_mutual_information(self, *, by_larger: bool = False) -> float:
        """Over the mean of the two entropies, or the larger."""
        one, other = self.sizes()
        if len(self.count) == np.count_nonzero(one) == np.count_nonzero(other):
            return self._trivially
        rows = int(self.count.sum())
        entropies = [float(entr(sizes / rows).sum()) for sizes in (one, other)]
        mutual, expected = sum(entropies) - entr(self.count / rows).sum(), _expected_information(one, other, rows)
        room = (max(entropies) if by_larger else sum(entropies) / 2) - expected
        return float((mutual - expected) / room) if room > 1e-12 else 0.0

    @property
    def _trivially(self) -> float:
        """Full agreement, unless there are no rows to agree on."""
        return 1.0 if len(self.count) else np.nan

    def cluster_f1(self) -> float:
        """The F1 of clusters that are mostly each other, averaged over the larger count of clusters."""
        one, other = self.sizes()
        f1 = 2 * self.count / (one[self.one - NOISE] + other[self.other - NOISE])
        matched = f1[(self.one != NOISE) & (self.other != NOISE) & (f1 > 0.5)]
        return float(matched.sum() / max(np.count_nonzero(one[1:]), np.count_nonzero(other[1:]), 1))


def _expected_information(one: Ints, other: Ints, rows: int) -> float:
    """Between random labellings with these class sizes. Overlaps over ten deviations from the mean add nothing."""
    log_factorial, total = gammaln(np.arange(rows + 1) + 1), 0.0
    theirs, their_repeats = np.unique(other[other > 0], return_counts=True)
    for own, repeats in zip(*np.unique(one[one > 0], return_counts=True), strict=True):
        mean = own * theirs / rows
        reach = 10 * np.sqrt(mean) + 20
        least = np.maximum(np.maximum(own + theirs - rows, 1), mean - reach).astype(int)
        overlap, which = span_rows(least, np.minimum(np.minimum(own, theirs), mean + reach).astype(int))
        size = theirs[which]
        # The hypergeometric chance of each overlap.
        margins = log_factorial[[own, rows - own]].sum() + log_factorial[[size, rows - size]].sum(axis=0)
        cells = log_factorial[[overlap, own - overlap, size - overlap, rows - own - size + overlap]].sum(axis=0)
        chance = np.exp(margins - cells - log_factorial[rows])
        information = overlap / rows * np.log(overlap / mean[which])
        total += repeats * np.sum(their_repeats[which] * information * chance)
    return total
