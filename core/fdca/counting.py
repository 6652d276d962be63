"""How many regions there are."""

from dataclasses import dataclass

import numpy as np

from ..numerics.graphs import Links, sums_by
from ..numerics.pairs import pair_keys
from ..structure.merge_tree import Tree, ward_tree
from ..types import Floats, Ints, Progress, counted
from .paper import area_within, region_means

# A split that gains this many times more than any after it is the last real one.
_CLEAR_RATIO = 3.7
# With no clear count, the first split must gain this many times more than those well after it.
_LEAST_STRUCTURE = 6.0
_LOOK_AHEAD, _FEW, _REFERENCES = 10, 8, 10


@dataclass(frozen=True)
class Criterion:
    """A value for each of the `counts` that were tried, and the count that is chosen."""

    name: str
    counts: Ints
    values: Floats
    count: int
    is_clear: bool = False


def by_drop(tree: Tree, scores: Floats, links: Links, most: int) -> Criterion:
    """The last split that gains far more than any later one or, failing that, the one that stands out most."""
    counts = _counts(tree, most)
    gains = _gains(tree, scores, links, min(counts[-1] + _LOOK_AHEAD, tree.sites))
    least = 1e-4 * np.square(scores).sum() / max(len(gains), 1) + 1e-100
    later = np.maximum.accumulate(np.append(gains, least)[::-1])[::-1]
    ratios = np.append(1, later[:-1] / later[1:])[: len(counts)]
    # The last splits of a small graph part single sites, and have nothing after them to compare with.
    ratios[1:][counts[1:] - tree.parts > (tree.sites - tree.parts + 1) // 2 - 1] = 1
    if len(clear := np.flatnonzero(ratios >= _CLEAR_RATIO)):
        return Criterion("drop", counts, ratios, int(counts[clear[-1]]), is_clear=True)
    has_structure = later[0] > _LEAST_STRUCTURE * later[min(_LOOK_AHEAD, len(gains) // 2)]
    # Noise varies alike along many axes. Sites that really differ do so along a few, even where they are mingled.
    variance = scores.var(axis=0)
    has_structure |= len(variance) > 4 * _FEW and variance[0] > _LEAST_STRUCTURE * variance[4]
    return Criterion("drop", counts, ratios, int(counts[ratios[:_FEW].argmax() * has_structure]))


def by_balance(tree: Tree, rows: Floats, most: int, weight: float, progress: Progress) -> Criterion:
    """The paper's: the least weighted sum of the areas within regions and between them."""
    counts, balance = _counts(tree, most), []
    for count in counted(counts.tolist(), progress):
        labels = tree.cut(count)
        between = area_within(region_means(rows, labels), np.zeros(count, int))
        balance.append(weight * area_within(rows, labels) + (1 - weight) * between)
    return Criterion("balance", counts, np.array(balance), int(counts[np.argmin(balance)]))


def by_gap(tree: Tree, scores: Floats, links: Links, most: int, progress: Progress) -> Criterion:
    """Tibshirani's: the first count whose gap to evenly random series is within an error of the next one's."""
    counts, rng = _counts(tree, most), np.random.default_rng(0)

    def log_errors(of: Tree, points: Floats) -> Floats:
        errors = [np.square(points - region_means(points, labels)[labels]).sum() for labels in map(of.cut, counts)]
        return np.log(np.add(errors, 1e-9))

    references = []
    for _ in counted(range(_REFERENCES), progress):
        points = rng.uniform(scores.min(axis=0), scores.max(axis=0), scores.shape)
        references.append(log_errors(ward_tree(points, links), points))
    gap = np.mean(references, axis=0) - log_errors(tree, scores)
    enough = gap[:-1] >= (gap - np.std(references, axis=0) * np.sqrt(1 + 1 / _REFERENCES))[1:]
    return Criterion("gap", counts, gap, int(counts[np.append(enough, True).argmax()]))


def _counts(tree: Tree, most: int) -> Ints:
    """Parts of the graph never merge, so each beyond the first adds one to the limit."""
    return np.arange(tree.parts, min(most + tree.parts - 1, tree.sites) + 1)


def _gains(tree: Tree, scores: Floats, links: Links, finest: int) -> Floats:
    """The squared error that each split removes, from the first on, and less where it cuts through a smooth slope.

    Across a real border, neighbours differ as much as their regions do. Noise that neighbours share has no such step.
    """
    piece = tree.cut(finest)
    size, means = np.bincount(piece).astype(float), region_means(scores, piece)
    crossing = links[:, piece[links[0]] != piece[links[1]]]
    pairs, pair = np.unique(pair_keys(piece[crossing[0]], piece[crossing[1]], finest), return_inverse=True)
    steps, lengths = sums_by(pair, scores[crossing[0]] - scores[crossing[1]], len(pairs)), np.bincount(pair)
    ends, gains = np.array(np.divmod(pairs, finest)), []
    last_merges = slice(tree.sites - finest, None)
    for one, other in zip(piece[tree.one[last_merges]], piece[tree.other[last_merges]], strict=True):
        side = 1.0 * ((ends[0] == one) & (ends[1] == other)) - ((ends[0] == other) & (ends[1] == one))
        gap, total = means[one] - means[other], size[one] + size[other]
        sharpness = np.clip(side @ steps @ gap / (np.abs(side) @ lengths * (gap @ gap) + 1e-100), 0, 1)
        gains.append(gap @ gap * size[one] * size[other] / total * sharpness**2)
        means[one] -= gap * size[other] / total
        size[one], ends[ends == other] = total, one
    return np.array(gains[::-1])
