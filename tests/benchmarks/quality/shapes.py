import numpy as np

from spacetime_clustering.core.cfsfdp import density_peaks
from spacetime_clustering.core.dbscan import dbscan
from spacetime_clustering.core.settings.events import CfsfdpSettings
from spacetime_clustering.tests.benchmarks.page import table
from spacetime_clustering.tests.benchmarks.peers import hdbscan, hdbscan_grid
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari

NAMES = ("aggregation", "flame", "spiral", "r15", "d31", "jain", "compound", "pathbased")


def with_mean(rows):
    return [*rows, ["Mean", *np.mean([row[1:] for row in rows], axis=0)]]


def shapes():
    yield """ARI on the usual two-dimensional benchmarks †, with their authors' labels. Tuned `densitypeaks` has the
    true count and the best of 12 distances."""
    rows = []
    for name in NAMES:
        points, truth = datasets.shape(name)
        grid = [CfsfdpSettings(distance=each, cluster_count=len(set(truth))) for each in np.geomspace(0.3, 5, 12)]
        untuned = [density_peaks(points).labels, dbscan(points).labels, hdbscan(points)]
        ours = max(ari(truth, density_peaks(points, given).labels) for given in grid)
        theirs = max(ari(truth, labels) for labels in hdbscan_grid(points))
        rows.append([name, *(ari(truth, labels) for labels in untuned), ours, theirs])
    header = ["Data", "`densitypeaks`", "`stdbscan`", "HDBSCAN", "`densitypeaks`, tuned", "HDBSCAN, tuned"]
    yield table(header, with_mean(rows))
