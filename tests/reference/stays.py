"""The three stay finders, to the letter, for one track in content order. Each gives its stays as (first, last)."""

from itertools import pairwise

import numpy as np


def distances(fixes):
    return np.sqrt(((fixes.coords[:, None] - fixes.coords) ** 2).sum(axis=2))


def stcfsfdp(fixes, distance, window, count):
    d, dt, size = distances(fixes), np.abs(fixes.time[:, None] - fixes.time), len(fixes)
    rho = ((d < distance) & (dt < window)).sum(axis=1)
    ranked = np.argsort(-rho, kind="stable")
    delta = np.zeros(size)
    for place in range(1, size):
        delta[ranked[place]] = dt[ranked[place], ranked[:place]].min()
    delta[ranked[0]] = delta.max()
    candidates = sorted(np.argsort(-rho * delta, kind="stable")[:count])
    centres = [candidates[0]] + [b for a, b in pairwise(candidates) if d[a, b] >= distance]
    firsts, lasts = [0], []
    for a, b in pairwise(centres):
        last, first = a, b
        while last + 1 < b and d[last + 1, a] <= d[last + 1, b]:
            last += 1
        while first - 1 > last and d[first - 1, b] <= d[first - 1, a]:
            first -= 1
        lasts.append(last)
        firsts.append(first)
    return list(zip(firsts, [*lasts, size - 1], strict=True)), rho, delta


def staypoints(fixes, distance, min_duration, max_gap):
    d, time, stays, first = distances(fixes), fixes.time, [], 0
    while first < len(time):
        last = first
        while last + 1 < len(time) and d[first, last + 1] <= distance and time[last + 1] - time[last] <= max_gap:
            last += 1
        if time[last] - time[first] >= min_duration:
            stays.append((first, last))
            first = last
        first += 1
    return stays


def stagnes(fixes, distance, min_duration, max_gap):
    d, time, segments = distances(fixes), fixes.time, [[row] for row in range(len(fixes))]
    while len(segments) > 1:
        means = [
            float(f"{d[np.ix_(a, b)].mean():.10g}") if time[b[0]] - time[a[-1]] <= max_gap else np.inf
            for a, b in pairwise(segments)
        ]
        if means[closest := int(np.argmin(means))] >= distance:
            break
        segments[closest] += segments.pop(closest + 1)
    return [(rows[0], rows[-1]) for rows in segments if time[rows[-1]] - time[rows[0]] >= min_duration]


def ways(fixes, labels, silence):
    """The trips and the gaps of a track with no jump and no repeated time, each as (first, last)."""
    trips, gaps = [], []
    for one, other in pairwise(range(len(fixes))):
        if labels[one] == labels[other] != -1:
            continue
        if fixes.time[other] - fixes.time[one] > silence:
            gaps.append((one, other))
        elif trips and trips[-1][1] == one and labels[one] == -1:
            trips[-1] = (trips[-1][0], other)
        else:
            trips.append((one, other))
    return trips, gaps


def place_totals(fixes, labels, stays):
    """The visits, time spent, visitors and seconds of night of these stays. Times are whole seconds."""
    times = [fixes.time[labels == stay] for stay in stays]
    hours = np.concatenate([np.arange(each.min(), each.max()) for each in times]) // 3600 % 24
    visitors = set(fixes.group[np.isin(labels, stays)])
    return len(stays), len(hours), len(visitors), np.sum((hours >= 22) | (hours < 6))


def quantile(values, weights, share):
    held = (value for value in sorted(values) if weights[values <= value].sum() >= share * weights.sum())
    return next(held, 0)
