"""How many regions there are."""

from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from ..numerics.graphs import sums_by
from ..numerics.pairs import pair_keys
from ..structure.merge_tree import Tree
from ..types import Bools, Floats, Ints, Progress, counted
from .chance import mingling, neighbours_are_alike
from .network import Network
from .paper import area_within, region_means

# A split that gains this many times more than any after it ends a set of distinct regions. Chance seldom gives the
# second ratio even on the smallest maps, which have too few deals to be tested.
_CLEAR_RATIO, _CERTAIN_RATIO = 3.7, 20
# A further region is worth a place on the map if it explains this share of the differences between sites, and more
# than it would by taking out this many average sites.
_LEAST_GAIN, _LEAST_SITES_WORTH = 0.02, 2
# Distinct regions that explain this share are the answer, unless a further one is worth so many times more.
_MOSTLY, _FAR_MORE = 2 / 3, 3
# Against chance: how much less neighbours differ in a region that hides a pattern, and how long a border may be.
_LEAST_PATTERN, _MOST_MINGLED = 0.1, 0.5
# The first split, or the first axis, is a main one if it outweighs those a few places later by this much.
_MAIN_RATIO, _FEW_AXES = 6, 4
_LOOK_AHEAD, _REFERENCES, _MOST_IN_A_REFERENCE = 10, 10, 2000


@dataclass(frozen=True)
class Criterion:
    """A value for each of the `counts` that were tried, and the count that is chosen."""

    name: str
    counts: Ints
    values: Floats
    count: int


