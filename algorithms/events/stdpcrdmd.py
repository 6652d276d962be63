from functools import partial
from typing import Any

from ...core.settings.events import RdmdSettings
from .. import parameters as p
from ..base import Tool
from ..job import Job
from ..outputs.writer import Writer


class StDpcRdmd(Tool):
    """Finds bursts of events that are close in space and time, such as earthquake sequences or outbreaks.

    Choose the layer and its time field. All else is chosen from the data, and the log says what was used.

    A cluster is a place and a period in which events are at least twice as dense as at that place at other
    times. Clusters may differ in size, density and shape. A place that is always busy is not a cluster.

    Method: the default is our own, in the frame of ST-DPC-RDMD ("Spatial-temporal density peaks clustering algorithm
    with relative density and Mahalanobis distance"). PUBLISHED, under Advanced, runs the paper's method.
    """

    title = "Find event clusters (ST-DPC-RDMD)"
    keywords = "cluster, spatio-temporal, time, density peaks, burst, hotspot, earthquake, aftershock, outbreak"
    settings = RdmdSettings

    def inputs(self) -> list[p.Parameter]:
        return [*p.dated_points(), *p.declared(self.settings), p.peak_field(), *p.cluster_layers()]

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.rdmd import event_clusters
        from ..inputs.points import read_points
        from ..inputs.settings import read_settings
        from ..outputs.charts.peaks import peak_charts
        from ..outputs.clustering import Look, write_clustering

        layer = read_points(job, numbers=["PEAK_FIELD"])
        found = job.compute(event_clusters, layer.points, read_settings(job, self.settings, layer.clock))
        return write_clustering(job, writer, layer, found, Look(partial(peak_charts, found)))
