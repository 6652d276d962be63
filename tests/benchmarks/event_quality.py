"""Prints the quality figures in docs/measurements.md: python -m spacetime_clustering.tests.benchmarks.event_quality"""

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.preprocessing import minmax_scale

from spacetime_clustering.core.globe import Ellipsoid
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.rdmd import event_clusters
from spacetime_clustering.core.simulate.events import KINDS, simulate_events
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari, cluster_f1, mainshock_shares


def hdbscan(points):
    xy = points.coords if points.coords.shape[1] == 2 else Ellipsoid().to_degrees(points.coords)
    return HDBSCAN(min_cluster_size=15, copy=True).fit_predict(minmax_scale(np.column_stack([xy, points.time])))


METHODS = {"`stdpcrdmd`": lambda points: event_clusters(points).labels, "HDBSCAN": hdbscan}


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


def print_row(name, sets):
    cells = []
    for method in METHODS.values():
        pairs = [(truth, method(points)) for points, truth in sets]
        cells.append(" / ".join(f"{np.mean([score(*pair) for pair in pairs]):.3f}" for score in (ari, cluster_f1)))
    print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    print("| Data |", " | ".join(METHODS), "|\n| --- |" + " --- |" * len(METHODS))
    for kind in KINDS:
        print_row(f"Simulator, {kind}", [simulated(kind, seed) for seed in range(1000, 1030)])
    if datasets.DATA.is_dir():
        print_row("28 frozen simulated sets", datasets.simulated("events").values())
        print_row("Ten earthquake sequences in one layer", [datasets.stacked_sequences()])
        print_row("D1", [datasets.d1()])
        events, magnitude = datasets.california()
        held, strangers = mainshock_shares(events, magnitude, event_clusters(events).labels)
        print(f"\nCalifornia: the M 7.2's cluster holds {held:.1%} of its aftershocks and {strangers:.2%} strangers.")
