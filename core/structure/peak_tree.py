"""What the density-peak methods share: the tree of denser neighbours, and cutting it at centres."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..numerics.graphs import roots
from ..numerics.neighbours import nearest_with_ties
from ..numerics.runs import first_alike, runs, starts_run, unsort, with_shares
from ..points import Points, number_by_start
from ..types import NOISE, Bools, Floats, InputError, Ints, Progress, silent


@dataclass(frozen=True)
class Settings:
    """They hold for all groups of a layer. None is not chosen yet or, once a method has completed them, not used."""

    neighbours: int | None = None
    distance: float | None = None
    window: float | None = None
    lof_threshold: float | None = None


@dataclass(frozen=True)
class PeakClusters:
    """A value for each point. Clusters are numbered from 0 by their start, and noise is -1."""

    labels: Ints
    is_centre: Bools
    rho: Floats
    delta: Floats
    settings: Settings
    notices: tuple[str, ...]
    # The outlier factors, which only ST-DPC-RDMD has.
    lof: Floats | None = None

    @classmethod
    def of_nothing(cls, settings: Settings, lof: Floats | None = None) -> "PeakClusters":
        return cls(np.zeros(0, int), np.zeros(0, bool), np.zeros(0), np.zeros(0), settings, (), lof)


@dataclass(frozen=True)
class PeakTree:
    """Each point takes its parent's label. A point that is its own parent, and no centre, is noise.

    `candidates` are the possible centres, best first, and the first `count` are the automatic choice.
    """

    rho: Floats
    delta: Floats
    parent: Ints
    candidates: Ints
    count: int


@dataclass(frozen=True)
class CentreRule:
    """How centres are chosen: a count, thresholds on the decision graph, both, or automatically."""

    count: int | None = None
    min_rho: float | None = None
    min_delta: float | None = None
    min_gamma: float | None = None

    @property
    def automatic(self) -> bool:
        return self == CentreRule()

    def passes(self, rho: Floats, delta: Floats) -> Bools:
        return (rho >= (self.min_rho or 0)) & (delta >= (self.min_delta or 0)) & (rho * delta >= (self.min_gamma or 0))

    def choose(self, tree: PeakTree) -> Ints:
        passing = self.passes(tree.rho[tree.candidates], tree.delta[tree.candidates])
        return tree.candidates[passing][: tree.count if self.automatic else self.count]


AUTOMATIC = CentreRule()


def check_count(events: Points, count: int | None) -> tuple[str, ...]:
    """Notices, if some groups are too small for the count. The events are in content order."""
    if count is None or not len(events):
        return ()
    distinct = np.unique(events.group[starts_run(events.group, events.time, *events.coords.T)], return_counts=True)[1]
    if count > distinct.max():
        where = "there are" if len(distinct) == 1 else "the largest group has"
        raise InputError(
            f"{count} clusters were asked for, but {where} only {distinct.max()} distinct points. "
            "Lower CLUSTER_COUNT or leave it blank."
        )
    short = int((distinct < count).sum())
    return (f"{short} groups have fewer than {count} distinct points, and so fewer clusters.",) if short else ()


def cluster_groups(
    points: Points, order: Ints, cluster: Callable[[slice, Progress], tuple[Ints, Floats]], progress: Progress
) -> tuple[Ints, Bools, Floats]:
    """Cluster each group of `points[order]`, and give the labels, the centres and the scores in the points' own order.

    For a group's rows, `cluster` gives the row in the group of each one's centre, and a row for each kind of score.
    """
    centre, scores = np.full(len(points), NOISE), []
    for rows, step in with_shares(runs(points.group[order]), progress):
        found, own_scores = cluster(rows, step)
        centre[order[rows]] = np.where(found == NOISE, NOISE, order[rows][found])
        scores.append(own_scores)
    by_start = points.content_order()
    labels = unsort(number_by_start(centre[by_start], points[by_start]), by_start)
    return labels, centre == np.arange(len(points)), unsort(np.hstack(scores).T, order).T


def ranks(scores: Floats) -> Ints:
    """0 for the highest score. Scores that agree to single precision tie, and the earlier row wins."""
    return unsort(np.arange(len(scores)), np.argsort(-scores.astype(np.float32), kind="stable"))


def link_to_denser(
    points: Floats, rank: Ints, *, likely: Ints | None = None, progress: Progress = silent
) -> tuple[Ints, Floats]:
    """Each point's parent, the nearest point of higher rank, and delta, the distance to it.

    The top point is its own parent, and its delta is its largest distance. `likely` spares most of the
    search: for each point, its parent where that is known, else itself.
    """
    order = np.argsort(rank)
    ranked = points[order]
    # A repeated point hangs on its best-ranked twin, which keeps ties out of the search.
    parent = first_alike(ranked) if likely is None else rank[likely[order]]
    searched = np.flatnonzero(parent == np.arange(len(points)))
    pool = searched if likely is None else np.arange(len(points))
    rows = np.searchsorted(pool, searched)
    for row, denser in nearest_with_ties(ranked[pool], rows, np.zeros_like(rows), rows, 1, progress):
        np.minimum.at(parent, pool[row], pool[denser])
    delta = np.linalg.norm(ranked - ranked[parent], axis=1)
    delta[0] = np.linalg.norm(ranked - ranked[0], axis=1).max()
    return order[parent][rank], delta[rank]


def first_denser(nearby: Ints, rank: Ints, allowed: Bools | None = None) -> Ints:
    """Each point's nearest listed neighbour of higher rank, or itself. Only `allowed` points are linked."""
    rows = np.arange(len(rank))
    rank32 = rank.astype(np.int32)
    denser = rank32[nearby] < rank32[:, None]
    if allowed is not None:
        denser &= allowed[nearby] & allowed[:, None]
    first = denser.argmax(axis=1)
    return np.where(denser[rows, first], nearby[rows, first], rows)


def follow(parent: Ints, centres: Ints) -> Ints:
    """Label each point with the first centre on its chain of parents, or as noise if it meets none."""
    cut = parent.copy()
    cut[centres] = centres
    labels = np.full(len(parent), NOISE)
    labels[centres] = centres
    return labels[roots(cut)]
