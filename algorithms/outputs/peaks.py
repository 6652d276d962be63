"""The clusters of a density-peak method as the shared outputs."""

from functools import partial
from typing import Any

from ...core.structure.peak_tree import PeakClusters
from ..inputs.points import PointLayer
from ..job import Job
from .charts.peaks import density_peaks
from .clustering import Clustering, write_clustering
from .writer import Writer


def write_peaks(job: Job, writer: Writer, layer: PointLayer, found: PeakClusters) -> dict[str, Any]:
    clustering = Clustering(
        labels=found.labels,
        roles={"centre": found.is_centre},
        scores={"RHO": found.rho, "DELTA": found.delta} | ({} if found.lof is None else {"LOF": found.lof}),
        settings=vars(found.settings),
        notices=found.notices,
        charts=partial(density_peaks, found.rho, found.delta, found.is_centre, found.labels),
    )
    return write_clustering(job, writer, layer, clustering)
