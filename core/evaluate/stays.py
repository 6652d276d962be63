"""Found stays against true ones, over the same fixes."""

from dataclasses import dataclass

import numpy as np

from ..numerics.neighbours import squares
from ..numerics.runs import mean_places, span_labels, spans_of, unsort
from ..points import Points
from ..settings.stays import MatchSettings, Settings
from ..stays.blanks import prepare
from ..types import NOISE, Floats, Ints


@dataclass(frozen=True)
class ListedStays:
    """Each stay's first and last fix, its match among the other stays or -1, and their overlap over their union."""

    first: Ints
    last: Ints
    match: Ints
    overlap: Floats


@dataclass(frozen=True)
class StayScores:
    """A score that is undefined is NaN. `accuracy` and `correlation` (Matthews) judge stay against travel by fix."""

    found: ListedStays
    true: ListedStays
    correct: int
    precision: float
    recall: float
    f1: float
    accuracy: float
    correlation: float


def score_stays(fixes: Points, found: Ints, true: Ints, given: MatchSettings = MatchSettings()) -> StayScores:
    """Match stays one to one, the best overlaps first. A stay is a run of one label, and travel is -1.

    A match overlaps by more than `min_overlap` of the two stays' union, and their means are within `distance`.
    """
    order = fixes.content_order(true, found)
    fixes, sides = fixes[order], [found[order], true[order]]
    spans = [_stays(fixes, labels, given.min_duration or 0) for labels in sides]
    stay_of = np.array([span_labels(*each, len(fixes)) for each in spans])
    pairs = stay_of[:, spans_of(*stay_of)[0]]
    pairs = pairs[:, np.all(pairs != NOISE, axis=0)]
    start, end = (
        np.array([fixes.time[each[at][pair]] for each, pair in zip(spans, pairs, strict=True)]) for at in (0, 1)
    )
    union = end.max(axis=0) - start.min(axis=0)
    overlap = np.divide(end.min(axis=0) - start.max(axis=0), union, out=np.ones(len(union)), where=union > 0)
    one, other = (mean_places(fixes.coords.T, *each)[:, pair] for each, pair in zip(spans, pairs, strict=True))
    fits = np.flatnonzero((overlap > given.min_overlap) & (squares(one - other) <= (given.distance or np.inf) ** 2))
    ours, theirs = (
        ListedStays(order[first], order[last], np.full(len(first), -1), np.zeros(len(first))) for first, last in spans
    )
    for pair in fits[np.argsort(-overlap[fits], kind="stable")]:
        mine, yours = pairs[:, pair]
        if ours.match[mine] < 0 and theirs.match[yours] < 0:
            ours.match[mine], theirs.match[yours] = yours, mine
            ours.overlap[mine] = theirs.overlap[yours] = overlap[pair]
    correct, counts = int(np.count_nonzero(ours.match >= 0)), (len(ours.match), len(theirs.match))
    neither, missed, invented, both = np.bincount(2 * (found != NOISE) + (true != NOISE), minlength=4).astype(float)
    spread = np.sqrt((both + invented) * (both + missed) * (neither + invented) * (neither + missed))
    return StayScores(
        ours,
        theirs,
        correct,
        precision=_ratio(correct, counts[0]),
        recall=_ratio(correct, counts[1]),
        f1=_ratio(2 * correct, sum(counts)),
        accuracy=_ratio(both + neither, len(fixes)),
        correlation=_ratio(both * neither - invented * missed, spread),
    )


def _stays(fixes: Points, labels: Ints, min_duration: float) -> tuple[Ints, Ints]:
    first, last = spans_of(fixes.group, labels)
    counts = (labels[first] != NOISE) & (fixes.time[last] - fixes.time[first] >= min_duration)
    return first[counts], last[counts]


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan


def rests(fixes: Points) -> Ints:
    """Label the stretches in which a track gets no farther than a stay's radius in the time of the shortest stay.

    They stand in for the truth where there is none, since no stay finder works by this rule.
    """
    order = fixes.content_order()
    ready = prepare(fixes[order], Settings())
    tracks = ready.tracks.without_spikes()
    distance, min_duration = ready.limits.distance[tracks.track], ready.limits.min_duration[tracks.track]
    later = np.minimum(np.searchsorted(tracks.clock, tracks.clock + min_duration), len(tracks) - 1)
    rows = np.arange(len(tracks))
    is_still = (tracks.apart(rows, later) <= distance) & (tracks.leg[later] == tracks.leg)
    rests_until = np.maximum.accumulate(np.where(is_still, later, -1))
    is_new = np.append(-1, rests_until[:-1]) < rows
    labels = np.where(rests_until >= rows, np.cumsum(is_new), NOISE)
    # A fix that was set aside goes with the one before it.
    return unsort(labels[np.maximum(np.searchsorted(ready.kept, np.arange(len(fixes)), side="right") - 1, 0)], order)


def diary_labels(fixes: Points, track: Ints, start: Floats, end: Floats) -> Ints:
    """The diary entry whose period holds each fix, or -1. Of entries that overlap, the later one holds it."""
    order = fixes.content_order()
    # Complex numbers sort by their real part first.
    keys, labels = (fixes.group + 1j * fixes.time)[order], np.full(len(fixes), NOISE)
    for entry in np.argsort(start, kind="stable"):
        if start[entry] <= end[entry]:
            low, high = track[entry] + 1j * start[entry], track[entry] + 1j * end[entry]
            labels[order[keys.searchsorted(low) : keys.searchsorted(high, side="right")]] = entry
    return labels
