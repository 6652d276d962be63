"""Layers with no cluster: patchy places, and times that follow a rhythm but have nothing to do with the places."""

import numpy as np

from spacetime_clustering.core.points import Points

DAY = 86_400

# Each is a rate, given the days since the start, the share of the record that has passed, and a number from 0 to 1.
RHYTHMS = {
    "none": lambda day, passed, luck: np.ones(len(day)),
    "a season": lambda day, passed, luck: 0.05 + np.exp(-0.5 * ((passed - 0.2 - 0.6 * luck) / 0.12) ** 2),
    "office hours": lambda day, passed, luck: 0.05 * luck + ((day % 7 < 5) & (abs(day % 1 * 24 - 13) < 4)),
    "weekends": lambda day, passed, luck: 0.02 + 0.3 * luck + (day % 7 >= 5),
    "growth": lambda day, passed, luck: 100 ** (passed * (0.3 + 0.7 * luck)),
}


def rhythmic(name, seed):
    rng = np.random.default_rng(seed)
    size, days = int(10 ** rng.uniform(2.3, 3.7)), rng.choice([30, 90, 365, 1000])
    instants = rng.random(200_000) * days
    rate = RHYTHMS[name](instants, instants / days, rng.random())
    return Points.of(patchy_places(size, rng), DAY * rng.choice(instants, size, replace=False, p=rate / rate.sum()))


def patchy_places(size, rng):
    """Districts of very different width and weight, over a thin even scatter."""
    districts = rng.integers(3, 15)
    middles, widths = rng.random((districts, 2)) * 20_000, 10 ** rng.uniform(2, 3.3, districts)
    own = rng.choice(districts, size, p=rng.dirichlet(np.ones(districts)))
    places = middles[own] + widths[own, None] * rng.normal(size=(size, 2))
    return np.where(rng.random((size, 1)) < 0.2, rng.random((size, 2)) * 20_000, places)


def dealt_afresh(points, seed):
    return Points.of(points.coords, np.random.default_rng(seed).permutation(points.time))


def daily_counts(seed, *, outbreak=True):
    """A count for each site and day, and the rows of an outbreak at a few neighbouring sites."""
    rng = np.random.default_rng(seed)
    sites, days = int(10 ** rng.uniform(1, 2)), rng.choice([40, 60, 120, 365])
    places = rng.random((sites, 2)) * 20_000
    site, day = np.divmod(np.arange(sites * days), days)
    usual = (
        10 ** rng.uniform(0, 1.5) * rng.lognormal(0, 0.5, sites)[site] * np.where(day % 7 < 5, 1, rng.uniform(0.3, 1))
    )
    struck = np.argsort(np.linalg.norm(places - places[0], axis=1))[: rng.integers(1, 4)]
    length = rng.integers(5, 15)
    start = rng.integers(days - length + 1)
    is_outbreak = np.isin(site, struck) & (day >= start) & (day < start + length) & outbreak
    rate = usual * np.where(is_outbreak, 10 ** rng.uniform(0.6, 1.3), 1) * rng.gamma(10, 0.1, len(site))
    return Points.of(places[site], day * DAY, count=rng.poisson(rate)), is_outbreak


def long_cluster(seed):
    """One cluster that holds most of the layer and lasts up to two fifths of the record, and its rows."""
    rng = np.random.default_rng(seed)
    size = int(10 ** rng.uniform(2.5, 3.5))
    is_member = rng.random(size) < rng.uniform(0.5, 0.9)
    length = rng.uniform(0.1, 0.4)
    own = rng.uniform(0.2, 0.8, 2) + rng.normal(0, rng.uniform(0.02, 0.08), (size, 2))
    time = np.where(is_member, rng.uniform(0, 1 - length) + length * rng.random(size), rng.random(size))
    return Points.of(20_000 * np.where(is_member[:, None], own, rng.random((size, 2))), 365 * DAY * time), is_member
