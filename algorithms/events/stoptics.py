from functools import partial
from typing import Any

from ...core.settings.events import OpticsSettings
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
    settings = OpticsSettings

    def inputs(self) -> list[p.Parameter]:
        return [
            *p.dated_points(timeless=True),
            *p.height_and_attribute(),
            *p.declared(self.settings),
            p.peak_field(),
            *p.cluster_layers(),
        ]

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.dbscan import optics
        from ..inputs.neighbourhood import read_with_attribute
        from ..inputs.settings import read_settings
        from ..outputs.charts.reach import reach_charts
        from ..outputs.clustering import Look, write_clustering

        layer = read_with_attribute(job)
        found = job.compute(optics, layer.points, read_settings(job, self.settings, layer.clock))
        return write_clustering(job, writer, layer, found, Look(partial(reach_charts, layer, found)))
