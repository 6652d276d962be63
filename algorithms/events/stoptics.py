from typing import Any

from qgis.core import QgsProcessingOutputDefinition

from .. import parameters as p
from ..base import Tool
from ..job import Job
from ..outputs.writer import Writer


class StOptics(Tool):
    """Orders points by how easily each is reached from the others, which shows the clusters at every distance.

    The report draws that order as a plot with a valley for each cluster. It is cut at one distance, as in
    ST-DBSCAN. Give a steepness to take the valleys instead, and find dense and sparse clusters in one run.

    Blank thresholds are chosen from the data. With no time field it is plain OPTICS.

    Method: OPTICS (Ankerst and others 1999) with a time window (Agrawal and others 2016).
    """

    title = "Find clusters at every density (ST-OPTICS)"
    keywords = "cluster, optics, dbscan, spatio-temporal, time, density, reachability, hierarchy, hotspot"
    bytes_in_a_row = 1500

    def inputs(self) -> list[p.Parameter]:
        tip = "Takes valleys whose floor is this share lower than their walls, not the cut at the distance. Try 0.4."
        return [
            *p.dated_points(timeless=True),
            *p.neighbourhood(),
            p.number("STEEPNESS", "Steepness of valleys (0 to 1)", tip, most=1),
            p.peak_field(),
            *p.cluster_layers(),
        ]

    def results(self) -> list[QgsProcessingOutputDefinition]:
        return p.counts_and_settings(self.inputs(), "DISTANCE", "WINDOW", "MIN_SIZE", "ATTRIBUTE_TOLERANCE")

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.dbscan import optics
        from ..inputs.neighbourhood import read_neighbourhood
        from ..outputs.charts.reach import neighbour_distances, reachability_plot
        from ..outputs.clustering import Clustering, write_clustering

        layer, given, axes = read_neighbourhood(job)
        steepness = job.positive("STEEPNESS")
        found = job.compute(optics, layer.points, given, steepness=steepness, **axes)
        clustering = Clustering(
            labels=found.labels,
            roles={"border": found.is_border},
            scores={
                "ORDER": found.position + 1,
                "REACHABILITY": found.reachability,
                "CORE_DISTANCE": found.core_distance,
            },
            settings=vars(found.thresholds),
            notices=found.notices,
            charts=lambda colours: [
                reachability_plot(found, colours, layer.frame.unit, is_cut=steepness is None),
                neighbour_distances(found, layer.frame.unit),
            ],
        )
        return write_clustering(job, writer, layer, clustering)
