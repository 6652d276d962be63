"""Aftershocks and repeats, by comparing every pair. Events are in order of time."""

from itertools import combinations, pairwise, permutations

import numpy as np
from scipy.spatial.distance import cdist

DAY = 86_400
YEAR = 365.25 * DAY


def etas(coords, time, strength, power, blur=0):
    """A row for each event, and a column for each possible parent."""
    eta = (time[:, None] - time) * np.hypot(cdist(coords, coords), blur) ** power / strength
    return np.where(np.tri(len(time), k=-1, dtype=bool), eta, np.inf)


def nearest_neighbour_parents(coords, time, magnitude, log_eta):
    eta = etas(coords / 1000, time / YEAR, 10**magnitude, 1.6)
    return np.where(eta.min(axis=1) < 10**log_eta, eta.argmin(axis=1), -1)


def window_parents(coords, time, magnitude):
    parent, is_placed = np.full(len(time), -1), np.zeros(len(time), bool)
    for shock in sorted(range(len(time)), key=lambda row: -magnitude[row]):
        if is_placed[shock]:
            continue
        is_placed[shock], m = True, magnitude[shock]
        km, days = 10 ** (0.1238 * m + 0.983), 10 ** (0.5409 * m - 0.547 if m < 6.5 else 0.032 * m + 2.7389)
        for other in range(shock + 1, len(time)):
            is_near = np.linalg.norm(coords[other] - coords[shock]) <= 1000 * km
            if not is_placed[other] and is_near and time[other] - time[shock] <= days * DAY:
                is_placed[other], parent[other] = True, shock
    return parent


def triggering(coords, time, magnitude, law, record, children):
    """The rate that each earlier event adds at each of the children."""
    delay, excess = time[children, None] - time, magnitude - law.completeness
    c, p, q = law.omori_c, law.omori_p, law.falloff
    in_time = (1 + abs(delay) / c) ** -p * (p - 1) / c / (1 - (1 + record / c) ** (1 - p))
    area = law.spread**2 * np.exp(law.gamma * excess)
    in_space = (q - 1) / (np.pi * area) * (1 + cdist(coords[children], coords, "sqeuclidean") / area) ** -q
    return law.productivity * np.exp(law.alpha * excess) * in_time * in_space * (delay > 0)


def knox_counts(coords, time, distances, delays):
    """The first distance is 0, for the same place."""
    one, other = np.transpose(list(combinations(range(len(time)), 2)))
    apart, delay = np.linalg.norm(coords[one] - coords[other], axis=1), abs(time[one] - time[other])
    in_space = [(apart > low) & (apart <= high) for low, high in pairwise([-1, *distances])]
    in_time = [(delay > low) & (delay <= high) for low, high in pairwise([-1, *delays])]
    return np.array(in_space, int) @ np.array(in_time, int).T


def knox_counts_in_every_order(coords, time, distances, delays):
    return np.array([knox_counts(coords, np.array(order), distances, delays) for order in permutations(time)])
