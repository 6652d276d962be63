from typing import Any

from qgis.core import QgsProcessingOutputDefinition

from .. import parameters as p
from ..base import Tool
from ..job import Job
from ..outputs.writer import Writer


class StDbscan(Tool):
    """Finds clusters of points that have enough neighbours within one distance and one time window.

    Use it when you know those thresholds, or must state them. Left blank, they are chosen together from the data.
    With no time field it is plain DBSCAN. Distances are metres on the ground in any CRS.

    Where clusters differ much in density, or some places are always busy, ST-DPC-RDMD does better.

    Method: ST-DBSCAN (Birant and Kut 2007). A border point joins its nearest core point.
    """

    title = "Find dense clusters (ST-DBSCAN)"
    keywords = "cluster, dbscan, spatio-temporal, time, density, hotspot, noise, outlier, crime"
    bytes_in_a_row = 400

    def inputs(self) -> list[p.Parameter]:
        return [*p.dated_points(timeless=True), *p.neighbourhood(), p.peak_field(), *p.cluster_layers()]

    def results(self) -> list[QgsProcessingOutputDefinition]:
        return p.counts_and_settings(self.inputs(), "DISTANCE", "WINDOW", "MIN_SIZE", "ATTRIBUTE_TOLERANCE")

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.dbscan import dbscan
        from ..inputs.neighbourhood import read_neighbourhood
        from ..outputs.charts.reach import neighbour_distances
        from ..outputs.clustering import Clustering, write_clustering

        layer, given, axes = read_neighbourhood(job)
        found = job.compute(dbscan, layer.points, given, **axes)
        clustering = Clustering(
            labels=found.labels,
            roles={"border": found.is_border},
            scores={},
            settings=vars(found.thresholds),
            notices=found.notices,
            charts=lambda _colours: [neighbour_distances(found, layer.frame.unit)],
        )
        return write_clustering(job, writer, layer, clustering)
