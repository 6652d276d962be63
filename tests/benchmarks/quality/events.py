import numpy as np

from spacetime_clustering.core.cfsfdp import density_peaks
from spacetime_clustering.core.dbscan import Thresholds, dbscan, optics
from spacetime_clustering.core.evaluate.sweep import METHODS, sweep
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.rdmd import event_clusters
from spacetime_clustering.core.settings.events import CfsfdpSettings, RdmdSettings, SnnSettings
from spacetime_clustering.core.settings.stays import AgnesSettings, Settings
from spacetime_clustering.core.simulate.events import KINDS, simulate_events
from spacetime_clustering.core.snn import shared_neighbour_peaks
from spacetime_clustering.core.stays import agnes_stays, peak_stays
from spacetime_clustering.tests.benchmarks.page import table
from spacetime_clustering.tests.benchmarks.peers import hdbscan
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari, cluster_f1, mainshock_shares

OURS = ["stdpcrdmd", "stdbscan", "stoptics", "stsnndpc"]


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


def untuned(name, sets):
    methods = [*(lambda points, name=name: METHODS[name][0](points).labels for name in OURS), hdbscan]
    found = [[(truth, method(points)) for points, truth in sets] for method in methods]
    return [
        name,
        *(
            " / ".join(f"{np.mean([score(*pair) for pair in pairs]):.3f}" for score in (ari, cluster_f1))
            for pairs in found
        ),
    ]


def events():
    frozen, header = list(datasets.simulated("events").values()), [*(f"`{name}`" for name in OURS), "HDBSCAN"]
    yield """Untuned, as mean ARI / cluster F1. Cluster F1 matches clusters one to one and averages over the larger
    count, so small clusters weigh fully. scikit-learn's HDBSCAN has `min_cluster_size` 15, on x, y and time scaled
    from 0 to 1. Each row of the simulator has 10 layers of random size and scale."""
    rows = [untuned("28 frozen sets", frozen)]
    rows += [untuned(f"Simulator, {kind}", [simulated(kind, seed) for seed in range(1000, 1010)]) for kind in KINDS]
    rows += [
        untuned("Ten real earthquake sequences in one layer", [datasets.stacked_sequences()]),
        untuned("D1", [datasets.d1()]),
    ]
    yield table(["Data", *header], rows)

    quakes, magnitude = datasets.california()
    held, strangers = mainshock_shares(quakes, magnitude, event_clusters(quakes).labels)
    yield f"""In Southern California's 2010 catalogue, `stdpcrdmd` puts {held:.1%} of the events within 60 km and 30
    days after the M 7.2 in its cluster. Of that cluster, {strangers:.1%} is over 14 days before it or 150 km away."""

    yield """Tuned on each frozen set by the [sweep](sweep.md) with blank ranges, and with the sweep's own pick, as
    mean ARI."""
    best, picked = ([], [])
    for name in OURS:
        best.append(np.mean([sweep(points, [name], truth=truth).best.score for points, truth in frozen]))
        picked.append(np.mean([ari(truth, sweep(points, [name]).labels) for points, truth in frozen]))
    theirs = np.mean(
        [max(ari(truth, hdbscan(points, size)) for size in (5, 10, 15, 25, 40, 60)) for points, truth in frozen]
    )
    yield table(["", *header], [["Best in the grid", *best, theirs], ["Picked without the truth", *picked, ""]])
    yield from d1()


def d1():
    points, truth = datasets.d1()
    yield """D1 is the track that two of the papers use. Its labels here are model-labelled: they were inferred from
    the later paper's table, so agreeing with that table is weak evidence, except for ST-DPC-RDMD. That table's
    ST-CFSFDP figure comes from off-by-one faults in its authors' script."""
    found = {
        "ST-DPC-RDMD, `PUBLISHED`: 40 neighbours, 4 centres": (
            event_clusters(points, RdmdSettings(cluster_count=4, published=True)).labels,
            0.931,
        ),
        "ST-DBSCAN: 1 m, 300 s, 6": (
            dbscan(points, Thresholds(1, 300, 6)).labels,
            0.884,
        ),
        "ST-OPTICS: 1.5 m, 300 s, 6": (
            optics(points, Thresholds(1.5, 300, 6)).labels,
            0.927,
        ),
        "STSNN-DPC, `PUBLISHED`: 50 neighbours, 400 s, 4 centres": (
            shared_neighbour_peaks(
                points, SnnSettings(neighbours=50, window=400, cluster_count=4, published=True)
            ).labels,
            0.775,
        ),
        "ST-CFSFDP, `PUBLISHED`: 2 m, 200 s, 5 candidates": (
            peak_stays(points, Settings(distance=2, window=200, cluster_count=5, published=True)).labels,
            0.669,
        ),
        "ST-AGNES, `PUBLISHED`: 8 m": (agnes_stays(points, AgnesSettings(distance=8, published=True)).labels, "0.7645"),
    }
    yield table(
        ["Tuned", "ARI", "In the paper"], [[name, ari(truth, labels), paper] for name, (labels, paper) in found.items()]
    )


def shapes():
    yield """ARI on the usual two-dimensional benchmarks, with their authors' labels. Tuned has the true count and the
    best of 12 distances."""
    rows = []
    for name in ("aggregation", "flame", "spiral", "r15", "d31", "jain", "compound", "pathbased"):
        points, truth = datasets.shape(name)
        count = len(set(truth))
        tuned = max(
            ari(truth, density_peaks(points, CfsfdpSettings(distance=each, cluster_count=count)).labels)
            for each in np.geomspace(0.3, 5, 12)
        )
        plain = dbscan(points).labels
        rows.append(
            [name, ari(truth, density_peaks(points).labels), tuned, ari(truth, plain), ari(truth, hdbscan(points))]
        )
    yield table(["Data", "`densitypeaks`", "`densitypeaks`, tuned", "`stdbscan`", "HDBSCAN"], rows)