@dataclass(frozen=True)
class Splits:
    """The last merges of a tree, as the splits that lead to each of the `counts`."""

    counts: Ints
    # The share of the squared error that each removes, and how many times more than any later one it gains.
    gains: Floats
    drops: Floats
    least_gain: float
    # Whether the sites differ in a few main ways. Noise that neighbours share varies alike in many.
    has_main_ways: bool

    @classmethod
    def of(cls, tree: Tree, network: Network, most: int) -> "Splits":
        counts, total = _counts(tree, most), network.squared_error(np.zeros(len(network), int))
        gains, sharpness = _gains(tree, network, min(counts[-1] + _LOOK_AHEAD, tree.sites))
        least = 1e-4 * total / max(len(gains), 1) + 1e-100
        later = np.maximum.accumulate(np.append(gains * sharpness**2, least)[::-1])[::-1]
        drops = np.append(1, later[:-1] / later[1:])[: len(counts)]
        # The last splits of a small graph part single sites, and have nothing after them to compare with.
        drops[1:][counts[1:] - tree.parts > (tree.sites - tree.parts + 1) // 2 - 1] = 1
        variance = np.append(network.scores.var(axis=0), np.zeros(_FEW_AXES + 1))
        has_main_ways = later[0] > _MAIN_RATIO * later[min(_LOOK_AHEAD, len(gains) // 2)]
        has_main_ways |= variance[0] > _MAIN_RATIO * variance[_FEW_AXES]
        shares = np.append(np.nan, gains / (total or 1))[: len(counts)]
        return cls(counts, shares, drops, max(_LEAST_GAIN, _LEAST_SITES_WORTH / tree.sites), has_main_ways)

    def is_clear(self, count: int) -> bool:
        return bool(np.any(self.drops[self.counts == count] >= _CLEAR_RATIO))


def by_drop(splits: Splits, tree: Tree, network: Network) -> Criterion:
    """From the last clear split on, while so many regions still hide a pattern, and a split is worth its place."""

    def has_pattern(count: int) -> bool:
        return neighbours_are_alike(network, tree.cut(count), _LEAST_PATTERN * (count > tree.parts))

    def is_compact(count: int) -> bool:
        return mingling(network.links, tree.cut(count - 1), tree.cut(count)) < _MOST_MINGLED

    def last(is_marked: Bools) -> int:
        return int(np.flatnonzero(is_marked).max(initial=0))

    at = last(splits.drops >= _CERTAIN_RATIO)
    if len(splits.counts) > 1 and has_pattern(splits.counts[0]):
        # Even noise has a clear split, into its highs and its lows, where there are links enough to join those up.
        is_clear = splits.drops >= _CLEAR_RATIO
        compact = len(list(takewhile(is_compact, splits.counts[1 : last(is_clear) + 1])))
        at = max(at, last(is_clear[: compact + 1]))
        is_settled = np.nansum(splits.gains[: at + 1]) >= _MOSTLY
        worthwhile = last(splits.gains >= splits.least_gain * (_FAR_MORE if is_settled else 1))
        if splits.has_main_ways:
            at = max(at, 1)
            while at < worthwhile and has_pattern(splits.counts[at]):
                at += 1
    return Criterion("drop", splits.counts, splits.gains, int(splits.counts[at]))


def by_balance(tree: Tree, rows: Floats, most: int, weight: float, progress: Progress) -> Criterion:
    """The paper's: the least weighted sum of the areas within regions and between them."""
    counts, balance = _counts(tree, most), []
    for count in counted(counts.tolist(), progress):
        labels = tree.cut(count)
        between = area_within(region_means(rows, labels), np.zeros(count, int))
        balance.append(weight * area_within(rows, labels) + (1 - weight) * between)
    return Criterion("balance", counts, np.array(balance), int(counts[np.argmin(balance)]))


def by_gap(tree: Tree, network: Network, most: int, progress: Progress) -> Criterion:
    """Tibshirani's: the first count whose gap to evenly random series is within an error of the next one's."""
    counts, rng = _counts(tree, most), np.random.default_rng(0)

    def log_errors(of: Tree, sites: Network) -> Floats:
        errors = [sites.squared_error(of.cut(count)) for count in counts.tolist()]
        return np.log(np.divide(errors, len(sites)) + 1e-9)

    references, size = [], len(network) if network.is_map else min(len(network), _MOST_IN_A_REFERENCE)
    low, high = network.scores.min(axis=0), network.scores.max(axis=0)
    for _ in counted(range(_REFERENCES), progress):
        points = rng.uniform(low, high, (size, len(low)))
        even = Network.of(points, network.links if network.is_map else None, np.ones(size), 1)
        references.append(log_errors(even.tree(), even))
    gap = np.mean(references, axis=0) - log_errors(tree, network)
    enough = gap[:-1] >= (gap - np.std(references, axis=0) * np.sqrt(1 + 1 / _REFERENCES))[1:]
    return Criterion("gap", counts, gap, int(counts[np.append(enough, True).argmax()]))


def _counts(tree: Tree, most: int) -> Ints:
    """Parts of the graph never merge, so each beyond the first adds one to the limit."""
    return np.arange(tree.parts, min(most + tree.parts - 1, tree.sites) + 1)


def _gains(tree: Tree, network: Network, finest: int) -> Floats:
    """The squared error that each split removes, from the first on, and how sharp its border is, from 0 to 1.

    Across a real border, neighbours differ as much as their regions do. Noise that neighbours share has no such step.
    """
    piece, scores, links = tree.cut(finest), network.scores, network.links
    size, means = np.bincount(piece, network.weights), network.means(scores, piece)
    crossing = links[:, piece[links[0]] != piece[links[1]]]
    pairs, pair = np.unique(pair_keys(piece[crossing[0]], piece[crossing[1]], finest), return_inverse=True)
    steps, lengths = sums_by(pair, scores[crossing[0]] - scores[crossing[1]], len(pairs)), np.bincount(pair)
    ends, merges = np.array(np.divmod(pairs, finest)), []
    last_merges = slice(tree.sites - finest, None)
    for one, other in zip(piece[tree.one[last_merges]], piece[tree.other[last_merges]], strict=True):
        side = 1.0 * ((ends[0] == one) & (ends[1] == other)) - ((ends[0] == other) & (ends[1] == one))
        gap, total = means[one] - means[other], size[one] + size[other]
        sharpness = np.clip(side @ steps @ gap / (np.abs(side) @ lengths * (gap @ gap) + 1e-100), 0, 1)
        merges.append((gap @ gap * size[one] * size[other] / total, sharpness if network.is_map else 1))
        means[one] -= gap * size[other] / total
        size[one], ends[ends == other] = total, one
    return np.array(merges[::-1]).reshape(-1, 2).T
