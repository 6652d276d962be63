from itertools import product

import numpy as np
from sklearn.cluster import SpectralClustering

from spacetime_clustering.core.evaluate.validity import silhouettes
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.settings.stays import SpectralSettings, StayPointSettings
from spacetime_clustering.core.simulate.city import simulate_city
from spacetime_clustering.core.spectral import hot_regions, medoid_regions, njw_regions
from spacetime_clustering.core.stays import stay_points
from spacetime_clustering.tests.benchmarks.page import table
from spacetime_clustering.tests.benchmarks.peers import hdbscan
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari

METHODS = {
    "`hrmksc`": (hot_regions, False),
    "`hrmksc`, `PUBLISHED`": (hot_regions, True),
    "`njw`": (njw_regions, False),
    "`kmedoids`": (medoid_regions, False),
}


def regions():
    cities = [simulate_city(regions=3 + seed % 8, rng=seed) for seed in range(1000, 1016)]
    sets = {
        "Six frozen cities": list(datasets.simulated("cities").values()),
        "Simulator, 16 cities": [(Points.of(city.xy), city.labels) for city in cities],
    }
    yield "Untuned, as mean ARI."
    rows = []
    for name, layers in sets.items():
        ours = [
            np.mean(
                [ari(truth, method(points, SpectralSettings(published=published)).labels) for points, truth in layers]
            )
            for method, published in METHODS.values()
        ]
        rows.append([name, *ours, np.mean([ari(truth, hdbscan(points)) for points, truth in layers])])
    yield table(["Data", *METHODS, "HDBSCAN"], rows)

    yield """With only the count given, as ARI. scikit-learn's spectral clustering links each point to its 10
    nearest."""
    rows = []
    for name in ("jain", "spiral", "aggregation", "r15", "flame", "d31"):
        points, truth = datasets.shape(name)
        theirs = SpectralClustering(count := len(set(truth)), affinity="nearest_neighbors", random_state=0).fit_predict(
            points.coords
        )
        rows.append(
            [
                name,
                *(
                    ari(truth, method(points, SpectralSettings(cluster_count=count, published=published)).labels)
                    for method, published in METHODS.values()
                ),
                ari(truth, theirs),
            ]
        )
    yield table(["Data", *METHODS, "scikit-learn"], rows)

    stays = Points.of(stay_points(datasets.geolife(), StayPointSettings(distance=200, min_duration=1800)).middle)
    yield f"""The HRM-KSC paper claims a higher silhouette than NJW on GeoLife. These are the silhouettes of the
    {len(stays)} stay points (200 m, 30 min) of 11 GeoLife users, with `PUBLISHED`, and the paper's sigmas read as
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
