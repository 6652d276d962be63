"""The OPTICS ordering, with no limit on the distance and no list of all neighbours."""

from dataclasses import dataclass
from heapq import heappop, heappush

import numpy as np

from ...numerics.runs import unsort
from ...types import Floats, InputError, Ints, Progress, part_of
from .boxes import BoxTree
from .neighbourhood import Neighbourhood
from .spanning import spanning_links

_MOST_NEIGHBOURS_HELD = 100_000_000


@dataclass(frozen=True)
class Ordering:
    """`order` lists the points as they are visited. The others hold a squared distance for each point."""

    order: Ints
    reachability: Floats
    core: Floats
    # Each point's `min_size` nearest points, and their squared distances.
    nearby: Ints
    squares: Floats


def order_points(hood: Neighbourhood, min_size: int, progress: Progress) -> Ordering:
    """The step from p to q costs max(core(p), d(p, q)), and OPTICS always takes the cheapest step to a new point.

    Few steps can be the cheapest. One that costs at least core(q) costs the same backwards, so a minimum spanning
    forest holds an equal one. Any other starts at one of q's nearest points.
    """
    size = len(hood)
    if size * min(min_size, size) > _MOST_NEIGHBOURS_HELD:
        raise InputError(
            f"{size:,} points with a MIN_SIZE of {min_size:,} are more than the {_MOST_NEIGHBOURS_HELD:,} neighbours "
            "that ST-OPTICS holds. Lower MIN_SIZE, or use ST-DBSCAN, which has no such limit."
        )
    tree = BoxTree(hood, part_of(progress, 0, 0.07))
    squares, nearby = tree.nearest(np.arange(size), min(min_size, size + 1), part_of(progress, 0.07, 0.2))
    core = squares.max(axis=1)
    target, slot = np.nonzero(np.isfinite(squares) & (core[nearby] <= core[:, None]) & np.isfinite(core[nearby]))
    source = nearby[target, slot]
    cost = np.maximum(core[source], squares[target, slot])
    both_core = np.isfinite(core[target])
    known = source[both_core], target[both_core], core[target[both_core]]
    one, other, length = spanning_links(tree, np.arange(size), core, known, progress=part_of(progress, 0.2, 0.9))
    source, target = np.concatenate([source, one, other]), np.concatenate([target, other, one])
    cost, starts = np.concatenate([cost, length, length]), np.argsort(np.isinf(core), kind="stable")
    order, reachability = _cheapest_first(source, target, cost, starts, part_of(progress, 0.9, 1))
    return Ordering(order, reachability, core, nearby, squares)


def _cheapest_first(source: Ints, target: Ints, cost: Floats, starts: Ints, progress: Progress) -> tuple[Ints, Floats]:
    by_source = np.argsort(source, kind="stable")
    first = np.searchsorted(source[by_source], np.arange(len(starts) + 1)).tolist()
    targets, costs = target[by_source].data, cost[by_source].data
    order: list[int] = []
    best, reachability = [np.inf] * len(starts), []
    for start in starts.tolist():
        waiting = [(np.inf, start)]
        while waiting:
            reach, point = heappop(waiting)
            if best[point] < 0:
                continue
            if len(order) % 50_000 == 0:
                progress(len(order) / len(starts))
            best[point] = -1
            order.append(point)
            reachability.append(reach)
            for step in range(first[point], first[point + 1]):
                other = targets[step]
                if costs[step] < best[other]:
                    best[other] = costs[step]
                    heappush(waiting, (costs[step], other))
    return np.array(order), unsort(np.array(reachability), np.array(order))
