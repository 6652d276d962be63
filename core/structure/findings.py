"""What the background says of each cluster: how many events it expected, how sure it is, and where it is heading."""

from dataclasses import replace

import numpy as np
from scipy.special import betainc

from ..clustering import Clustering
from ..numerics.extent import main_range
from ..numerics.runs import runs
from ..points import Points
from ..settings.events import SIGNIFICANCE
from ..types import NOISE, Floats, Ints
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
    members = _members(found.labels)
    table = {
        "expected": np.array([expected[own].sum() for own in members], float),
        "p_value": np.array([p_value[own].min() for own in members], float),
        "trend": np.array(_trends(events, members) if members else [], object),
    }
    return replace(found, scores=scores, table=table)


def trends_in_share(points: Points, labels: Ints) -> np.ndarray:
    """Each cluster's trend among all the points. Time is counted in points, which takes out what they all share."""
    if np.all(points.time == points.time[:1]):
        return np.full(labels.max(initial=NOISE) + 1, None)
    order = points.content_order()
    order = order[np.lexsort((np.random.default_rng(0).random(len(order)), points.time[order]))]
    now = len(order) - 1
    # A place may be quiet for a night or a weekend, so it has not ended unless it has no recent point.
    recent = (1 - _RECENT) * now
    members = _members(labels[order])
    return np.array([_trend(own * 1.0, np.ones(len(own)), now, recent, 1, now - recent) for own in members], object)


def _members(labels: Ints) -> list[Ints]:
    rows = np.argsort(labels, kind="stable")[np.count_nonzero(labels == NOISE) :]
    return [rows[span] for span in runs(labels[rows])]


def _trends(events: Points, members: list[Ints]) -> list[str | None]:
    if not np.ptp(events.time):
        return [None] * len(members)
    start, now = main_range(events.time)
    resolution, recent = resolution_of(events.time), now - _RECENT * (now - start)
    return [_trend(events.time[own], events.counts[own], now, recent, resolution, resolution) for own in members]


def _trend(time: Floats, count: Floats, now: float, recent: float, resolution: float, lull: float) -> str:
    """As of `now`. The times are in order, and each stands for a span of `resolution` around it.

    A silence no longer than a `lull` says nothing.
    """
    latest = time[-round(np.sqrt(len(time))) - 1 :]
    usual_wait = np.ptp(latest) / len(latest)
    # At its latest rate, so long a silence would be significant.
    if now - time[-1] > lull - np.log(SIGNIFICANCE) * usual_wait:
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
