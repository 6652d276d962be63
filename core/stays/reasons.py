"""Why a track has no stay."""

import numpy as np

from ..clustering import Clustering
from ..numerics.runs import spans_of
from ..points import Points
from ..types import NOISE, Ints
from .radius import OUTDOOR_STAY

MOVING = "it never keeps within DISTANCE for MIN_DURATION"


def why_no_stay(fixes: Points, stays: Clustering) -> dict[str, Ints]:
    """From a stay finder's result. For each reason that holds, the first fix of each track that it explains."""
    if not len(fixes):
        return {}
    order, limits = fixes.content_order(), stays.workings
    first, last = spans_of(fixes.group[order])
    span = fixes.time[order[last]] - fixes.time[order[first]]
    causes = {
        "it has only one fix": first == last,
        "all its fixes have one time. The clock may have stuck, or the time field may be the wrong one": span == 0,
        "it is briefer than MIN_DURATION": span < limits.min_duration,
        "its fixes are too sparse to show a short stay": limits.sampling.interval > OUTDOOR_STAY,
        MOVING: np.ones(len(first), bool),
    }
    is_empty = np.maximum.reduceat(stays.labels[order], first) == NOISE
    cause = np.argmax(list(causes.values()), axis=0)
    explained = {reason: order[first[is_empty & (cause == index)]] for index, reason in enumerate(causes)}
    return {reason: rows for reason, rows in explained.items() if len(rows)}
