from dataclasses import replace
from itertools import product

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from spacetime_clustering.core.adjacency import triangulated
from spacetime_clustering.core.fdca import similar_regions
from spacetime_clustering.core.numerics.graphs import sums_by
from spacetime_clustering.core.series.readings import Readings
from spacetime_clustering.core.series.smoothing import conditional_cdfs
from spacetime_clustering.core.settings.series import FdcaSettings, ModelSettings
from spacetime_clustering.core.simulate.sensors import simulate_sensors
from spacetime_clustering.core.spatimeclus import model_clusters
from spacetime_clustering.tests.benchmarks.page import table
from spacetime_clustering.tests.benchmarks.peers import azp, redcap_grid, ward
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari, share_explained

IN_THE_PAPER = {
    "distributions": 0.85,
    "raw series": 0.59,
    "averages over time": 0.69,
    "spline coefficients": 0.63,
    "principal components": 0.58,
}


def summary(truth, found):
    right_count = np.mean([labels.max() == 2 for labels in found])
    return f"{np.mean([ari(truth, labels) for labels in found]):.3f} ({right_count:.0%})"


def fdca_paper():
    (links, origin, truth), runs = datasets.san_francisco(), datasets.paper_simulation(range(20))
    readings = [datasets.pooled(origin, series) for series in runs]
    yield """The paper's simulation on its own network †, over 20 seeds: our version of its Tables 2 and 3. Each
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

    yield """SpaTimeClus on the first three of those seeds, where the paper has 0.87 with the count given. A junction's
    mean of one to four roads is more or less restless by that number, which this model takes for a difference."""
    by = {"Roads": (truth[origin], list(map(Readings.of_series, runs[:3]))), "Junctions": (truth, readings[:3])}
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
    yield f"""On San Francisco's last four hours at 180 s †, with bandwidths of 15 and 7.5 readings, the paper finds
    nine clusters, three of them large. Our file may be another scenario. On it `PUBLISHED` finds regions of
    {", ".join(map(str, sizes[0]))} junctions, and the default {", ".join(map(str, sizes[1]))}."""


def distributions(found, links):
    """The distribution functions that a run of `fdca` compared."""
    used = found.settings
    return conditional_cdfs(found.workings.readings, links, used.value_bandwidth, used.time_bandwidth).rows


def network_scores(links, series, truth):
    found, count = similar_regions(Readings.of_series(series), links), len(set(truth))
    theirs = [ward(rows, links, count) for rows in (distributions(found, links), series)]
    return [ari(truth, labels) for labels in (found.labels, *theirs)]


def junction_means(origin, roads):
    return sums_by(origin, roads, origin.max() + 1) / np.bincount(origin)[:, None]


def simulated_sensors():
    yield """Mean ARI. Ward is scikit-learn's, constrained to neighbours, and is given the true count, which `fdca` has
    to find. The grids' regions share one mean. What parts them is the comparison of distribution functions, not
    the way that `fdca` merges."""
    sets = {"Three frozen grids †": [(triangulated(xy), *rest) for xy, *rest in datasets.sensor_grids()]}
    for sites, regions in ((64, 2), (400, 4), (2500, 7)):
        made = (simulate_sensors(same_mean=True, sites=sites, regions=regions, rng=seed) for seed in range(1000, 1003))
        name = f"Simulator, three grids of {sites:,} sites in {regions} regions †"
        sets[name] = [(grid.links, grid.series, grid.labels) for grid in made]
    rows = [[name, *np.mean([network_scores(*each) for each in networks], axis=0)] for name, networks in sets.items()]
    yield table(["Data", "`fdca`", "Ward, on the same distribution functions", "Ward, on the raw series"], rows)


def shares_explained(links, series, count):
    readings = Readings.of_series(series)
    found = similar_regions(readings, links, FdcaSettings(cluster_count=count))
    bandwidths = {name: getattr(found.settings, name) for name in ("value_bandwidth", "time_bandwidth")}
    published = similar_regions(readings, links, FdcaSettings(cluster_count=count, published=True, **bandwidths))
    curves = distributions(found, links)
    # Turned onto their principal axes, the rows keep their distances, and pygeoda gets far fewer columns.
    inputs = [PCA(svd_solver="full").fit_transform(rows.astype(float)) for rows in (curves, series, scale(series))]
    tried = [
        [found.labels],
        [published.labels],
        [ward(rows, links, count) for rows in inputs],
        [labels for rows in inputs for labels in redcap_grid(rows, links, count)],
        [azp(rows, links, count) for rows in inputs],
    ]
    return [max(float(share_explained(curves, labels)) for labels in each) for each in tried]


def real_sensors():
    yield """Real networks have no truth. These are the shares of the area between the sites' distribution functions and
    their mean that the regions explain. That is what `fdca` aims at, while the peers minimise squares, so the measure
    leans our way. All are given the count, and `fdca` chooses the bandwidths. Each peer has its best of the same
    distribution functions, the raw series and the standardised ones: scikit-learn's Ward constrained to neighbours, and
    pygeoda's REDCAP (four linkages) and AZP (50 starts)."""
    junctions, origin, _ = datasets.san_francisco()
    networks = {
        "Influenza in German districts (Robert Koch Institute)": datasets.influenza(),
        "Canadian temperatures (Ramsay and Silverman)": datasets.canada(),
        "Los-loop's freeway speeds †": datasets.los_loop(),
        "San Francisco, by a traffic simulator †": (junctions, junction_means(origin, datasets.occupancy(60))),
    }
    rows = []
    for (name, network), count in product(networks.items(), (5, 10)):
        ours, published, *theirs = shares_explained(*network, count)
        rows.append([name, count, ours, published, *theirs, f"{ours / max(theirs):.2f}"])
    yield table(
        ["Data", "Regions", "`fdca`", "`PUBLISHED`", "Ward", "REDCAP", "AZP", "`fdca` over the best peer"], rows
    )
