import numpy as np

from spacetime_clustering.core.evaluate.sweep import METHODS, sweep
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.simulate.events import KINDS, simulate_events
from spacetime_clustering.tests.benchmarks.page import table
from spacetime_clustering.tests.benchmarks.peers import hdbscan, hdbscan_grid
from spacetime_clustering.tests.benchmarks.quality.scorecard import largest_changes, scorecard
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari, cluster_f1

OURS = ["stdpcrdmd", "stdbscan", "stoptics", "stsnndpc"]
COMPARED = ["stdpcrdmd", "stdbscan"]
HEADER = ["Data", *(f"`{name}`" for name in OURS), "HDBSCAN", "HDBSCAN, tuned"]


def simulated(kind, seed):
    rng = np.random.default_rng(seed)
    clusters = int(rng.integers(4, 24))
    made = simulate_events(
        kind=kind,
        size=clusters * int(rng.integers(200, 500)),
        clusters=clusters,
        noise_share=rng.uniform(0.05, 0.4),
        patchy=seed % 2,
        width=10 ** rng.uniform(2, 6),
        duration=10 ** rng.uniform(4, 9),
        rng=rng,
    )
    return Points.of(made.xy, made.time), made.labels


def layer_scores(points, truth):
    """ARI and cluster F1 for each column of the header."""

    def scores(labels):
        return ari(truth, labels), cluster_f1(truth, labels)

    ours = [scores(METHODS[name][0](points).labels) for name in OURS]
    tuned = np.max([scores(labels) for labels in hdbscan_grid(points)], axis=0)
    return [*ours, scores(hdbscan(points)), tuned]


def row(name, layers):
    means = np.mean([layer_scores(*layer) for layer in layers], axis=0)
    return [name, *("{:.3f} / {:.3f}".format(*pair) for pair in means)]


def real_events():
    yield """ARI / cluster F1. Cluster F1 matches clusters one to one and averages over the larger count, so small
    clusters weigh fully. HDBSCAN is scikit-learn's, on x, y and time scaled from 0 to 1. Its grid has 160 settings of
    `min_samples`, `min_cluster_size`, the selection method and the weight of time, or 630 under 1,000 points."""
    layers = {
        "Kentucky's storm reports, by NOAA's episodes †": datasets.storm_reports(),
        "Ten earthquake sequences (USGS, CENC) in one layer †": datasets.stacked_sequences(),
        "D1, model-labelled †": datasets.d1(),
    }
    yield table(HEADER, [row(name, [layer]) for name, layer in layers.items()])


def known_events():
    yield """These layers have no labels, but something is known of each. All are †. A fire is a chain of detections
    within 1.5 km and 2 days, and a local cluster has a radius under 50 km. Added cases lie within some 150 m and
    2 days, and are found if one cluster holds half of them and they make a third of it. The rhythms are a season,
    office hours, weekends, growth and none, on patchy places. Where there is no burst, `stdbscan` gives the busy
    places, and says so."""
    cards = [scorecard(METHODS[name][0]) for name in COMPARED]
    rows = [[line, *(f"{card[line]:.0%}" for card in cards)] for line in cards[0]]
    yield table(["Share of", *(f"`{name}`" for name in COMPARED)], rows)


def moved_constants():
    yield """Each [constant of the background](background.md#constants) is moved by 30% either way. This is the largest
    change that follows in `stdpcrdmd`: in the ARI on the frozen sets, the ten sequences and D1, and in the shares
    above, with fewer trials. Constants that move no ARI by 0.01 and no share by 5 points are left out."""
    yield table(["Constant", "ARI", "Share", "Which share"], largest_changes())


def simulated_events():
    yield """Mean ARI / cluster F1, as for real events. Each row of the simulator has three layers of random size and
    scale."""
    sets = {"28 frozen sets †": datasets.simulated("events").values()}
    sets |= {f"Simulator, {kind} †": [simulated(kind, seed) for seed in range(1000, 1003)] for kind in KINDS}
    yield table(HEADER, [row(name, layers) for name, layers in sets.items()])


def swept_events():
    yield "Mean ARI on every fourth frozen set †, by the [sweep](sweep.md) with blank ranges and three steps."
    layers, rows = list(datasets.simulated("events").values())[::4], []
    for name in OURS:
        untuned = [ari(truth, METHODS[name][0](points).labels) for points, truth in layers]
        picked = [ari(truth, sweep(points, [name], steps=3).labels) for points, truth in layers]
        best = [sweep(points, [name], truth=truth, steps=3).best.score for points, truth in layers]
        rows.append([f"`{name}`", *np.mean([untuned, picked, best], axis=1)])
    yield table(["Tool", "Untuned", "Picked without the truth", "Best in the grid"], rows)
