from dataclasses import replace
from itertools import product

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from spacetime_clustering.core.adjacency import of_cells, triangulated
from spacetime_clustering.core.fdca import similar_regions
from spacetime_clustering.core.fdca.moving import moving_regions
from spacetime_clustering.core.fdca.representations import represent
from spacetime_clustering.core.numerics.graphs import NO_LINKS, sums_by
from spacetime_clustering.core.series.readings import Readings
from spacetime_clustering.core.series.smoothing import conditional_cdfs
from spacetime_clustering.core.settings.series import FdcaSettings, ModelSettings, MovingSettings
from spacetime_clustering.core.simulate.sensors import simulate_moving_patch, simulate_sensors
from spacetime_clustering.core.spatimeclus import model_clusters
from spacetime_clustering.core.types import silent
from spacetime_clustering.tests.benchmarks.page import table
from spacetime_clustering.tests.benchmarks.peers import azp, redcap_grid, ward
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.known_series import GROUPS, no_regions, separated_groups
from spacetime_clustering.tests.support.scores import ari, moving_scores, share_explained

LARGE = 500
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

    yield """SpaTimeClus on the first three of those seeds, where the paper has 0.87 with the count given."""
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
    return conditional_cdfs(found.workings.variables.first, links, used.value_bandwidth, used.time_bandwidth).rows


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


def on_main_axes(rows):
    """They keep their distances, to a thousandth on large maps, and pygeoda gets far fewer columns."""
    return PCA(0.999 if len(rows) > LARGE else None, svd_solver="full").fit_transform(rows.astype(float))


def shares_explained(links, series, count):
    readings = Readings.of_series(series)
    found = similar_regions(readings, links, FdcaSettings(cluster_count=count))
    bandwidths = {name: getattr(found.settings, name) for name in ("value_bandwidth", "time_bandwidth")}
    published = similar_regions(readings, links, FdcaSettings(cluster_count=count, published=True, **bandwidths))
    curves = distributions(found, links)
    inputs = [on_main_axes(rows) for rows in (curves, series, scale(series))]
    is_large = len(series) > LARGE
    tried = [
        [found.labels],
        [published.labels],
        [ward(rows, links, count) for rows in inputs],
        [labels for rows in inputs[: 1 if is_large else 3] for labels in redcap_grid(rows, links, count)],
        [] if is_large else [azp(rows, links, count) for rows in inputs],
        [ward(series, links, count)],
    ]
    return [max((float(share_explained(curves, labels)) for labels in each), default=0) for each in tried]


def real_sensors():
    yield """Real networks have no truth. These are the shares of the area between the sites' distribution functions and
    their mean that the regions explain. That is what `fdca` aims at, while the peers minimise squares, so the measure
    leans our way. All are given the count, and `fdca` chooses the bandwidths. Each peer has its best of the same
    distribution functions, the raw series and the standardised ones: scikit-learn's Ward constrained to neighbours, and
    pygeoda's REDCAP (four linkages) and AZP (50 starts). All have the same links, with islands joined. Above 500
    sites AZP is left out, and REDCAP has the distribution functions alone, to save time."""
    junctions, origin, _ = datasets.san_francisco()
    large = {"COVID-19 in US counties (Johns Hopkins University) †": datasets.counties()}
    large["Melbourne's roads, by a traffic simulator †"] = datasets.melbourne()
    networks = {
        "Influenza in German districts (Robert Koch Institute) †": datasets.influenza(),
        "Canadian temperatures (Ramsay and Silverman) †": datasets.canada(),
        "Los-loop's freeway speeds †": datasets.los_loop(),
        "San Francisco, by a traffic simulator †": (junctions, junction_means(origin, datasets.occupancy(60))),
    }
    rows = []
    for (name, network), count in [*product(large.items(), [8]), *product(networks.items(), (5, 10))]:
        ours, published, *theirs, raw = shares_explained(*network, count)
        ratios = (f"{ours / each:.2f}" for each in (max(theirs), raw))
        rows.append([name, count, ours, published, *(each or "" for each in theirs), *ratios])
    peers = ["Ward", "REDCAP", "AZP", "`fdca` over the best peer", "Over Ward on the raw series"]
    yield table(["Data", "Regions", "`fdca`", "`PUBLISHED`", *peers], rows)

    variables, zones = datasets.canadian_climate()
    groups = similar_regions(variables, None, FdcaSettings(cluster_count=4, connected=False))
    curves = represent(groups.workings.variables, NO_LINKS, groups.settings, silent)
    ours, theirs = (share_explained(curves, labels) for labels in (groups.labels, zones.factorize()[0]))
    yield f"""On Canada's temperature and rain, with `CONNECTED` off, four groups have an ARI of
    {ari(zones, groups.labels):.2f} against Ramsay and Silverman's four zones. The groups explain {ours:.2f} of the
    differences, and the zones {theirs:.2f}."""


def series_of_known_groups():
    yield """The share of 50 layers with no regions in which `fdca` finds one region. Random levels have three times
    the standard deviation of the noise."""
    rows = []
    for side, times in ((5, 12), (20, 12), (5, 2000), (12, 2000)):
        links = of_cells(np.ones((side, side), bool))
        made = (
            (no_regions(side**2, times, levels=levels, seed=seed) for seed in range(1000, 1050)) for levels in (0, 3)
        )
        shares = (
            np.mean([similar_regions(Readings.of_series(each), links).count == 1 for each in runs]) for runs in made
        )
        rows.append([side**2, times, *(f"{share:.0%}" for share in shares)])
    yield table(["Sites", "Readings", "One level", "Random levels"], rows)

    yield "SpaTimeClus, untuned, on three groups of 30 sites by 100 times †. Mean ARI over three seeds."
    rows = []
    for kind in GROUPS:
        made = ([separated_groups(kind, gaps=gaps, seed=seed) for seed in range(1000, 1003)] for gaps in (0, 0.35))
        scores = (
            [ari(truth, model_clusters(Readings.of_series(each)).labels) for each, truth in runs] for runs in made
        )
        rows.append([kind.capitalize(), *map(np.mean, scores)])
    yield table(["Groups differ in", "No gaps", "35% gaps"], rows)


def regions_that_move():
    yield """`movingregions` on a disc that crosses a grid of 400 sites in 24 periods of 6 readings †, with the count
    blank. The noise is a reading's, over the disc's height. ARI over five seeds."""
    rows = []
    for noise in (0.2, 0.5, 1):
        made = (simulate_moving_patch(noise=noise, rng=seed) for seed in range(1000, 1005))
        given = MovingSettings(window=6)
        scores = [
            ari(each.labels.ravel(), moving_regions(Readings.of_series(each.series), each.links, given).labels)
            for each in made
        ]
        rows.append([f"{noise}", np.mean(scores), min(scores)])
    yield table(["Noise", "Mean", "Worst"], rows)

    yield """Ten regions on Los-loop in half hours. Explained is the share of the squared differences between the
    sensors' means in each period. Kept is the share of sensors that keep their region from one period to the next."""
    (links, speeds), rows = datasets.los_loop(), []
    for name, day in (("First †", 0), ("Third", 2), ("Fifth", 4)):
        series = speeds[:, 288 * day : 288 * (day + 1)]
        labels = moving_regions(Readings.of_series(series), links, MovingSettings(cluster_count=10, window=6)).labels
        rows.append([name, *moving_scores(series.reshape(207, 48, 6).mean(axis=2), labels.reshape(207, 48))])
    yield table(["Day", "Explained", "Kept"], rows)
