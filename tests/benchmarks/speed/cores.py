"""The methods on arrays, and their peers on the same arrays."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from spacetime_clustering.core import dbscan as density
from spacetime_clustering.core.cfsfdp import density_peaks
from spacetime_clustering.core.evaluate.sweep import METHODS
from spacetime_clustering.core.families import FamilySettings, event_families
from spacetime_clustering.core.fdca import similar_regions
from spacetime_clustering.core.numerics.graphs import sums_by
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.series.readings import Readings
from spacetime_clustering.core.series.smoothing import conditional_cdfs
from spacetime_clustering.core.settings.events import CfsfdpSettings
from spacetime_clustering.core.settings.series import FdcaSettings
from spacetime_clustering.core.settings.stays import RegionSettings, SpectralSettings, StayPointSettings
from spacetime_clustering.core.spatimeclus import model_clusters
from spacetime_clustering.core.spectral import hot_regions, medoid_regions, njw_regions
from spacetime_clustering.tests.benchmarks import peers
from spacetime_clustering.tests.benchmarks.speed import workloads
from spacetime_clustering.tests.benchmarks.speed.workloads import DAY
from spacetime_clustering.tests.support import aftershocks, datasets

REGIONS = {"hrmksc": hot_regions, "njw": njw_regions, "kmedoids": medoid_regions}


def untuned(tool, kind, size):
    if kind == "sensors":
        grid = workloads.sensors(max(size // 100, 10), 100)
        method = partial(similar_regions, links=grid.links) if tool == "fdca" else model_clusters
        return lambda: method(Readings.of_series(grid.series))
    points = getattr(workloads, kind)(size)[0]
    return partial(METHODS[tool][0] if tool in METHODS else REGIONS[tool], points)


def dbscan(by, size, method="dbscan", widen=1):
    points = workloads.events(size)[0]
    if by == "us":
        return partial(getattr(density, method), points, density.Thresholds(300 * widen, DAY * widen, 10))
    ball = np.column_stack([points.coords / 300, points.time / DAY])
    if by == "dbscan":
        from dbscan import DBSCAN

        return partial(DBSCAN, ball, eps=1, min_samples=10)
    from sklearn.cluster import DBSCAN, OPTICS

    return partial((DBSCAN(1, min_samples=10, n_jobs=-1) if method == "dbscan" else OPTICS(min_samples=10)).fit, ball)


def families(catalogue, method):
    quakes = aftershocks.italy() if "italy" in catalogue else aftershocks.california()
    return partial(event_families, quakes, FamilySettings(method))


def _cut_into_tracks(size, count):
    return Points.of(workloads.tracks(size)[0].coords, 10.0 * np.arange(size), np.arange(size) * count // size)


def short_tracks(tool, count):
    return partial(METHODS[tool][0], _cut_into_tracks(1_000_000, count))


def stays(by, size, count):
    fixes = _cut_into_tracks(size, count)
    if by == "trackintel":
        return partial(peers.trackintel_stays, peers.position_fixes(fixes), 50, 3)
    return partial(METHODS[by][0], fixes, StayPointSettings(distance=50, min_duration=180))


def long_stay(tool):
    fixes = Points.of(np.random.default_rng(0).normal(0, 4, (43_200, 2)), np.arange(43_200))
    return partial(METHODS[tool][0], fixes)


def fdca(by, data, choosing=False):
    """`data` is a number of sites, or one of the two sets on the paper's network."""
    if isinstance(data, int):
        links, series = (grid := workloads.sensors(data)).links, grid.series
    else:
        links, origin, _ = datasets.san_francisco()
        roads = datasets.occupancy(60) if data == "real" else datasets.paper_simulation([0])[0]
        series = sums_by(origin, roads, 158) / np.bincount(origin)[:, None]
    if by == "us":
        return lambda: similar_regions(
            Readings.of_series(series),
            links,
            FdcaSettings() if choosing else FdcaSettings(value_bandwidth=5, time_bandwidth=6),
        )
    import sklearn.cluster  # noqa: F401

    return lambda: peers.ward(conditional_cdfs(Readings.of_series(series), links, 5, 6).rows, links, 4)


def spectral(by):
    points = workloads.city(10_000)[0]
    if by == "us":
        return partial(hot_regions, points, SpectralSettings(cluster_count=6, sigma=1000))
    from sklearn.cluster import SpectralClustering

    # Without the far-off trips, on which its solver stalls.
    in_town = points.coords[points.coords[:, 0] < 30_000]
    return partial(SpectralClustering(6, gamma=0.5 / 1000**2, random_state=0).fit, in_town)


def medoids(by):
    """The calls return their cost: the mean distance to the nearest medoid."""
    xy = workloads.simulate_city(size=10_000, scattered=0).xy
    if by == "us":
        return lambda: float(
            cdist(xy, xy[medoid_regions(Points.of(xy), RegionSettings(cluster_count=6)).roles["centre"]])
            .min(axis=1)
            .mean()
        )
    from kmedoids import fasterpam

    return lambda: fasterpam(cdist(xy, xy), 6, random_state=0).loss / len(xy)


def peaks(by):
    points = workloads.events(20_000)[0]
    if by == "us":
        return partial(density_peaks, points, CfsfdpSettings(distance=400, cluster_count=10))
    from pydpc import Cluster

    return lambda: Cluster(np.ascontiguousarray(points.coords), autoplot=False).assign(10, 2000)
