"""What a useful set of hot regions is like, where there is no truth. A method gives labels."""

import numpy as np
from scipy.spatial import KDTree

from spacetime_clustering.tests.support.datasets import on_globe
from spacetime_clustering.tests.support.scores import ari

AIRPORTS = {"LaGuardia": (-73.868, 40.772), "JFK": (-73.784, 40.645)}


def densest_lost(points, labels):
    reach = KDTree(points.coords).query(points.coords, [21])[0].ravel()
    return np.mean(labels[reach <= np.quantile(reach, 0.25)] < 0)


def stability(points, labels, method):
    rng = np.random.default_rng(0)
    samples = [np.sort(rng.choice(len(points), int(0.8 * len(points)), replace=False)) for _ in range(5)]
    return np.mean([ari(labels[sample], method(points[sample])) for sample in samples])


def in_own_region(points, labels, lon, lat):
    """The share of the visits within 1 km that are in regions with most of their visits within 3 km."""
    away = np.linalg.norm(points.coords - on_globe([lon], [lat]), axis=1)
    own = [label for label in range(labels.max() + 1) if np.median(away[labels == label]) < 3000]
    return np.isin(labels[away < 1000], own).mean()
