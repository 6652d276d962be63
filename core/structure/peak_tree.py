"""What the density-peak methods share: the tree of denser neighbours, and cutting it at centres."""

from dataclasses import dataclass

import numpy as np

from ..clustering import Clustering
from ..numerics.graphs import roots
from ..numerics.neighbours import nearest_with_ties
from ..numerics.runs import first_alike, starts_run, unsort
from ..points import Points
from ..settings.events import CentreRule
from ..types import NOISE, Bools, Floats, Ints, Progress, refuse_count_above, silent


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

    def centres(self, rule: CentreRule = CentreRule()) -> Ints:
        passing = rule.passes(self.rho[self.candidates], self.delta[self.candidates])
        return self.candidates[passing][: self.count if rule.automatic else rule.cluster_count]


def around_centres(centre: Ints, used: CentreRule, **scores: Floats) -> Clustering:
    """One group's clustering, from the row of each point's centre."""
    return Clustering(centre, used, {"centre": centre == np.arange(len(centre))}, scores)


def check_count(events: Points, count: int | None) -> tuple[str, ...]:
    """Notices, if some groups are too small for the count. The events are in content order."""
    if count is None:
        return ()
    distinct = np.unique(events.group[starts_run(events.group, events.time, *events.coords.T)], return_counts=True)[1]
    where = "there are" if len(distinct) == 1 else "the largest group has"
    most = int(distinct.max())
    refuse_count_above(most, count, "clusters", f"{where} only {most} distinct points")
    short = int((distinct < count).sum())
    return (f"{short} groups have fewer than {count} distinct points, and so fewer clusters.",) if short else ()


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
    # A repeated point hangs on its best-ranked copy, which keeps ties out of the search.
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
