from functools import partial
from typing import Any

from ...core.settings.events import SnnSettings
from .. import parameters as p
from ..base import Tool
from ..job import Job
from ..outputs.writer import Writer


class StSnnDpc(Tool):
    """Finds event clusters around the points that share the most neighbours in space and time.

    It is here for comparison: ST-DPC-RDMD usually does better. Blank settings are chosen from the data.

    Method: STSNN-DPC. Only its abstract is public, so this is a reconstruction: SNN-DPC (Liu, Wang and Yu 2018)
    on the nearest neighbours within a time window.
    """

    title = "Find event clusters (STSNN-DPC)"
    keywords = "cluster, spatio-temporal, time, shared nearest neighbours, snn, density peaks"
    bytes_in_a_row = 2000
    settings = SnnSettings

    def inputs(self) -> list[p.Parameter]:
        return [*p.dated_points(), *p.declared(self.settings), p.peak_field(), *p.cluster_layers()]

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.snn import shared_neighbour_peaks
        from ..inputs.points import read_points
        from ..inputs.settings import read_settings
        from ..outputs.charts.peaks import peak_charts
        from ..outputs.clustering import Look, write_clustering

        layer = read_points(job, numbers=["PEAK_FIELD"])
        found = job.compute(shared_neighbour_peaks, layer.points, read_settings(job, self.settings, layer.clock))
        return write_clustering(job, writer, layer, found, Look(partial(peak_charts, found)))
