"""What the background says of each cluster: how many events it expected, how sure it is, and where it is heading."""

from dataclasses import replace

import numpy as np
from scipy.special import betainc

from ..clustering import Clustering
from ..numerics.extent import main_range
from ..numerics.runs import runs
from ..points import Points
from ..settings.events import SIGNIFICANCE
from ..types import NOISE, Floats
from .cloud import resolution_of

# The scores of each event that a method hands on from its bursts.
FINDINGS = ("confidence", "expected", "p_value")
# A cluster is new if it began within this last share of the record.
_RECENT = 0.1


def with_findings(found: Clustering, events: Points) -> Clustering:
    """Sum the events' findings into the clusters' table. Only a member's confidence stays a score."""
    scores = dict(found.scores)
    expected, p_value = scores.pop("expected"), scores.pop("p_value")
    scores["confidence"] = np.where(found.labels == NOISE, np.nan, scores["confidence"])
    rows = np.argsort(found.labels, kind="stable")[np.count_nonzero(found.labels == NOISE) :]
    members = [rows[span] for span in runs(found.labels[rows])]
    table = {
        "expected": np.array([expected[own].sum() for own in members], float),
        "p_value": np.array([p_value[own].min() for own in members], float),
        "trend": np.array(_trends(events, members) if members else [], object),
    }
    return replace(found, scores=scores, table=table)


def _trends(events: Points, members: list[np.ndarray]) -> list[str | None]:
    if not np.ptp(events.time):
        return [None] * len(members)
    start, now = main_range(events.time)
    resolution, recent = resolution_of(events.time), now - _RECENT * (now - start)
    return [_trend(events.time[own], events.counts[own], now, recent, resolution) for own in members]


def _trend(time: Floats, count: Floats, now: float, recent: float, resolution: float) -> str:
    """As of `now`. The times are in order, and each stands for a span of `resolution` around it."""
    latest = time[-round(np.sqrt(len(time))) - 1 :]
    usual_wait = np.ptp(latest) / len(latest)
    # At its latest rate, so long a silence would be significant.
    if now - time[-1] > resolution - np.log(SIGNIFICANCE) * usual_wait:
        return "ended"
    if time[0] >= recent:
        return "new"
    # A steady cluster has a third of its events in the last third of its life.
    last_third = now + resolution / 2 - (now - time[0] + resolution) / 3
    is_late = np.clip((time + resolution / 2 - last_third) / resolution, 0, 1)
    weight = count / np.median(count)
    late, early = weight @ is_late, weight @ (1 - is_late)
    if betainc(max(late, 1e-9), early + 1, 1 / 3) < SIGNIFICANCE / 2:
        return "growing"
    return "fading" if betainc(max(early, 1e-9), late + 1, 2 / 3) < SIGNIFICANCE / 2 else "steady"
