from spacetime_clustering.core.dbscan import Thresholds, dbscan, optics
from spacetime_clustering.core.rdmd import event_clusters
from spacetime_clustering.core.settings.events import RdmdSettings, SnnSettings
from spacetime_clustering.core.settings.stays import AgnesSettings, Settings
from spacetime_clustering.core.snn import shared_neighbour_peaks
from spacetime_clustering.core.stays import agnes_stays, peak_stays
from spacetime_clustering.tests.benchmarks.page import table
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari


def rdmd_paper():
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
        ["Settings", "ARI", "In the paper"],
        [[name, ari(truth, labels), paper] for name, (labels, paper) in found.items()],
    )
