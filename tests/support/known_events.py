"""What is known of the public layers of events, as shares. Each function takes a method."""

import numpy as np
from scipy.spatial import KDTree

from spacetime_clustering.core.numerics.graphs import components
from spacetime_clustering.core.points import Points
from spacetime_clustering.tests.support import catalogues
from spacetime_clustering.tests.support.catalogues import DAY


def false_alarms(method, layers):
    return np.mean([method(layer).count > 0 for layer in layers])


def fire_shares(method, name):
    """Of the clustered detections, those in clusters under 50 km in radius. Of the 20 largest short fires, the same."""
    detections = catalogues.fires(name)
    labels = method(detections).labels
    is_local = np.zeros(len(labels), bool)
    for own in np.arange(labels.max() + 1)[:, None] == labels:
        places = detections.coords[own]
        is_local[own] = np.linalg.norm(places - places.mean(axis=0), axis=1).max() < 50_000
    one, other = KDTree(detections.coords).query_pairs(1500, output_type="ndarray").T
    is_link = np.abs(detections.time[one] - detections.time[other]) <= 2 * DAY
    fire = components(len(labels), one[is_link], other[is_link])
    by_size = np.argsort(-np.bincount(fire), kind="stable")[:200]
    short = [each for each in by_size if np.ptp(detections.time[fire == each]) < 4 * DAY][:20]
    return is_local.sum() / max(np.count_nonzero(labels >= 0), 1), is_local[np.isin(fire, short)].mean()


def oklahoma_shocks(method):
    """How many clusters hold Prague, Fairview and Pawnee, and the share of the layer in the largest of all."""
    quakes, magnitude = catalogues.oklahoma()
    labels = method(quakes).labels
    days = _days("2011-11-06", "2016-02-13", "2016-09-03")
    shocks = [np.argmax(magnitude * (quakes.time // DAY == day)) for day in days]
    return len(set(labels[shocks]) - {-1}), np.bincount(labels + 1)[1:].max(initial=0) / len(labels)


def _days(*dates):
    return np.array(dates, "datetime64[D]").astype(int)


def held_and_purity(labels, is_known):
    """For the cluster with the most of the known events: their share that it holds, and its share that they make."""
    own = labels == np.bincount(labels[is_known & (labels >= 0)], minlength=1).argmax()
    return own[is_known].mean(), np.count_nonzero(own & is_known) / max(own.sum(), 1)


def storm_shares(method):
    calls = catalogues.calls("trees")
    return held_and_purity(method(calls).labels, np.isin(calls.time // DAY, _days("2015-08-04", "2015-08-05")))


def rodents_clustered(method):
    return np.mean(method(catalogues.calls("rodents")).labels >= 0)


def outbreaks_found(method, trials):
    """Twenty cases are added to the crimes, within some 150 m and 2 days."""
    crimes, found = catalogues.crimes(), []
    for rng in map(np.random.default_rng, range(trials)):
        places = crimes.coords[rng.integers(len(crimes))] + rng.normal(0, 150, (20, 2))
        times = rng.uniform(crimes.time.min(), crimes.time.max() - 2 * DAY) + rng.random(20) * 2 * DAY
        labels = method(Points.of(np.vstack([crimes.coords, places]), np.append(crimes.time, times))).labels
        held, purity = held_and_purity(labels, np.arange(len(labels)) >= len(crimes))
        found.append(held >= 1 / 2 and purity >= 1 / 3)
    return np.mean(found)


def wenchuan_held(method):
    """The share of the first two days in the main shock's cluster."""
    quakes = catalogues.sequence("20080512062804")
    return held_and_purity(method(quakes).labels, quakes.time <= quakes.time.min() + 2 * DAY)[0]
