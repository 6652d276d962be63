from itertools import product

import numpy as np

from spacetime_clustering.core.cfsfdp import density_peaks
from spacetime_clustering.core.dbscan import dbscan
from spacetime_clustering.core.settings.events import CfsfdpSettings
from spacetime_clustering.tests.benchmarks.page import table
from spacetime_clustering.tests.benchmarks.peers import hdbscan, hdbscan_grid, spectral_grid
from spacetime_clustering.tests.benchmarks.quality import regions
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari

NAMES = ("aggregation", "flame", "spiral", "r15", "d31", "jain", "compound", "pathbased")


def with_mean(rows):
    return [*rows, ["Mean", *np.mean([row[1:] for row in rows], axis=0)]]


def shapes():
    yield """ARI on the usual two-dimensional benchmarks †, with their authors' labels. The grid of `densitypeaks` has
    12 distances and a blank one, with and without the true count. HDBSCAN's is as for events, less the time."""
    rows = []
    for name in NAMES:
        points, truth = datasets.shape(name)
        choices = product((None, *np.geomspace(0.3, 5, 12)), (None, len(set(truth))))
        grid = [CfsfdpSettings(distance=distance, cluster_count=count) for distance, count in choices]
        untuned = [density_peaks(points).labels, dbscan(points).labels, hdbscan(points)]
        ours = max(ari(truth, density_peaks(points, given).labels) for given in grid)
        theirs = max(ari(truth, labels) for labels in hdbscan_grid(points))
        rows.append([name, *(ari(truth, labels) for labels in untuned), ours, theirs])
    header = ["Data", "`densitypeaks`", "`stdbscan`", "HDBSCAN", "`densitypeaks`, tuned", "HDBSCAN, tuned"]
    yield table(header, with_mean(rows))

    yield """With the true count given to all. The peer is scikit-learn's spectral clustering, whose grid has four
    widths and three numbers of neighbours."""
    rows = []
    for name in NAMES:
        points, truth = datasets.shape(name)
        count = len(set(truth))
        theirs = [ari(truth, labels) for labels in spectral_grid(points, count)]
        rows.append(
            [name, *(ari(truth, labels) for labels in regions.labels_by(points, count)), theirs[0], max(theirs)]
        )
    yield table(["Data", *regions.METHODS, "scikit-learn", "scikit-learn, tuned"], with_mean(rows))
