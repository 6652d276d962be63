import math
from itertools import product

import numpy as np

from spacetime_clustering.core.evaluate.validity import silhouettes
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.settings.stays import SpectralSettings, StayPointSettings
from spacetime_clustering.core.simulate.city import simulate_city
from spacetime_clustering.core.spectral import hot_regions, medoid_regions, njw_regions
from spacetime_clustering.core.stays import peak_stays, stay_points
from spacetime_clustering.tests.benchmarks.page import table
from spacetime_clustering.tests.benchmarks.peers import hdbscan, hdbscan_grid
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.known_regions import AIRPORTS, densest_lost, in_own_region, stability
from spacetime_clustering.tests.support.scores import ari

METHODS = {
    "`hrmksc`": (hot_regions, False),
    "`hrmksc`, `PUBLISHED`": (hot_regions, True),
    "`njw`": (njw_regions, False),
    "`kmedoids`": (medoid_regions, False),
}


def labels_by(points, count=None):
    """Those of each of our methods."""
    return [
        method(points, SpectralSettings(cluster_count=count, published=published)).labels
        for method, published in METHODS.values()
    ]


def described(points, method):
    """The count of regions, the share in the largest, the share of the densest quarter that is noise, and stability."""
    labels = method(points)
    largest = np.bincount(labels[labels >= 0], minlength=1).max() / len(points)
    return [
        labels.max() + 1,
        f"{largest:.0%}",
        f"{densest_lost(points, labels):.0%}",
        stability(points, labels, method),
    ]


def real_regions():
    yield """Real visits have no truth. A useful result keeps the densest quarter of the points (by the distance to the
    20th neighbour) out of the noise, is not one giant region, and is stable: the mean ARI with runs on five random 80%
    samples is high. With no truth to tune by, HDBSCAN also gets the root of the number of points as its smallest
    cluster."""
    layers = {
        "Taxi pick-ups (NYC TLC) †": datasets.taxi_pick_ups(),
        "Crimes (Open Data DC) †": datasets.crime_places(),
        "Stays in GeoLife (Microsoft Research) †": Points.of(peak_stays(datasets.geolife()).middle),
    }
    methods = {
        "`hrmksc`": lambda points: hot_regions(points).labels,
        "HDBSCAN": hdbscan,
        "HDBSCAN, root": lambda points: hdbscan(points, min_cluster_size=math.isqrt(len(points))),
    }
    rows = [
        [name, tool, *described(points, method)] for name, points in layers.items() for tool, method in methods.items()
    ]
    yield table(["Data", "Tool", "Regions", "In the largest", "Densest lost", "Stability"], rows)

    pick_ups = datasets.taxi_pick_ups()
    labels = hot_regions(pick_ups).labels
    shares = (f"{in_own_region(pick_ups, labels, *at):.0%} at {name}" for name, at in AIRPORTS.items())
    yield f"Of the pick-ups within 1 km of an airport, `hrmksc` has {' and '.join(shares)} in a region of their own."


def layer_scores(points, truth):
    untuned = [ari(truth, labels) for labels in (*labels_by(points), hdbscan(points))]
    return [*untuned, max(ari(truth, labels) for labels in hdbscan_grid(points))]


def simulated_regions():
    yield "Mean ARI."
    cities = [simulate_city(regions=3 + seed % 8, rng=seed) for seed in range(1000, 1008)]
    sets = {
        "Six frozen cities †": datasets.simulated("cities").values(),
        "Simulator, eight cities †": [(Points.of(city.xy), city.labels) for city in cities],
    }
    rows = [[name, *np.mean([layer_scores(*layer) for layer in layers], axis=0)] for name, layers in sets.items()]
    yield table(["Data", *METHODS, "HDBSCAN", "HDBSCAN, tuned"], rows)

    plain, repeated = (np.mean([hot_regions(even(seed, mean)).count == 1 for seed in range(200)]) for mean in (1, 3))
    yield f"""Of 200 layers of 30 to 10,000 evenly random places, {plain:.1%} get one region. With each place repeated
    at random, three times on average, {repeated:.1%} do."""


def even(seed, repeats):
    rng = np.random.default_rng(seed)
    size = int(10 ** rng.uniform(1.5, 4))
    return Points.of(rng.random((size, 2)).repeat(rng.geometric(1 / repeats, size), axis=0))


def hrmksc_paper():
    stays = Points.of(stay_points(datasets.geolife(), StayPointSettings(distance=200, min_duration=1800)).middle)
    yield f"""The paper claims a higher silhouette than NJW on GeoLife. These are the silhouettes of the
    {len(stays)} stay points (200 m, 30 min) of 11 GeoLife users †, with `PUBLISHED`, and the paper's sigmas read as
    kilometres. The last row is the default, in which far-off trips are noise."""

    functions = {"hrmksc": hot_regions, "njw": njw_regions}

    def silhouette(method, **options):
        labels = method(stays, SpectralSettings(**options)).labels
        return silhouettes(stays.coords[labels >= 0], labels[labels >= 0]).mean

    options = {f"{km} km": {"sigma": 1000 * km, "published": True} for km in (10, 15, 20)} | {"Default": {}}
    cases = list(product((3, 4, 5), ("hrmksc", "njw")))
    rows = [
        [name, *(silhouette(functions[method], cluster_count=count, **each) for count, method in cases)]
        for name, each in options.items()
    ]
    yield table(["Sigma", *(f"`{method}`, {count}" for count, method in cases)], rows)
