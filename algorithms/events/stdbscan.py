from functools import partial
from typing import Any

from ...core.settings.events import Thresholds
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
    settings = Thresholds

    def inputs(self) -> list[p.Parameter]:
        return [
            *p.dated_points(timeless=True),
            *p.height_and_attribute(),
            *p.declared(self.settings),
            p.peak_field(),
            *p.cluster_layers(),
        ]

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.dbscan import dbscan
        from ..inputs.neighbourhood import read_with_attribute
        from ..inputs.settings import read_settings
        from ..outputs.charts.reach import reach_charts
        from ..outputs.clustering import Look, write_clustering

        layer = read_with_attribute(job)
        found = job.compute(dbscan, layer.points, read_settings(job, self.settings, layer.clock))
        return write_clustering(job, writer, layer, found, Look(partial(reach_charts, layer, found)))
