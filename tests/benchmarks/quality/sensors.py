from dataclasses import replace

import numpy as np

from spacetime_clustering.core.adjacency import triangulated
from spacetime_clustering.core.fdca import similar_regions
from spacetime_clustering.core.numerics.graphs import sums_by
from spacetime_clustering.core.series.readings import Readings
from spacetime_clustering.core.series.smoothing import conditional_cdfs
from spacetime_clustering.core.settings.series import FdcaSettings, ModelSettings
from spacetime_clustering.core.simulate.sensors import simulate_sensors
from spacetime_clustering.core.spatimeclus import model_clusters
from spacetime_clustering.tests.benchmarks.page import table
from spacetime_clustering.tests.benchmarks.peers import redcap, ward
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari, share_explained

IN_THE_PAPER = {
    "distributions": 0.85,
    "raw series": 0.59,
    "averages over time": 0.69,
    "spline coefficients": 0.63,
    "principal components": 0.58,
}


def sensors():
    yield from paper_simulation()
    yield from grids()
    yield from real_networks()


def summary(truth, found):
    right_count = np.mean([labels.max() == 2 for labels in found])
    return f"{np.mean([ari(truth, labels) for labels in found]):.3f} ({right_count:.0%})"


def paper_simulation():
    (links, origin, truth), runs = datasets.san_francisco(), datasets.paper_simulation(range(100))
    readings = [datasets.pooled(origin, series) for series in runs]
    yield """The FDCA paper's simulation on its own network, over 100 seeds: our version of its Tables 2 and 3. Each
    cell has the mean ARI, and the share of runs with the true three regions. `PUBLISHED` has the paper's time
    bandwidth of 6 readings."""
    rows = []
    for kind, paper in IN_THE_PAPER.items():
        untuned = FdcaSettings(representation=kind)
        published = replace(untuned, time_bandwidth=6, published=True)
        ways = [untuned, published, replace(published, cluster_count=3)]
        found = ([similar_regions(each, links, given).labels for each in readings] for given in ways)
        rows.append([kind.capitalize(), *(summary(truth, labels) for labels in found), f"{paper}"])
    yield table(["Compared by", "Untuned", "`PUBLISHED`", "`PUBLISHED`, count given", "In the paper"], rows)

    yield """SpaTimeClus on the first 10 of those seeds, where the paper has 0.87 with the count given. A junction's
    mean of one to four roads is more or less restless by that number, which this model takes for a difference."""
    by = {"Roads": (truth[origin], list(map(Readings.of_series, runs[:10]))), "Junctions": (truth, readings[:10])}
    rows = [
        [
            name,
            *(
                summary(labels, [model_clusters(each, ModelSettings(cluster_count=count)).labels for each in series])
                for count in (None, 3)
            ),
        ]
        for name, (labels, series) in by.items()
    ]
    yield table(["Sites", "Untuned", "Count given"], rows)

    roads = datasets.pooled(origin, datasets.occupancy(180)[:, -80:])
    sizes = [
        np.bincount(
            similar_regions(roads, links, FdcaSettings(value_bandwidth=15, time_bandwidth=7.5, published=each)).labels
        ).tolist()
        for each in (True, False)
    ]
    yield f"""On San Francisco's last four hours at 180 s, with bandwidths of 15 and 7.5 readings, the paper finds
    nine clusters, three of them large. Our file may be another scenario. On it `PUBLISHED` finds regions of
    {", ".join(map(str, sizes[0]))} junctions, and the default {", ".join(map(str, sizes[1]))}."""


def grids():
    yield """Regions that share one mean, as mean ARI. Ward is scikit-learn's, constrained to neighbours, on the raw
    series and given the count."""
    sets = {"Three frozen grids": datasets.sensor_grids()}
    for sites, regions in ((64, 2), (400, 4), (2500, 7)):
        made = (simulate_sensors(same_mean=True, sites=sites, regions=regions, rng=seed) for seed in range(1000, 1010))
        sets[f"Simulator, {sites:,} sites in {regions} regions"] = [
            (grid.xy, grid.series, grid.labels) for grid in made
        ]
    rows = []
    for name, layers in sets.items():
        ours = np.mean(
            [
                ari(truth, similar_regions(Readings.of_series(series), triangulated(xy)).labels)
                for xy, series, truth in layers
            ]
        )
        theirs = np.mean([ari(truth, ward(series, triangulated(xy), len(set(truth)))) for xy, series, truth in layers])
        rows.append([name, ours, theirs])
    yield table(["Data", "`fdca`, untuned", "Ward"], rows)


def real_networks():
    yield """Real networks have no truth. These are the shares of the area between the sites' distribution functions
    and their mean that the regions explain, at a time bandwidth of 6 readings and a value bandwidth of 5 (Los-loop)
    or 10. The peers cluster the raw series, and pygeoda's REDCAP has the best of six variants."""
    junctions, origin, _ = datasets.san_francisco()
    means = sums_by(origin, datasets.occupancy(60), origin.max() + 1) / np.bincount(origin)[:, None]
    rows = []
    for name, (links, series), bandwidth in (
        ("Los-loop", datasets.los_loop(), 5),
        ("San Francisco", (junctions, means), 10),
    ):
        curves = conditional_cdfs(readings := Readings.of_series(series), links, bandwidth, 6).rows
        for count in (5, 10):
            ours = [
                similar_regions(
                    readings,
                    links,
                    FdcaSettings(value_bandwidth=bandwidth, time_bandwidth=6, cluster_count=count, published=each),
                ).labels
                for each in (False, True)
            ]
            shares = [float(share_explained(curves, labels)) for labels in (*ours, ward(series, links, count))]
            shares.append(max(float(share_explained(curves, labels)) for labels in redcap(series, links, count)))
            rows.append([f"{name}, {count} regions", *shares, f"{shares[0] / max(shares[2:]):.2f}"])
    yield table(["Data", "`fdca`", "`PUBLISHED`", "Ward", "REDCAP", "`fdca` over the best peer"], rows)
