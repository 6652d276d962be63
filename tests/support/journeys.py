"""Tracks of known journeys, and the measures that real tracks are held to."""

import numpy as np

from spacetime_clustering.core.points import Points
from spacetime_clustering.core.simulate.tracks import simulate_tracks

HOUR = 3600


def journey(east_at_minute, every=30, silent=(0, 0)):
    """A track along a road, with a fix every so many seconds but for the minutes in which it is silent."""
    minutes, east = zip(*east_at_minute.items(), strict=True)
    time = np.arange(0, 60.0 * minutes[-1] + 1, every)
    time = time[(time <= 60 * silent[0]) | (time >= 60 * silent[1])]
    xy = np.column_stack([np.interp(time / 60, minutes, east), 0 * time])
    return Points.of(np.random.default_rng(0).normal(xy, 5), time)


def commute(every=30):
    return journey({0: 0, 60: 0, 80: 5000, 300: 5000, 320: 0, 360: 0}, every)


def boat_in_port():
    """It is off for ten hours, and comes back on 250 m away."""
    return journey({0: 12_000, 60: 0, 80: 0, 680: 250, 700: 250, 760: 12_000}, silent=(80, 680))


def ship_at_anchor():
    """It swings with the tide for a day, on 150 m of chain."""
    fixes = journey({0: -30_000, 100: 0, 1540: 0, 1640: 30_000}, every=180)
    angle = 1.5 * np.sin(np.clip(fixes.time, 6000, 92_400) / 7100)
    return Points.of(fixes.coords + 150 * np.column_stack([np.cos(angle), np.sin(angle)]), fixes.time)


def thinned(seed):
    """Simulated outdoor tracks and their stays, with nine fixes in ten dropped at random."""
    made = simulate_tracks(indoor=False, size=30_000, rng=seed)
    kept = np.random.default_rng(seed).random(len(made.time)) < 0.1
    return Points.of(made.xy, made.time, made.track)[kept], made.labels[kept]


def nest_errors(fixes, labels, place, middle, nests):
    """For each bird, the distance from its nest to the nearest of its three places with the most visits."""
    errors = []
    for bird, nest in enumerate(nests):
        stays = np.setdiff1d(labels[fixes.group == bird], -1)
        places, visits = np.unique(place[stays], return_counts=True)
        most_visited = places[np.argsort(-visits, kind="stable")[:3]]
        errors.append(np.linalg.norm(middle[most_visited] - nest, axis=1).min(initial=np.inf))
    return errors


def silent_share(time, trip):
    """The share of the trips' time that is silences of over 30 minutes."""
    waits = np.diff(time)[np.diff(trip) == 0]
    return waits[waits > HOUR / 2].sum() / waits.sum()
